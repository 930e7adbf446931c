#include "mpi/stream/received.h"

struct block {
    size_t start;
    enum { COMPRESSED, EXPANDING, EXPANDED } state;
};

static struct block *block_at(const struct vtkp_received *received, int64_t index)
{
    return (struct block *)(void *)received->blocks.bytes + index;
}

static bool is_compressed(const struct vtkp_received *received)
{
    return received->record.block_size > 0;
}

static struct vtkp_blocks cut(const struct vtkp_values_record *record)
{
    return vtkp_cut_blocks(vtkp_size_of_values(record), vtkp_type_size((int)record->type),
                           record->block_size);
}

int64_t vtkp_blocks_in(const struct vtkp_values_record *record)
{
    return record->block_size > 0 ? cut(record).count : 0;
}

/* Both caches must have allocators with the same hooks. */
static void move_cache(struct vtkp_cache *to, struct vtkp_cache *from)
{
    const struct vtkp_allocator *allocator = to->bytes.allocator;
    vtkp_clear_cache(to);
    *to = *from;
    to->bytes.allocator = to->blocks.allocator = allocator;
    *from = vtkp_empty_cache(from->bytes.allocator);
}

void vtkp_hold_array(struct vtkp_received *received)
{
    vtkp_lock(&received->monitor);
    received->holders++;
    vtkp_unlock(&received->monitor);
}

static void release(struct vtkp_shared_values *shared, struct vtkp_cache *cache)
{
    struct vtkp_received *received = (struct vtkp_received *)shared;
    vtkp_lock(&received->monitor);
    if (received->is_static && cache && (cache->has_blocks || cache->has_digest))
        move_cache(&received->findings, cache);
    const bool is_last = --received->holders == 0;
    vtkp_unlock(&received->monitor);
    if (!is_last)
        return;
    const struct vtkp_allocator allocator = received->allocator;
    vtkp_clear_cache(&received->encoded.cache);
    vtkp_clear_cache(&received->findings);
    vtkp_buffer_free(&received->values);
    vtkp_buffer_free(&received->blocks);
    vtkp_free_monitor(&received->monitor);
    vtkp_release(&allocator, received);
}

void vtkp_drop_array(struct vtkp_received *received)
{
    if (received)
        release(&received->shared, NULL);
}

static bool take_spare(struct vtkp_received *spare)
{
    vtkp_lock(&spare->monitor);
    const bool is_free = !spare->is_static && spare->holders == 1;
    spare->holders += is_free;
    vtkp_unlock(&spare->monitor);
    return is_free;
}

static struct vtkp_received *new_array(const struct vtkp_allocator *allocator)
{
    struct vtkp_received *made = vtkp_allocate(allocator, sizeof *made);
    if (made)
        *made = (struct vtkp_received){ { release },
                                        *allocator,
                                        .encoded.cache = vtkp_empty_cache(&made->allocator),
                                        .values.allocator = &made->allocator,
                                        .monitor = VTKP_NEW_MONITOR,
                                        .holders = 1,
                                        .blocks.allocator = &made->allocator,
                                        .findings = vtkp_empty_cache(&made->allocator) };
    return made;
}

static bool resize(struct vtkp_buffer *buffer, size_t size)
{
    if (buffer->capacity / 2 > size)
        vtkp_buffer_free(buffer);
    if (vtkp_buffer_reuse(buffer, size))
        buffer->size = size;
    return !buffer->has_failed;
}

static bool expect_blocks(struct vtkp_received *received, const uint8_t *block_sizes)
{
    struct vtkp_encoded *encoded = &received->encoded;
    encoded->blocks = cut(&received->record);
    const size_t count = (size_t)encoded->blocks.count;
    if (!resize(&encoded->cache.blocks, count * sizeof(size_t)) ||
        !resize(&received->blocks, (count + 1) * sizeof(struct block)))
        return false;
    memcpy(encoded->cache.blocks.bytes, block_sizes, count * sizeof(size_t));
    size_t start = 0;
    for (size_t i = 0; i <= count; i++) {
        *block_at(received, (int64_t)i) = (struct block){ start, COMPRESSED };
        start += i < count ? VTKP_LOAD_AS(size_t, block_sizes + i * sizeof(size_t)) : 0;
    }
    return resize(&encoded->cache.bytes, start);
}

int vtkp_expect_array(const struct vtkp_call *call, const struct vtkp_array_record *record,
                      const struct vtkp_method *method, const uint8_t *block_sizes,
                      struct vtkp_received *spare, struct vtkp_received **received)
{
    struct vtkp_received *array = *received =
        spare && take_spare(spare) ? spare : new_array(call->allocator);
    if (!array)
        return VTKP_OUT_OF_MEMORY(call->error);
    array->record = record->values;
    array->is_static = record->is_static;
    array->encoded.method = *method;
    array->encoded.type = (int)record->values.type;
    array->encoded.cache.plain_blocks = record->plain_blocks;
    /* The pages of values that are never expanded are never touched. */
    return resize(&array->values, (size_t)vtkp_size_of_values(&array->record)) &&
                   (!is_compressed(array) || expect_blocks(array, block_sizes))
               ? VTKP_OK
               : VTKP_OUT_OF_MEMORY(call->error);
}

struct vtkp_buffer *vtkp_bytes_to_receive(struct vtkp_received *received)
{
    return is_compressed(received) ? &received->encoded.cache.bytes : &received->values;
}

void vtkp_complete_array(struct vtkp_received *received)
{
    if (!is_compressed(received))
        vtkp_to_host_order(received->values.bytes, received->values.size, received->encoded.type);
}

/* This many blocks are expanded together. The inflater is fastest with several at once, and whoever
 * reads one soon wants the next. */
enum { BATCH = 2 * VTKP_INFLATE_LANES };

static int expand_batch(struct vtkp_received *received, int64_t first, int64_t count)
{
    const struct vtkp_encoded *encoded = &received->encoded;
    struct vtkp_expansion batch[BATCH] = { 0 };
    for (int64_t i = 0; i < count; i++) {
        const size_t start = block_at(received, first + i)->start;
        batch[i] =
            (struct vtkp_expansion){ encoded->cache.bytes.bytes + start,
                                     block_at(received, first + i + 1)->start - start,
                                     received->values.bytes + (first + i) * encoded->blocks.size,
                                     (size_t)vtkp_block_size(&encoded->blocks, first + i) };
    }
    struct vtkp_expander expander = { .allocator = &received->allocator };
    size_t damaged;
    const int status =
        vtkp_expand_blocks(&expander, encoded->method.codec, batch, (size_t)count, &damaged);
    vtkp_expander_free(&expander);
    for (int64_t i = 0; status == VTKP_OK && i < count; i++)
        vtkp_to_host_order(batch[i].out, batch[i].out_size, received->encoded.type);
    return status;
}

/* Each block is expanded once, by the first thread that needs it, and without the lock. */
static int expand_range(struct vtkp_received *received, int64_t start, int64_t size)
{
    const struct vtkp_blocks *blocks = &received->encoded.blocks;
    int status = VTKP_OK;
    vtkp_lock(&received->monitor);
    for (int64_t at = start / blocks->size;
         status == VTKP_OK && at * blocks->size < start + size;) {
        int64_t count = 0;
        while (count < BATCH && at + count < blocks->count &&
               block_at(received, at + count)->state == COMPRESSED)
            block_at(received, at + count++)->state = EXPANDING;
        if (count > 0) {
            vtkp_unlock(&received->monitor);
            status = expand_batch(received, at, count);
            vtkp_lock(&received->monitor);
            while (count-- > 0)
                block_at(received, at + count)->state = status == VTKP_OK ? EXPANDED : COMPRESSED;
            vtkp_announce_change(&received->monitor);
        } else if (block_at(received, at)->state == EXPANDING) {
            vtkp_await_change(&received->monitor);
        } else {
            at++;
        }
    }
    vtkp_unlock(&received->monitor);
    return status;
}

int vtkp_expand_array(struct vtkp_received *received, struct vtkp_error *error)
{
    const int status = is_compressed(received)
                           ? expand_range(received, 0, (int64_t)received->values.size)
                           : VTKP_OK;
    if (status == VTKP_ERROR_DATA)
        return VTKP_FAIL(error, status, "a block has been damaged on its way");
    return status == VTKP_OK ? status : VTKP_OUT_OF_MEMORY(error);
}

static int fill(void *user, int64_t first_tuple, int64_t tuples, void *values)
{
    struct vtkp_received *received = user;
    const int64_t size = received->record.components * vtkp_type_size(received->encoded.type);
    VTKP_TRY(expand_range(received, first_tuple * size, tuples * size));
    memcpy(values, received->values.bytes + first_tuple * size, (size_t)(tuples * size));
    return VTKP_OK;
}

static vtkp_array array_of(struct vtkp_received *received, bool needs_memory)
{
    const struct vtkp_values_record *record = &received->record;
    const int type = (int)record->type, components = (int)record->components;
    if (is_compressed(received) && !needs_memory)
        return vtkp_computed(type, fill, received, record->tuples, components);
    vtkp_array array =
        vtkp_packed(type, received->values.bytes + record->start, record->tuples, components);
    memcpy(array.extent, record->extent, sizeof array.extent);
    memcpy(array.stride, record->stride, sizeof array.stride);
    array.component_stride = record->component_stride;
    return vtkp_padded(&array, (int)record->width);
}

int vtkp_bind_array(struct vtkp_received *received, vtkp_dataset *dataset,
                    struct vtkp_named_array *array, bool needs_memory, struct vtkp_error *error)
{
    const struct vtkp_values_record *record = &received->record;
    if (record->type) {
        const vtkp_array values = array_of(received, needs_memory);
        VTKP_TRY(vtkp_view_init(&array->view, &values, &dataset->allocator, error));
    }
    array->earlier_loss =
        (struct vtkp_rounding){ (int)record->loss_mode, .bound = record->loss_bound,
                                .max_error = record->loss_max_error };
    array->shared = &received->shared;
    array->encoded = is_compressed(received) ? &received->encoded : NULL;
    vtkp_lock(&received->monitor);
    received->holders++;
    move_cache(&array->cache, &received->findings);
    vtkp_unlock(&received->monitor);
    return VTKP_OK;
}
