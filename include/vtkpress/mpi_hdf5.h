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

/* These open a VTKHDF series, for vtkp_mpi_series_write() and vtkp_mpi_series_close(). A restart
 * may have another number of ranks. */
VTKP_API int vtkp_mpi_hdf5_series_create(vtkp_context *context, MPI_Comm comm, const char *path,
                                         vtkp_mpi_series **series);
VTKP_API int vtkp_mpi_hdf5_series_restart(vtkp_context *context, MPI_Comm comm, const char *path,
                                          double time, vtkp_mpi_series **series);

#ifdef __cplusplus
}
#endif

#endif
