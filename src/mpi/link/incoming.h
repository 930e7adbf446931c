/* The receiver's end of a message. */
#ifndef VTKP_MPI_LINK_INCOMING_H
#define VTKP_MPI_LINK_INCOMING_H

#include "mpi/link/transfer.h"

/* Starts to receive a message. A failure is noted in the transfer, which then still receives the
 * message and discards it, so that the sender is not left waiting. */
void vtkp_post_receive(vtkp_link *link, struct vtkp_transfer *transfer,
                       const vtkp_array *destination);

/* Makes progress without waiting. Returns true once the message has ended and its memory is
 * freed. */
bool vtkp_advance_incoming(vtkp_link *link, struct vtkp_transfer *transfer, int threads);

#endif
