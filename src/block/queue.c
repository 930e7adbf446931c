#include "block/queue.h"

#include "base/process.h"
#include "block/bands.h"
#include "block/cache.h"
#include "block/encode.h"

/* Less than this is compressed in the time that it takes to start a thread and hear from it. */
enum { LEAST_OVERLAPPED = 1 << 20 };

struct queue {
    const struct vtkp_call *call;
    const struct vtkp_consumer *consumer;
    struct vtkp_bands bands;
    /* Only the calling thread touches the rest. */
    _Alignas(VTKP_CACHE_LINE) struct vtkp_carry carry;
    int64_t done, total;
};

/* A cached array is one task, in which the workers have nothing to do. */
static int64_t count_tasks(const struct vtkp_entry *entry, void *state)
{
    const struct queue *queue = state;
    if (entry->plan.is_cached)
        return queue->consumer != NULL;
    return queue->consumer || entry->plan.cache ? entry->plan.blocks.count : 0;
}

static void encode(const struct vtkp_sweep_part *part, struct vtkp_worker *worker)
{
    const struct queue *queue = part->state;
    if (!part->entry->plan.is_cached)
        vtkp_encode_in_band(&queue->bands, part, worker);
}

static bool awaits_base64(const struct vtkp_sweep_part *part)
{
    const struct vtkp_array_plan *plan = &part->entry->plan;
    return !plan->is_cached && plan->form == VTKP_AS_BASE64 && part->slot->status == VTKP_OK;
}

/* An array is one run of base64, so a block takes over the odd bytes of the one before. */
static void pass_carry(const struct vtkp_sweep_part *part)
{
    struct queue *queue = part->state;
    if (!awaits_base64(part))
        return;
    if (part->index == 0)
        queue->carry = vtkp_prefix(&part->contents->settings, part->entry);
    part->slot->carry = queue->carry;
    queue->carry = vtkp_carry_after(queue->carry, part->slot->bytes, part->slot->size);
}

static void to_base64(const struct vtkp_sweep_part *part)
{
    if (awaits_base64(part))
        vtkp_block_to_base64(&part->entry->plan, part->index, part->slot);
}

static int feed_consumers(struct queue *queue, const struct vtkp_sweep_part *part)
{
    struct vtkp_entry *entry = part->entry;
    const struct vtkp_slot *slot = part->slot;
    if (entry->plan.is_cached) {
        queue->done += vtkp_source_size(&entry->plan.source);
        return vtkp_replay_cache(entry, queue->consumer);
    }
    int64_t raw_size = vtkp_raw_block_size(&entry->plan, part->index);
    queue->done += raw_size;
    entry->result.compressing += slot->nanoseconds;
    entry->result.plain_blocks +=
        vtkp_is_compressed(&part->contents->settings) && (int64_t)slot->binary_size >= raw_size;
    const struct vtkp_block block = { part->index, part->index + 1 == entry->plan.blocks.count,
                                      slot->bytes, slot->size, slot->binary_size };
    const struct vtkp_consumer filler = vtkp_cache_filler(queue->call->error);
    if (entry->plan.cache)
        VTKP_TRY(vtkp_feed(&filler, entry, &block));
    return queue->consumer ? vtkp_feed(queue->consumer, entry, &block) : VTKP_OK;
}

static int consume(const struct vtkp_sweep_part *part)
{
    struct queue *queue = part->state;
    int64_t start = vtkp_nanoseconds();
    int status = feed_consumers(queue, part);
    part->entry->result.writing += queue->consumer ? vtkp_nanoseconds() - start : 0;
    if (status == VTKP_OK)
        return vtkp_report_progress(queue->call, queue->done, queue->total);
    /* A full disk is not the fault of the array that met it. */
    return status == VTKP_ERROR_IO
               ? status
               : vtkp_blame_entry(queue->call->error, status, part->contents, part->entry);
}

int vtkp_run_queue(const struct vtkp_call *call, const struct vtkp_contents *contents,
                   const struct vtkp_consumer *consumer)
{
    struct queue queue = { .call = call, .consumer = consumer };
    struct vtkp_sweep sweep = { count_tasks, encode, consume, &queue, .link = pass_carry };
    int64_t most_blocks = 0;
    for (struct vtkp_entry *entry = contents->entries; entry < contents->entries + contents->count;
         entry++) {
        const struct vtkp_array_plan *plan = &entry->plan;
        if (count_tasks(entry, &queue) == 0)
            continue;
        if (!vtkp_add(queue.total, vtkp_source_size(&plan->source), &queue.total))
            queue.total = INT64_MAX;
        if (plan->is_cached)
            continue;
        entry->result = (struct vtkp_array_result){ 0 };
        most_blocks = VTKP_MAX(most_blocks, plan->blocks.count);
        sweep.per_worker = VTKP_MAX(sweep.per_worker, vtkp_worker_need(&contents->settings, plan));
        sweep.per_slot = VTKP_MAX(sweep.per_slot, vtkp_slot_need(plan));
        if (plan->form == VTKP_AS_BASE64)
            sweep.finish = to_base64;
    }
    if (consumer && queue.total >= LEAST_OVERLAPPED &&
        !vtkp_multiply(consumer->arrays_ahead, most_blocks, &sweep.tasks_ahead))
        sweep.tasks_ahead = INT64_MAX;
    int status = vtkp_open_bands(call, contents, &sweep, &queue.bands);
    if (status == VTKP_OK)
        status = vtkp_sweep(call, contents, &sweep);
    vtkp_close_bands(call, &queue.bands);
    return status;
}
