/* Writes minimal.vti: one field on a 32 x 32 x 32 grid. */
#include <stdio.h>
#include <vtkpress/vtkpress.h>

enum { N = 32 };

int main(void)
{
    static float pressure[N][N][N];
    for (int k = 0; k < N; k++)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++)
                pressure[k][j][i] = (float)(i * j + k);

    const int64_t dims[3] = { N, N, N };
    vtkp_array view = vtkp_packed(VTKP_FLOAT32, pressure, dims[0] * dims[1] * dims[2], 1);
    vtkp_context *context;
    vtkp_dataset *grid;
    vtkp_context_create(&context);
    vtkp_image_create(context, dims, NULL, NULL, &grid);
    vtkp_add_point_array(grid, "pressure", &view);

    int status = vtkp_write(context, grid, "minimal.vti"); /* also reports a failure above */
    if (status != VTKP_OK)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_dataset_destroy(grid);
    vtkp_context_destroy(context);
    return status != VTKP_OK;
}
