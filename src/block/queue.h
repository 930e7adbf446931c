/* Sends the blocks of all arrays of a file through the pool as one queue. */
#ifndef VTKP_BLOCK_QUEUE_H
#define VTKP_BLOCK_QUEUE_H

#include "block/context.h"
#include "block/entry.h"

struct vtkp_contents {
    struct vtkp_settings settings;
    struct vtkp_entry *entries; /* prepared, and in the order of the XML */
    int64_t count;
};

/* Appended arrays are stored last to first, which keeps meshio from mixing up their offsets. */
VTKP_INLINE struct vtkp_entry *vtkp_stored_entry(const struct vtkp_contents *contents,
                                                 int64_t index)
{
    return &contents->entries[vtkp_is_appended(&contents->settings) ? contents->count - 1 - index
                                                                    : index];
}

/* Writes the arrays and sets their offsets. If `xml` is not NULL, each array comes after the part
 * of that text up to its mark; the rest is left to the caller. */
int vtkp_write_entries(vtkp_context *context, const struct vtkp_contents *contents,
                       const uint8_t *xml, struct vtkp_sink *sink);

/* Puts the array before the message. */
int vtkp_blame_entry(struct vtkp_error *error, int status, const struct vtkp_entry *entry,
                     int64_t index);

#endif
