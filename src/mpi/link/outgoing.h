/* The sender's end of a message. */
#ifndef VTKP_MPI_LINK_OUTGOING_H
#define VTKP_MPI_LINK_OUTGOING_H

#include "mpi/link/transfer.h"

/* Hands the envelope and all blocks to MPI, and calls `advance` between them. A failure is left in
 * the transfer, and the receiver is told. */
void vtkp_post_send(vtkp_link *link, struct vtkp_transfer *transfer, const vtkp_array *array,
                    void (*advance)(vtkp_link *link, int threads));

/* Tells the receiver that a message will not come. It needs no memory. */
void vtkp_send_regrets(const vtkp_link *link, int to, int tag);

/* Does not wait. Returns whether the message has ended, and then holds no memory. */
bool vtkp_advance_outgoing(vtkp_link *link, struct vtkp_transfer *transfer);

#endif
