/* A link and the messages that are on their way. */
#ifndef VTKP_MPI_LINK_TRANSFER_H
#define VTKP_MPI_LINK_TRANSFER_H

#include <vtkpress/link.h>

#include "array/view.h"
#include "mpi/group.h"
#include "mpi/link/envelope.h"

/* So many blocks of a message travel at once, which keeps the wire busy while others expand. */
enum { VTKP_BLOCKS_IN_FLIGHT = 8 };

/* One block on its way out. */
struct vtkp_block_send {
    MPI_Request request;
    void *copy; /* It is NULL if the block leaves from the user's memory. */
};

/* One end of a message. */
struct vtkp_transfer {
    struct vtkp_transfer *next;
    bool is_incoming, has_ended;
    bool is_started;  /* The link owns it, and no call waits for it alone. */
    bool is_reported; /* A call has returned its failure. */
    int peer, tag;
    struct vtkp_view view;
    struct vtkp_envelope envelope;
    MPI_Request envelope_request;
    bool has_envelope;    /* It has been sent, or has arrived. */
    int64_t posted, done; /* They count blocks. */

    struct vtkp_block_send *sends; /* An outgoing message has one for each block. */

    MPI_Request requests[VTKP_BLOCKS_IN_FLIGHT];
    /* It holds the blocks in flight, unless they arrive in the destination. */
    struct vtkp_buffer arrivals;

    struct vtkp_error error;
};

struct vtkp_link {
    vtkp_context *context;
    MPI_Comm envelopes, blocks;
    int size, last_tag, next_block_tag;
    int threads;                     /* It is this rank's share of its node. */
    struct vtkp_buffer local_ranks;  /* It has an int for each rank of this node. */
    struct vtkp_transfer *transfers; /* These have not ended yet. */
    /* The first failure of a started message waits here until a call returns it. */
    struct vtkp_error failure;
    /* Blocks are expanded while the context's workspace compresses others. */
    struct vtkp_workspace workspace;
    /* The blocks of a failed message are received into `discarded`. `spare_arrivals` is the buffer
     * of an earlier message, for the next one to reuse. */
    struct vtkp_buffer discarded, spare_arrivals;
};

/* Returns how many threads compress or expand, by the options of the moment. */
int vtkp_threads_of(const vtkp_link *link);

/* Keeps the first failure of a transfer. */
void vtkp_fail_transfer(struct vtkp_transfer *transfer, int status, const struct vtkp_error *error);
void vtkp_check_transfer(struct vtkp_transfer *transfer, int mpi_result);

/* Tests a request, and counts one that has failed as completed. `size` gets the bytes received,
 * unless it is NULL. */
bool vtkp_has_completed(struct vtkp_transfer *transfer, MPI_Request *request, int *size);

#endif
