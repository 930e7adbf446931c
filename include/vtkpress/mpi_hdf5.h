/* VTKHDF from many ranks. Link vtkpress::mpi_hdf5. A serial HDF5 is enough. */
#ifndef VTKPRESS_MPI_HDF5_H
#define VTKPRESS_MPI_HDF5_H

#include <vtkpress/hdf5.h>
#include <vtkpress/mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* vtkp_hdf5_write() into one shared file, collective in the way of vtkp_mpi_write(). */
VTKP_API int vtkp_mpi_hdf5_write(vtkp_context *context, MPI_Comm comm, const vtkp_dataset *piece,
                                 const char *path);

#ifdef __cplusplus
}
#endif

#endif
