/* One array on its way into a file, and the work that a thread does on one of its blocks. */
#ifndef VTKP_BLOCK_ENTRY_H
#define VTKP_BLOCK_ENTRY_H

#include "array/source.h"
#include "block/plan.h"
#include "parallel/workspace.h"

enum vtkp_form { VTKP_AS_BYTES, VTKP_AS_BASE64, VTKP_AS_DIGITS };

/* All that decides an array's bytes, besides its values. Words alone, for memcmp(). */
struct vtkp_recipe {
    int64_t codec, level, min_saving, header_word, block_size, form, type;
    int64_t error_mode, predicts, bound, max_error, fill;
    int64_t sink_cost, model_threads;
};

/* A method, and the time that it is expected to take in picoseconds per byte. */
struct vtkp_choice {
    struct vtkp_method method;
    int64_t cost;
};

/* What has been found out about an array whose values do not change, so that they are read once. */
struct vtkp_kept {
    struct vtkp_buffer bytes; /* encoded */
    struct vtkp_recipe recipe;
    int64_t plain_blocks;
    bool is_whole, has_range, has_choice;
    struct vtkp_range range;
    int64_t fill_of_range;
    struct vtkp_choice choice;
    struct vtkp_recipe recipe_of_choice;
};

struct vtkp_account {
    int64_t stored_bytes, plain_blocks;
    int64_t compressing, writing; /* in nanoseconds */
};

struct vtkp_entry {
    struct vtkp_source source;
    struct vtkp_kept *kept;  /* NULL: keep nothing */
    const char *kind, *name; /* for messages */
    int place;
    int64_t mark; /* where the XML has room for its offset, or for its inline data */

    struct vtkp_rounding earlier_loss; /* of values that were read from a lossy file */
    struct vtkp_range range;           /* under a relative bound, or a second loss */
    struct vtkp_choice choice;         /* without a codec, the file's method serves */
    int64_t estimate;                  /* of the stored bytes */
    int64_t room;                      /* reserved on that estimate, or 0 */
    int64_t block_size;                /* if not 0, it comes before the option */
    uint32_t *block_sizes;             /* if not NULL, it is told the compressed size of each */

    /* Set by vtkp_prepare_entry(). */
    struct vtkp_plan plan;
    enum vtkp_form form;
    bool is_reused;

    /* Set while writing. */
    int64_t first_task, offset;
    struct vtkp_account account;
};

struct vtkp_contents {
    struct vtkp_settings settings;
    struct vtkp_entry *entries; /* in the order of the XML */
    int64_t count;
};

/* Appended arrays are stored last to first, which keeps meshio from mixing up their offsets. */
VTKP_INLINE struct vtkp_entry *vtkp_stored_entry(const struct vtkp_contents *contents,
                                                 int64_t index)
{
    return &contents->entries[vtkp_is_appended(&contents->settings) ? contents->count - 1 - index
                                                                    : index];
}

/* Of all values, up to about the largest array. */
int64_t vtkp_raw_size(const struct vtkp_contents *contents);

/* The entry that a task belongs to, once each has its first_task in the stored order. */
struct vtkp_entry *vtkp_entry_of_task(const struct vtkp_contents *contents, int64_t task);

VTKP_INLINE const struct vtkp_method *vtkp_method_of(const struct vtkp_settings *settings,
                                                     const struct vtkp_entry *entry)
{
    return entry->choice.method.codec && vtkp_is_compressed(settings) ? &entry->choice.method
                                                                      : &settings->method;
}

VTKP_INLINE int64_t vtkp_wanted_block(const struct vtkp_settings *settings,
                                      const struct vtkp_entry *entry)
{
    return entry->block_size ? entry->block_size : settings->block_size;
}

/* Of the values and the method; the rest is 0. */
struct vtkp_recipe vtkp_recipe_of(const struct vtkp_source *source,
                                  const struct vtkp_method *method);

int vtkp_prepare_entry(const struct vtkp_settings *settings, struct vtkp_entry *entry,
                       struct vtkp_error *error);

/* Puts the array before the message. */
int vtkp_blame_entry(struct vtkp_error *error, int status, const struct vtkp_entry *entry,
                     int64_t index);

/* Sets the message for a block that has failed. */
int vtkp_explain_block(struct vtkp_error *error, int status, const struct vtkp_entry *entry);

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
