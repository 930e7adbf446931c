/* The calls that take a communicator, with Fortran's number for it. */
#include "mpi_fortran/communicators.h"

#include <vtkpress/mpi.h>

int vtkp_fortran_mpi_write(vtkp_context *context, int comm, const vtkp_dataset *piece,
                           const char *path);
int vtkp_fortran_mpi_series_create(vtkp_context *context, int comm, const char *path,
                                   vtkp_mpi_series **series);
int vtkp_fortran_mpi_series_restart(vtkp_context *context, int comm, const char *path, double time,
                                    vtkp_mpi_series **series);

/* Converting would abort while MPI is not running, where the call itself gives an error. */
MPI_Comm vtkp_comm_from_fortran(int comm)
{
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

int vtkp_fortran_mpi_write(vtkp_context *context, int comm, const vtkp_dataset *piece,
                           const char *path)
{
    return vtkp_mpi_write(context, vtkp_comm_from_fortran(comm), piece, path);
}

int vtkp_fortran_mpi_series_create(vtkp_context *context, int comm, const char *path,
                                   vtkp_mpi_series **series)
{
    return vtkp_mpi_series_create(context, vtkp_comm_from_fortran(comm), path, series);
}

int vtkp_fortran_mpi_series_restart(vtkp_context *context, int comm, const char *path, double time,
                                    vtkp_mpi_series **series)
{
    return vtkp_mpi_series_restart(context, vtkp_comm_from_fortran(comm), path, time, series);
}
