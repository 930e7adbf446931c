/* The predicted schedule reserves space for each array from an estimate, so that no rank waits. */
#ifndef VTKP_MPI_PREDICTED_H
#define VTKP_MPI_PREDICTED_H

#include "mpi/layout.h"

int vtkp_place_predicted(struct vtkp_shared_layout *layout);

#endif
