#include "read/stored.h"

int vtkp_begin_stored(const struct vtkp_call *call, const struct vtkp_input *input,
                      const char *path, struct vtkp_stored *stored)
{
    /* Pieces stay closed between reads, as there may be more of them than descriptors. */
    *stored = (struct vtkp_stored){ .input = *input,
                                    .held.allocator = call->allocator,
                                    .has_own_descriptor = !input->memory && input->descriptor < 0,
                                    .load = vtkp_load_range };
    return stored->has_own_descriptor ? vtkp_reopen_input(&stored->input, path, call->error)
                                      : VTKP_OK;
}

void vtkp_close_stored(const struct vtkp_call *call, struct vtkp_stored *stored)
{
    vtkp_end_direct(&stored->direct);
    if (stored->is_borrowed)
        return;
    if (stored->has_own_descriptor)
        vtkp_close_input(&stored->input);
    vtkp_buffer_free(&stored->held);
    vtkp_release(call->allocator, stored->block_starts);
    *stored = (struct vtkp_stored){ .load = vtkp_load_range };
}

int vtkp_replace_stored(const struct vtkp_call *call, struct vtkp_stored *stored, int type,
                        struct vtkp_buffer *buffer)
{
    vtkp_close_stored(call, stored);
    stored->type = type;
    stored->held = *buffer;
    *buffer = (struct vtkp_buffer){ .allocator = call->allocator };
    stored->size = (int64_t)stored->held.size;
    stored->values = stored->size / vtkp_type_size(vtkp_unit_type(type));
    stored->input = vtkp_memory_input(stored->held.bytes, stored->size);
    return vtkp_buffer_status(&stored->held, call->error);
}

int vtkp_need_values(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t count)
{
    if (stored->values < count && stored->stated_size > 0)
        return VTKP_DAMAGED(call,
                            "its data needs %" PRId64
                            " bytes, but fewer are left; the file is cut short or damaged",
                            stored->stated_size);
    if (stored->values < count)
        return VTKP_DAMAGED(call, "it has %" PRId64 " values, but the XML calls for %" PRId64,
                            stored->values, count);
    return VTKP_OK;
}

/* Gives the position of a byte of the data in the input, or of the base64 group that holds it. */
static int64_t position_of(const struct vtkp_stored *stored, int64_t at)
{
    return stored->start + (stored->is_base64 ? (stored->skip + at) / 3 * 4 : stored->skip + at);
}

int vtkp_fetch_stored(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t at,
                      size_t size, struct vtkp_buffer *scratch, const uint8_t **bytes)
{
    int64_t position = position_of(stored, at);
    if (!stored->is_base64)
        return vtkp_input_status(vtkp_fetch_input(&stored->input, position, size, scratch, bytes),
                                 call->error);
    size_t lead = (size_t)(stored->skip + at) % 3, length = (4 * (lead + size) + 2) / 3;
    uint8_t *text = vtkp_buffer_reuse(scratch, length);
    if (!text)
        return VTKP_OUT_OF_MEMORY(call->error);
    *bytes = text + lead;
    VTKP_TRY(
        vtkp_input_status(vtkp_read_input(&stored->input, position, length, text), call->error));
    return vtkp_unbase64(text, lead + size) ? VTKP_OK : VTKP_DAMAGED(call, "the base64 is damaged");
}

/* Gives the bytes of the data that hold an expanded range. */
static struct vtkp_interval data_of(const struct vtkp_stored *stored, struct vtkp_interval range)
{
    if (!stored->codec)
        return range;
    return (struct vtkp_interval){
        stored->block_starts[range.begin / stored->block_size],
        stored->block_starts[vtkp_divide_up(range.end, stored->block_size)]
    };
}

void vtkp_read_range_ahead(const struct vtkp_stored *stored, struct vtkp_interval range)
{
    range.end = VTKP_MIN(range.end, stored->read_ahead_end);
    if (range.begin >= range.end)
        return;
    const struct vtkp_interval data = data_of(stored, range);
    int64_t begin = position_of(stored, data.begin);
    vtkp_read_ahead(&stored->input, begin, position_of(stored, data.end) - begin);
}

/* Expands the blocks from `first` to before `end`, which follow each other at `data` and `out`. */
static int expand_blocks(const struct vtkp_call *call, const struct vtkp_stored *stored,
                         int64_t first, int64_t end, const uint8_t *data, uint8_t *out)
{
    /* A codec that expands blocks side by side has idle lanes at the end of a batch. With this many
     * blocks in one, that costs little. */
    enum { BATCH = 32 };
    struct vtkp_expansion batch[BATCH];
    for (; first < end; first += BATCH) {
        size_t count = (size_t)VTKP_MIN(end - first, BATCH), damaged = 0;
        for (size_t i = 0; i < count; i++) {
            const int64_t block = first + (int64_t)i, *start = &stored->block_starts[block];
            batch[i] = (struct vtkp_expansion){
                data, (size_t)(start[1] - start[0]), out,
                (size_t)VTKP_MIN(stored->block_size, stored->size - block * stored->block_size)
            };
            data += batch[i].size;
            out += batch[i].out_size;
        }
        int status = vtkp_expand_blocks(&call->workspace->workers->expander, stored->codec, batch,
                                        count, &damaged);
        if (status == VTKP_ERROR_DATA)
            return VTKP_DAMAGED(call, "block %" PRId64 " of %" PRId64 " is damaged",
                                first + (int64_t)damaged, stored->blocks);
        if (status != VTKP_OK)
            return VTKP_OUT_OF_MEMORY(call->error);
    }
    return VTKP_OK;
}

static int expand_range(const struct vtkp_call *call, const struct vtkp_stored *stored,
                        struct vtkp_interval range, uint8_t *target, const uint8_t **values)
{
    VTKP_TRY(vtkp_check_built_in(stored->codec, call->error));
    struct vtkp_worker *worker = call->workspace->workers;
    const struct vtkp_interval data = data_of(stored, range);
    const int64_t step = stored->block_size;
    int64_t first = range.begin / step;
    int64_t end = VTKP_MIN(vtkp_divide_up(range.end, step) * step, stored->size);
    const uint8_t *blocks = NULL;
    int status = vtkp_fetch_stored(call, stored, data.begin, (size_t)(data.end - data.begin),
                                   &call->workspace->slots->binary, &blocks);
    if (status != VTKP_OK)
        return vtkp_blame(call->error, status, "from block %" PRId64 " on", first);
    uint8_t *out = target && first * step == range.begin && end == range.end
                       ? target
                       : vtkp_buffer_reuse(&worker->gathered, (size_t)(end - first * step));
    if (!out)
        return VTKP_OUT_OF_MEMORY(call->error);
    *values = out + range.begin % step;
    return expand_blocks(call, stored, first, vtkp_divide_up(end, step), blocks, out);
}

int vtkp_load_range(const struct vtkp_call *call, const struct vtkp_stored *stored,
                    struct vtkp_interval range, uint8_t *target, const uint8_t **values)
{
    size_t size = (size_t)(range.end - range.begin);
    size_t unit = (size_t)vtkp_type_size(vtkp_unit_type(stored->type));
    int64_t position = position_of(stored, range.begin);
    *values = target;
    if (target)
        vtkp_prefault(target, size);
    if (stored->codec)
        VTKP_TRY(expand_range(call, stored, range, target, values));
    else if (stored->direct.mapping)
        VTKP_TRY(vtkp_input_status(
            vtkp_fetch_direct(&stored->direct, call->worker, position, size, values), call->error));
    else if (target && !stored->is_base64)
        VTKP_TRY(vtkp_input_status(vtkp_read_input(&stored->input, position, size, target),
                                   call->error));
    else
        VTKP_TRY(vtkp_fetch_stored(call, stored, range.begin, size, &call->workspace->slots->binary,
                                   values));
    if (!stored->needs_swap || unit == 1)
        return VTKP_OK;
    uint8_t *swapped = target ? target
                       : stored->codec
                           ? (uint8_t *)*values
                           : vtkp_buffer_reuse(&call->workspace->workers->gathered, size);
    if (!swapped)
        return VTKP_OUT_OF_MEMORY(call->error);
    vtkp_swap_bytes(swapped, *values, size, unit);
    *values = swapped;
    return VTKP_OK;
}
