#include <math.h>
#include <stdlib.h>

#include "shared.h"

void write_field_in_pieces(const char *settings)
{
    int cuts[3] = { 0, 0, 0 };
    int64_t first[3], dims[3];
    MPI_Dims_create(ranks, 3, cuts);
    for (int axis = 0, place = rank; axis < 3; place /= cuts[axis++]) {
        int64_t part = place % cuts[axis], cells = options.size - 1;
        first[axis] = part * cells / cuts[axis];
        dims[axis] = (part + 1) * cells / cuts[axis] - first[axis] + 1;
    }
    int64_t points = dims[0] * dims[1] * dims[2];
    float *values = allocate((size_t)points * sizeof *values);
    for (int64_t i = 0; i < points; i++) {
        int64_t row = i / dims[0], plane = row / dims[1];
        double x = (double)(first[0] + i % dims[0]), y = (double)(first[1] + row % dims[1]);
        double z = (double)(first[2] + plane);
        values[i] = (float)(sin(0.05 * x + 0.0007 * y * z) * cos(0.04 * y - 0.02 * z));
    }
    vtkp_context *context = new_context("%s", settings);
    vtkp_dataset *piece;
    const vtkp_array array = vtkp_packed(VTKP_FLOAT32, values, points, 1);
    vtkp_image_create(context, dims, NULL, NULL, &piece);
    vtkp_set_first_index(piece, first);
    vtkp_add_point_array(piece, "values", &array);
    check(context, vtkp_mpi_write(context, MPI_COMM_WORLD, piece, options.file));
    vtkp_dataset_destroy(piece);
    vtkp_context_destroy(context);
    free(values);
}
