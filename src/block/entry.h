/* The arrays of one file on their way through the pipeline. */
#ifndef VTKP_BLOCK_ENTRY_H
#define VTKP_BLOCK_ENTRY_H

#include "array/source.h"
#include "block/plan.h"
#include "block/shape.h"

struct vtkp_cache;
struct vtkp_chunked;
struct vtkp_encoded;

/* What a writer asks for. The pipeline only reads it. */
struct vtkp_array_input {
    struct vtkp_source source;
    const char *noun, *name; /* They serve messages and the report. The name may be NULL. */
    int place;
    struct vtkp_cache *cache;          /* It is NULL unless the values never change. */
    struct vtkp_rounding earlier_loss; /* It has a mode if the values come from a lossy file. */
    int64_t block_size;                /* If not 0, it replaces the option. */
    bool is_binary;                    /* The array must not be written as digits. */
    struct vtkp_chunked *chunked;      /* It is NULL unless the format stores chunks. */
    const struct vtkp_range *range;    /* If not NULL, the values have been measured already. */
    struct vtkp_encoded *encoded;      /* If not NULL, they have been compressed already. */
    bool is_shared;                    /* Their memory may be freed with the dataset. */
};

/* What the preparation has decided. */
struct vtkp_array_plan {
    struct vtkp_source source; /* The values to store, with any relative bound made absolute. */
    struct vtkp_range range;   /* It is measured only for a relative bound or a second loss. */
    struct vtkp_method method;
    int64_t cost; /* Under sink-speed, the picoseconds per byte that the method should take. */
    struct vtkp_blocks blocks;
    const struct vtkp_shape *shape; /* It is NULL unless the blocks are boxes, with padding. */
    enum vtkp_form form;
    struct vtkp_cache *cache; /* It is NULL if the blocks are not to be cached. */
    bool is_cached;           /* The cache has all blocks, so no value is read. */
};

/* What became of the array in the queue. */
struct vtkp_array_result {
    int64_t offset, stored_bytes, reserved_bytes; /* The consumer says where it has put them. */
    int64_t split, rest_offset; /* Unless `split` is 0, the bytes from there on lie elsewhere. */
    int64_t plain_blocks;
    int64_t compressing, writing; /* Both are in nanoseconds. */
};

struct vtkp_entry {
    struct vtkp_array_input input;
    struct vtkp_array_plan plan;
    struct vtkp_array_result result;
};

struct vtkp_contents {
    struct vtkp_settings settings;
    struct vtkp_entry *entries; /* They are in the order in which the file lists them. */
    int64_t count;
    const int64_t *order; /* If not NULL, these indexes replace the container's order. */
};

/* Returns the entry that is stored in the given turn. */
VTKP_INLINE struct vtkp_entry *vtkp_stored_entry(const struct vtkp_contents *contents, int64_t turn)
{
    if (contents->order)
        return &contents->entries[contents->order[turn]];
    return &contents->entries[contents->settings.container.is_reversed ? contents->count - 1 - turn
                                                                       : turn];
}

VTKP_INLINE int64_t vtkp_wanted_block(const struct vtkp_settings *settings,
                                      const struct vtkp_entry *entry)
{
    return entry->input.block_size ? entry->input.block_size : settings->block_size;
}

/* Returns the size of the values that the plan's source gives for a block. */
int64_t vtkp_raw_block_size(const struct vtkp_array_plan *plan, int64_t block);

/* Returns the size of all values, but stops counting at about that of the largest array. */
int64_t vtkp_raw_size(const struct vtkp_contents *contents);

/* Both ask the container, which may have neither. */
int64_t vtkp_overhead(const struct vtkp_settings *settings, const struct vtkp_entry *entry);
struct vtkp_carry vtkp_prefix(const struct vtkp_settings *settings, const struct vtkp_entry *entry);

/* Tells whether a background write in this mode may read the entry's values where they lie. */
bool vtkp_may_borrow(int mode, const struct vtkp_entry *entry);

/* If `status` is a failure, puts the array's name before the message. Returns `status`. */
int vtkp_blame_entry(struct vtkp_error *error, int status, const struct vtkp_contents *contents,
                     const struct vtkp_entry *entry);

#endif
