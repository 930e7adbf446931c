/* The sender's end of a message. */
#ifndef VTKP_MPI_LINK_OUTGOING_H
#define VTKP_MPI_LINK_OUTGOING_H

#include "mpi/link/transfer.h"

/* Hands the envelope and all blocks to MPI, and calls `advance` between them. A failure is left in
 * the transfer, and the receiver is told. */
void vtkp_post_send(vtkp_link *link, struct vtkp_transfer *transfer, const vtkp_array *array,
                    void (*advance)(vtkp_link *link, int threads));

/* Tells the receiver that a message will not come. It needs no memory. */
void vtkp_send_failure(const vtkp_link *link, int to, int tag);

/* Makes progress without waiting. Returns true once the message has ended and its memory is
 * freed. */
bool vtkp_advance_outgoing(vtkp_link *link, struct vtkp_transfer *transfer);

#endif
