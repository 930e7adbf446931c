/* What a message is on the wire: an envelope under the user's tag, and then its blocks in order,
 * each as one message of MPI on a second communicator. An empty block says that the sender has
 * given up. */
#ifndef VTKP_MPI_LINK_ENVELOPE_H
#define VTKP_MPI_LINK_ENVELOPE_H

#include "block/shape.h"

/* No block is larger, compressed or not. */
enum { VTKP_LARGEST_MESSAGE_BLOCK = 4 << 20 };

struct vtkp_envelope {
    int64_t status; /* After a failure of the sender, nothing else is set and no block follows. */
    int64_t type, values;
    int64_t blocks, block_tag;
    /* No block of this message is larger. Uncompressed ones have this size, except the last. */
    int64_t block_bound;
    int64_t codec;           /* It is a codec that can expand the blocks. */
    struct vtkp_shape shape; /* A plain message is sent without it. */
};

#endif
