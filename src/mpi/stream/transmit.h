/* The two consumers of the pipeline that turn a prepared step into messages. */
#ifndef VTKP_MPI_STREAM_TRANSMIT_H
#define VTKP_MPI_STREAM_TRANSMIT_H

#include "mpi/stream/channel.h"
#include "mpi/stream/outgoing.h"

/* What must stay until the messages of one step have gone. It keeps its memory for a later one. */
struct vtkp_transmission {
    bool is_in_use;
    int64_t number;      /* It counts all that were sent, failed steps too. */
    bool is_unseen_copy; /* It is a copy, and has not been looked at since it was wanted. */
    struct vtkp_control header, outcome;
    struct vtkp_buffer description, block_sizes, copy;
    struct vtkp_requests requests;
};

/* Reserves the request for an outcome, so that a lack of memory can still be reported. Free the
 * transmission whatever the status. */
int vtkp_init_transmission(struct vtkp_transmission *transmission, const struct vtkp_call *call);
void vtkp_free_transmission(struct vtkp_transmission *transmission);

/* Both are collective, and send all but the outcome. The header must be filled in but for the size.
 * The first encodes the step into a copy, and only starts its messages. The second sends each block
 * as it is fetched, and so needs an uncompressed step and consumers that are all waiting for it. */
int vtkp_transmit_copy(const struct vtkp_channel *channel, const struct vtkp_outgoing *step,
                       struct vtkp_transmission *transmission);
int vtkp_transmit_directly(const struct vtkp_channel *channel, const struct vtkp_outgoing *step,
                           struct vtkp_transmission *transmission);

#endif
