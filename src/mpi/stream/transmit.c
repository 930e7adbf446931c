#include "mpi/stream/transmit.h"

#include "base/stream.h"
#include "block/queue.h"
#include "mpi/stream/describe.h"

/* Each step has two control messages: its header and its outcome. */
enum { CONTROL_MESSAGES = 2 };

int vtkp_init_transmission(struct vtkp_transmission *transmission, const struct vtkp_call *call)
{
    transmission->description.allocator = transmission->block_sizes.allocator =
        transmission->copy.allocator = transmission->requests.list.allocator = call->allocator;
    return vtkp_reserve_requests(&transmission->requests, CONTROL_MESSAGES, call->error);
}

void vtkp_free_transmission(struct vtkp_transmission *transmission)
{
    vtkp_buffer_free(&transmission->description);
    vtkp_buffer_free(&transmission->block_sizes);
    vtkp_buffer_free(&transmission->copy);
    vtkp_buffer_free(&transmission->requests.list);
}

struct progress {
    const struct vtkp_channel *channel;
    const struct vtkp_outgoing *step;
    struct vtkp_transmission *transmission;
    int64_t messages_left; /* The consumer expects so many more of a direct transmission. */
};

static int describe(const struct progress *progress, int64_t data_messages)
{
    struct vtkp_transmission *transmission = progress->transmission;
    VTKP_TRY(vtkp_describe_outgoing(progress->step, &transmission->block_sizes,
                                    &transmission->description));
    transmission->header.description_size = (int64_t)transmission->description.size;
    return vtkp_reserve_requests(&transmission->requests,
                                 CONTROL_MESSAGES + data_messages +
                                     vtkp_messages_in(transmission->description.size),
                                 progress->step->call.error);
}

static int send_header(const struct progress *progress)
{
    struct vtkp_transmission *transmission = progress->transmission;
    struct vtkp_error *error = progress->step->call.error;
    VTKP_TRY(vtkp_send_control(progress->channel, 0, VTKP_TAG_STEP, &transmission->header,
                               vtkp_next_request(&transmission->requests), error));
    return vtkp_send_data(progress->channel, transmission->description.bytes,
                          transmission->description.size, &transmission->requests, error);
}

/* Tells whether the block points into the solver's own array. That holds for all blocks of an entry
 * or for none. */
static bool lies_in_solvers_memory(const struct vtkp_entry *entry, const struct vtkp_block *block)
{
    const struct vtkp_view *view = vtkp_view_behind(&entry->plan.source);
    return view && view->is_packed &&
           (uintptr_t)block->bytes - (uintptr_t)view->array.data ==
               (uintptr_t)(block->index * entry->plan.blocks.size);
}

static int copy_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    const struct progress *progress = state;
    struct vtkp_buffer *copy = &progress->transmission->copy,
                       *sizes = &progress->transmission->block_sizes;
    uint8_t *end = vtkp_buffer_reserve(copy, block->size);
    if (entry->plan.is_cached)
        vtkp_append(sizes, entry->plan.cache->blocks.bytes, entry->plan.cache->blocks.size);
    else if (vtkp_is_compressed(&progress->step->contents.settings))
        vtkp_append(sizes, &block->size, sizeof block->size);
    if (!end || sizes->has_failed)
        return VTKP_OUT_OF_MEMORY(progress->step->call.error);
    /* The C library copies a large array a third faster in one piece, and the buffer has the
     * capacity. */
    if (vtkp_is_compressed(&progress->step->contents.settings) ||
        !lies_in_solvers_memory(entry, block))
        vtkp_stream_copy(end, block->bytes, block->size);
    else if (block->index == 0)
        memcpy(end, block->bytes, (size_t)vtkp_source_size(&entry->plan.source));
    if (block->index == 0)
        entry->result.offset = (int64_t)copy->size;
    copy->size += block->size;
    entry->result.stored_bytes = (int64_t)copy->size - entry->result.offset;
    return VTKP_OK;
}

static int make_copy(struct progress *progress)
{
    const struct vtkp_contents *contents = &progress->step->contents;
    const struct vtkp_call *call = &progress->step->call;
    struct vtkp_buffer *copy = &progress->transmission->copy;
    const size_t size =
        vtkp_is_compressed(&contents->settings) ? 0 : (size_t)vtkp_raw_size(contents);
    /* A buffer that is far too large, as after a step that also had the mesh, is given back. */
    if (size > 0 && copy->capacity / 2 > size)
        vtkp_buffer_free(copy);
    const bool is_fresh = size > copy->capacity;
    if (!vtkp_buffer_reuse(copy, size) ||
        !vtkp_buffer_reuse(&progress->transmission->block_sizes, 0))
        return VTKP_OUT_OF_MEMORY(call->error);
    if (is_fresh)
        vtkp_prefault(copy->bytes, size);
    const int status = vtkp_run_queue(
        call, contents, &(struct vtkp_consumer){ .block = copy_block, .state = progress });
    vtkp_end_streaming();
    VTKP_TRY(status);
    int64_t messages = 0;
    for (int64_t i = 0; i < contents->count; i++)
        messages += vtkp_messages_in((size_t)contents->entries[i].result.stored_bytes);
    return describe(progress, messages);
}

static int send_copy(const struct progress *progress)
{
    const struct vtkp_contents *contents = &progress->step->contents;
    struct vtkp_transmission *transmission = progress->transmission;
    VTKP_TRY(send_header(progress));
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_array_result *result = &contents->entries[i].result;
        VTKP_TRY(vtkp_send_data(progress->channel, transmission->copy.bytes + result->offset,
                                (size_t)result->stored_bytes, &transmission->requests,
                                progress->step->call.error));
    }
    return VTKP_OK;
}

int vtkp_transmit_copy(const struct vtkp_channel *channel, const struct vtkp_outgoing *step,
                       struct vtkp_transmission *transmission)
{
    struct progress progress = { channel, step, transmission, 0 };
    VTKP_TRY(vtkp_agree(step->group, make_copy(&progress)));
    return vtkp_agree(step->group, send_copy(&progress));
}

/* A block that has been gathered lasts only for this call. */
static int send_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct progress *progress = state;
    struct vtkp_error *error = progress->step->call.error;
    progress->messages_left--;
    entry->result.stored_bytes += (int64_t)block->size;
    return lies_in_solvers_memory(entry, block)
               ? vtkp_send_data(progress->channel, block->bytes, block->size,
                                &progress->transmission->requests, error)
               : vtkp_send_data_now(progress->channel, block->bytes, block->size, error);
}

/* After a failure, empty messages stand in for the rest, and the outcome makes the consumer discard
 * the step. */
static int send_blocks(struct progress *progress)
{
    const struct vtkp_call *call = &progress->step->call;
    VTKP_TRY(send_header(progress));
    const int status =
        vtkp_run_queue(call, &progress->step->contents,
                       &(struct vtkp_consumer){ .block = send_block, .state = progress });
    for (; progress->messages_left > 0; progress->messages_left--)
        VTKP_TRY(vtkp_send_data_now(progress->channel, "", 0, call->error));
    VTKP_TRY(vtkp_await_requests(&progress->transmission->requests, call->error));
    return status;
}

int vtkp_transmit_directly(const struct vtkp_channel *channel, const struct vtkp_outgoing *step,
                           struct vtkp_transmission *transmission)
{
    struct progress progress = { channel, step, transmission, 0 };
    for (int64_t i = 0; i < step->contents.count; i++)
        progress.messages_left += step->contents.entries[i].plan.blocks.count;
    VTKP_TRY(vtkp_agree(step->group, describe(&progress, progress.messages_left)));
    return vtkp_agree(step->group, send_blocks(&progress));
}
