/* The receiver's end of a message. */
#ifndef VTKP_MPI_LINK_INCOMING_H
#define VTKP_MPI_LINK_INCOMING_H

#include "mpi/link/transfer.h"

/* A failure is left in the transfer, which then takes its message and discards it. */
void vtkp_post_receive(vtkp_link *link, struct vtkp_transfer *transfer,
                       const vtkp_array *destination);

/* Does not wait. Returns whether the message has ended, and then holds no memory. */
bool vtkp_advance_incoming(vtkp_link *link, struct vtkp_transfer *transfer, int threads);

#endif
