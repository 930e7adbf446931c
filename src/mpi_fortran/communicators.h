/* Fortran names a communicator by a number. */
#ifndef VTKP_MPI_FORTRAN_COMMUNICATORS_H
#define VTKP_MPI_FORTRAN_COMMUNICATORS_H

#include <mpi.h>

MPI_Comm vtkp_comm_from_fortran(int comm);

#endif
