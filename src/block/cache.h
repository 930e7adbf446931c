/* What has been found out about an array whose values do not change, so that they are read once. */
#ifndef VTKP_BLOCK_CACHE_H
#define VTKP_BLOCK_CACHE_H

#include "block/consumer.h"
#include "block/digest.h"

/* All that decides a result besides the values. It has no padding, so memcmp() serves. */
struct vtkp_cache_key {
    int64_t codec, level, effort, min_saving, type, block_size, form, overhead, prefix, shuffles;
    int64_t error_mode, predicts, bound, max_error, fill;
    int64_t sink_cost, model_threads;
};

struct vtkp_cache {
    struct vtkp_buffer bytes;  /* The encoded blocks lie here end to end. */
    struct vtkp_buffer blocks; /* It has the size of each before base64, as a size_t. */
    int64_t plain_blocks;
    bool has_blocks, has_range, has_method, has_digest;
    struct vtkp_cache_key key_of_blocks, key_of_method;
    struct vtkp_range range;
    int64_t fill_of_range;
    struct vtkp_method method;
    int64_t cost;
    struct vtkp_digest digest;
};

struct vtkp_cache vtkp_empty_cache(const struct vtkp_allocator *allocator);

/* Frees the memory and forgets everything. The cache can be filled again. */
void vtkp_clear_cache(struct vtkp_cache *cache);

/* Returns the key of the blocks that the entry's plan gives. */
struct vtkp_cache_key vtkp_key_of(const struct vtkp_settings *settings,
                                  const struct vtkp_entry *entry);

/* Returns the consumer that puts each array's blocks into the cache of its plan. */
struct vtkp_consumer vtkp_cache_filler(struct vtkp_error *error);

/* Feeds a cached array to a consumer as if its blocks had just been encoded. */
int vtkp_replay_cache(struct vtkp_entry *entry, const struct vtkp_consumer *consumer);

#endif
