/* The calls that take a communicator, with Fortran's number for it. */
#include "mpi_fortran/communicators.h"

#include <stdbool.h>
#include <vtkpress/link.h>
#include <vtkpress/stream.h>

int vtkp_fortran_mpi_write(vtkp_context *context, int comm, const vtkp_dataset *piece,
                           const char *path);
int vtkp_fortran_mpi_series_create(vtkp_context *context, int comm, const char *path,
                                   vtkp_mpi_series **series);
int vtkp_fortran_mpi_series_restart(vtkp_context *context, int comm, const char *path, double time,
                                    vtkp_mpi_series **series);
int vtkp_fortran_link_create(vtkp_context *context, int comm, vtkp_link **link);
int vtkp_fortran_stream_split(vtkp_context *context, int world, int side, int *comm,
                              int *intercomm);
int vtkp_fortran_stream_series_create(vtkp_context *context, int comm, int intercomm,
                                      vtkp_mpi_series **series);
int vtkp_fortran_stream_open(vtkp_context *context, int comm, int intercomm, vtkp_stream **stream);

/* Converting would abort while MPI is not running, where the call itself gives an error. */
static bool can_convert(void)
{
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

MPI_Comm vtkp_comm_from_fortran(int comm)
{
    return can_convert() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

static int comm_to_fortran(MPI_Comm comm)
{
    return can_convert() ? MPI_Comm_c2f(comm) : -1;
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

int vtkp_fortran_link_create(vtkp_context *context, int comm, vtkp_link **link)
{
    return vtkp_link_create(context, vtkp_comm_from_fortran(comm), link);
}

int vtkp_fortran_stream_split(vtkp_context *context, int world, int side, int *comm, int *intercomm)
{
    MPI_Comm own, between;
    int status = vtkp_stream_split(context, vtkp_comm_from_fortran(world), side, &own, &between);
    *comm = comm_to_fortran(own);
    *intercomm = comm_to_fortran(between);
    return status;
}

int vtkp_fortran_stream_series_create(vtkp_context *context, int comm, int intercomm,
                                      vtkp_mpi_series **series)
{
    return vtkp_stream_series_create(context, vtkp_comm_from_fortran(comm),
                                     vtkp_comm_from_fortran(intercomm), series);
}

int vtkp_fortran_stream_open(vtkp_context *context, int comm, int intercomm, vtkp_stream **stream)
{
    return vtkp_stream_open(context, vtkp_comm_from_fortran(comm),
                            vtkp_comm_from_fortran(intercomm), stream);
}
