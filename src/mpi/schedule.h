/* Gets the arrays of all ranks into one file of any format. docs/mpi.md explains the schedules. */
#ifndef VTKP_MPI_SCHEDULE_H
#define VTKP_MPI_SCHEDULE_H

#include "mpi/layout.h"

int vtkp_place_entries(struct vtkp_shared_layout *layout);

#endif
