/* One VTKHDF file with a piece for each rank of a group. They place their chunks as they would XML
 * arrays, and the first then tells HDF5 where those lie. */
#ifndef VTKP_MPI_HDF5_SHARED_HDF5_H
#define VTKP_MPI_HDF5_SHARED_HDF5_H

#include "hdf5/piece.h"
#include "mpi/shared_file.h"

/* Writes a prepared piece into a file that has been begun, and leaves that to be finished. `path`
 * serves the report. */
int vtkp_write_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_piece *piece,
                           struct vtkp_shared_file *file, const char *path);

#endif
