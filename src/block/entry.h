/* One array on its way into a file, and the work that a thread does on one of its blocks. */
#ifndef VTKP_BLOCK_ENTRY_H
#define VTKP_BLOCK_ENTRY_H

#include "array/source.h"
#include "block/plan.h"
#include "block/workspace.h"

enum vtkp_form { VTKP_AS_BYTES, VTKP_AS_BASE64, VTKP_AS_DIGITS };

/* All that decides an array's bytes, besides its values. */
struct vtkp_recipe {
    const struct vtkp_codec_info *codec;
    int64_t level, header_word, block_size, form, type;
};

/* The encoded bytes of an array whose values do not change. */
struct vtkp_kept {
    struct vtkp_buffer bytes;
    struct vtkp_recipe recipe;
    bool is_whole;
};

struct vtkp_entry {
    struct vtkp_source source;
    struct vtkp_kept *kept;  /* NULL: keep nothing */
    const char *kind, *name; /* for messages */
    int64_t mark;            /* where the XML has room for its offset, or for its inline data */

    /* Set by vtkp_prepare_entry(). */
    struct vtkp_plan plan;
    enum vtkp_form form;
    bool is_reused;

    /* Set while writing. */
    int64_t first_task, offset;
};

int vtkp_prepare_entry(const struct vtkp_settings *settings, struct vtkp_entry *entry,
                       struct vtkp_error *error);

/* The memory that the entry's largest block takes in a worker and in a slot. */
int64_t vtkp_worker_need(const struct vtkp_settings *settings, const struct vtkp_entry *entry);
int64_t vtkp_slot_need(const struct vtkp_settings *settings, const struct vtkp_entry *entry);

/* Both leave their result and status in the slot. base64 waits for the second, which needs the
 * slot's carry. */
void vtkp_encode_block(const struct vtkp_settings *settings, const struct vtkp_entry *entry,
                       int64_t block, struct vtkp_worker *worker, struct vtkp_slot *slot);
void vtkp_block_to_base64(const struct vtkp_settings *settings, bool is_last,
                          struct vtkp_slot *slot);

#endif
