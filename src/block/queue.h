/* Sends the blocks of all arrays of a file through the pool as one queue. */
#ifndef VTKP_BLOCK_QUEUE_H
#define VTKP_BLOCK_QUEUE_H

#include "block/context.h"
#include "block/entry.h"

/* Writes the prepared arrays and sets their offsets. If `xml` is not NULL, each array comes after
 * the part of that text up to its mark; the rest is left to the caller. */
int vtkp_write_entries(vtkp_context *context, const struct vtkp_contents *contents,
                       const uint8_t *xml, struct vtkp_sink *sink);

/* Is told whenever a block, or all of a reused array, has gone into the sink. */
struct vtkp_listener {
    int (*after_block)(void *state, struct vtkp_entry *entry, bool is_last);
    void *state;
    /* While it or the sink waits, compressing goes on for up to this many arrays. */
    int64_t lead;
};

int vtkp_stream_entries(vtkp_context *context, const struct vtkp_contents *contents,
                        const struct vtkp_listener *listener, struct vtkp_sink *sink);

/* Encodes the entries that are to be kept and are not yet, without writing. They are then reused.
 */
int vtkp_encode_kept(vtkp_context *context, const struct vtkp_contents *contents);

#endif
