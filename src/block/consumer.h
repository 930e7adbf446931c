/* The one way out of the pipeline. */
#ifndef VTKP_BLOCK_CONSUMER_H
#define VTKP_BLOCK_CONSUMER_H

#include "block/entry.h"

/* A cached array comes in one piece, so that it takes one write. Its cache then has the sizes. */
struct vtkp_block {
    int64_t index;
    bool is_last;
    const uint8_t *bytes; /* They last only for the call. */
    size_t size;
    size_t binary_size; /* The size before base64. */
};

/* A consumer gets the arrays in their stored order and the blocks of each in turn, all on the
 * calling thread. It sets the entry's offset and stored bytes. A failure ends the write.
 * It may leave `begin_array` and `end_array` NULL. */
struct vtkp_consumer {
    int (*begin_array)(void *state, struct vtkp_entry *entry);
    int (*block)(void *state, struct vtkp_entry *entry, const struct vtkp_block *block);
    int (*end_array)(void *state, struct vtkp_entry *entry);
    void *state;
    /* If the consumer mostly waits, compressing goes on meanwhile for up to this many arrays. */
    int64_t arrays_ahead;
};

/* Hands over one block, and begins or ends its array where that is due. */
VTKP_INLINE int vtkp_feed(const struct vtkp_consumer *consumer, struct vtkp_entry *entry,
                          const struct vtkp_block *block)
{
    if (block->index == 0 && consumer->begin_array)
        VTKP_TRY(consumer->begin_array(consumer->state, entry));
    VTKP_TRY(consumer->block(consumer->state, entry, block));
    return block->is_last && consumer->end_array ? consumer->end_array(consumer->state, entry)
                                                 : VTKP_OK;
}

#endif
