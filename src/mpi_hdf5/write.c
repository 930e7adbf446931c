/* The public call that writes a VTKHDF file from many ranks. */
#include <vtkpress/mpi_hdf5.h>

#include "mpi/consistency.h"
#include "mpi_hdf5/shared_hdf5.h"

struct shared_write {
    struct vtkp_group group;
    struct vtkp_bundle bundle;
    struct vtkp_h5_output output;
    struct vtkp_shared_file file;
};

static int check_no_open_series(const struct vtkp_group *group, const char *path)
{
    return group->rank == 0 ? vtkp_check_no_open_series(&group->call, path) : VTKP_OK;
}

static int write_file(struct shared_write *write, const vtkp_dataset *dataset, const char *path)
{
    const struct vtkp_group *group = &write->group;
    VTKP_TRY(vtkp_open_shared_bundle(group, &write->bundle, dataset, path));
    VTKP_TRY(vtkp_agree(group, check_no_open_series(group, path)));
    VTKP_TRY(vtkp_prepare_shared_hdf5(group, &write->output, &write->bundle, NULL));
    VTKP_TRY(vtkp_fill_shared_hdf5(group, &write->output, &write->file, path));
    return check_no_open_series(group, path); /* A series may have begun in the meantime. */
}

int vtkp_mpi_hdf5_write(vtkp_context *context, MPI_Comm comm, const vtkp_dataset *piece,
                        const char *path)
{
    struct shared_write write = { .output.script.size = 0 };
    VTKP_TRY(vtkp_open_group(&write.group, context, comm));
    write.file = vtkp_new_shared_file(context);
    int status = vtkp_shared_close(&write.file, write_file(&write, piece, path));
    status = vtkp_close_bundles(&write.group, &write.bundle, status);
    status = vtkp_shared_finish(&write.group, &write.file, status);
    vtkp_free_h5_output(&write.output);
    vtkp_free_shared_file(&write.file);
    return vtkp_leave_group(&write.group, status, path);
}
