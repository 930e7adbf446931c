#include "block/cache.h"

struct vtkp_cache vtkp_empty_cache(const struct vtkp_allocator *allocator)
{
    return (struct vtkp_cache){ .bytes.allocator = allocator, .blocks.allocator = allocator };
}

void vtkp_clear_cache(struct vtkp_cache *cache)
{
    vtkp_buffer_free(&cache->bytes);
    vtkp_buffer_free(&cache->blocks);
    *cache = vtkp_empty_cache(cache->bytes.allocator);
}

struct vtkp_cache_key vtkp_key_of(const struct vtkp_settings *settings,
                                  const struct vtkp_entry *entry)
{
    const struct vtkp_array_plan *plan = &entry->plan;
    const struct vtkp_rounding *rounding = &plan->source.rounding;
    return (struct vtkp_cache_key){ .codec = (intptr_t)plan->method.codec,
                                    .level = plan->method.level,
                                    .effort = plan->method.effort,
                                    .min_saving = plan->method.min_saving,
                                    .type = plan->source.type,
                                    .block_size = plan->blocks.size,
                                    .form = plan->form,
                                    .overhead = vtkp_overhead(settings, entry),
                                    .prefix = (int64_t)vtkp_prefix(settings, entry).count,
                                    .shuffles = settings->container.shuffles,
                                    .error_mode = rounding->mode,
                                    .predicts = rounding->predicts,
                                    .bound = VTKP_LOAD_AS(int64_t, &rounding->bound),
                                    .max_error = VTKP_LOAD_AS(int64_t, &rounding->max_error),
                                    .fill = VTKP_LOAD_AS(int64_t, &rounding->fill) };
}

static int begin_array(void *error, struct vtkp_entry *entry)
{
    struct vtkp_cache *cache = entry->plan.cache;
    size_t size = (size_t)entry->plan.blocks.count * sizeof(size_t);
    return vtkp_buffer_reuse(&cache->blocks, size) && vtkp_buffer_reuse(&cache->bytes, 0)
               ? VTKP_OK
               : VTKP_OUT_OF_MEMORY(error);
}

static int add_block(void *error, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct vtkp_cache *cache = entry->plan.cache;
    vtkp_append(&cache->blocks, &block->binary_size, sizeof(size_t));
    vtkp_append(&cache->bytes, block->bytes, block->size);
    return vtkp_buffer_status(&cache->bytes, error);
}

static int end_array(void *error, struct vtkp_entry *entry)
{
    (void)error;
    entry->plan.cache->plain_blocks = entry->result.plain_blocks;
    entry->plan.cache->has_blocks = true;
    return VTKP_OK;
}

struct vtkp_consumer vtkp_cache_filler(struct vtkp_error *error)
{
    return (struct vtkp_consumer){ begin_array, add_block, end_array, error, 0 };
}

int vtkp_replay_cache(struct vtkp_entry *entry, const struct vtkp_consumer *consumer)
{
    const struct vtkp_cache *cache = entry->plan.cache;
    entry->result.plain_blocks = cache->plain_blocks;
    return vtkp_feed(consumer, entry,
                     &(struct vtkp_block){ 0, true, cache->bytes.bytes, cache->bytes.size, 0 });
}
