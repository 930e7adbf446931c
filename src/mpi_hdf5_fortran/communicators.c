/* The calls of mpi_hdf5.h, with Fortran's number for the communicator. */
#include "mpi_fortran/communicators.h"

#include <vtkpress/mpi_hdf5.h>

int vtkp_fortran_mpi_hdf5_write(vtkp_context *context, int comm, const vtkp_dataset *piece,
                                const char *path);
int vtkp_fortran_mpi_hdf5_series_create(vtkp_context *context, int comm, const char *path,
                                        vtkp_mpi_series **series);
int vtkp_fortran_mpi_hdf5_series_restart(vtkp_context *context, int comm, const char *path,
                                         double time, vtkp_mpi_series **series);

int vtkp_fortran_mpi_hdf5_write(vtkp_context *context, int comm, const vtkp_dataset *piece,
                                const char *path)
{
    return vtkp_mpi_hdf5_write(context, vtkp_comm_from_fortran(comm), piece, path);
}

int vtkp_fortran_mpi_hdf5_series_create(vtkp_context *context, int comm, const char *path,
                                        vtkp_mpi_series **series)
{
    return vtkp_mpi_hdf5_series_create(context, vtkp_comm_from_fortran(comm), path, series);
}

int vtkp_fortran_mpi_hdf5_series_restart(vtkp_context *context, int comm, const char *path,
                                         double time, vtkp_mpi_series **series)
{
    return vtkp_mpi_hdf5_series_restart(context, vtkp_comm_from_fortran(comm), path, time, series);
}
