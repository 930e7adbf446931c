/* One VTKHDF file that the ranks of a group fill. They place their chunks as they would XML arrays,
 * and the first then tells HDF5 where those lie. */
#ifndef VTKP_MPI_HDF5_SHARED_HDF5_H
#define VTKP_MPI_HDF5_SHARED_HDF5_H

#include "hdf5/output.h"
#include "mpi/shared_file.h"

/* Supplies the collective operations that hdf5/ needs, over MPI. */
struct vtkp_h5_ranks vtkp_ranks_of_group(const struct vtkp_group *group);

/* Opens the bundle on all ranks. vtkp_close_bundles() follows whatever the status. */
int vtkp_open_shared_bundle(const struct vtkp_group *group, struct vtkp_bundle *bundle,
                            const vtkp_dataset *dataset, const char *path);

/* Lays out, plans and prepares the output. `step` is NULL for a file without steps. */
int vtkp_prepare_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_output *output,
                             const struct vtkp_bundle *bundle, const struct vtkp_h5_step *step);

/* Writes the chunks from `*end` on, and moves that past those of all ranks. Rank 0 then has the
 * script. `path` serves the report. */
int vtkp_write_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_output *output,
                           struct vtkp_shared_file *file, const char *path, int64_t *end);

/* Begins a file without steps, and writes all of it. It is left to be closed and finished. */
int vtkp_fill_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_output *output,
                          struct vtkp_shared_file *file, const char *path);

#endif
