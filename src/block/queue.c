#include "block/queue.h"

#include "block/frame.h"
#include "block/pool.h"

/* While the calling thread compresses one block and writes a few, the others need room to go on. */
enum { SLOTS_PER_WORKER = 3 };

struct queue {
    vtkp_context *context;
    const struct vtkp_contents *contents;
    const struct vtkp_settings *settings;
    int slots;
    /* From here on, for the calling thread alone. */
    _Alignas(VTKP_CACHE_LINE) struct vtkp_frame frame;
    struct vtkp_carry carry;
    const uint8_t *xml;
    int64_t xml_written, start, done, total;
};

struct task {
    struct vtkp_entry *entry;
    int64_t block;
    bool is_last;
    struct vtkp_slot *slot;
};

static struct task find_task(const struct queue *queue, int64_t number)
{
    int64_t low = 0;
    for (int64_t high = queue->contents->count; high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        *(vtkp_stored_entry(queue->contents, middle)->first_task <= number ? &low : &high) = middle;
    }
    struct vtkp_entry *entry = vtkp_stored_entry(queue->contents, low);
    int64_t block = number - entry->first_task;
    return (struct task){ entry, block, block + 1 == entry->plan.blocks,
                          &queue->context->workspace.slots[number % queue->slots] };
}

static void encode(void *state, int64_t number, int worker)
{
    struct queue *queue = state;
    struct task task = find_task(queue, number);
    if (!task.entry->is_reused)
        vtkp_encode_block(queue->settings, task.entry, task.block,
                          &queue->context->workspace.workers[worker], task.slot);
}

static bool awaits_base64(struct task task)
{
    return !task.entry->is_reused && task.entry->form == VTKP_AS_BASE64 &&
           task.slot->status == VTKP_OK;
}

/* An array is one run of base64, so a block takes over the odd bytes of the one before. */
static void pass_carry(void *state, int64_t number)
{
    struct queue *queue = state;
    struct task task = find_task(queue, number);
    if (!awaits_base64(task))
        return;
    if (task.block == 0)
        queue->carry = vtkp_is_compressed(queue->settings)
                           ? (struct vtkp_carry){ .count = 0 }
                           : vtkp_plain_header(queue->settings, task.entry);
    task.slot->carry = queue->carry;
    queue->carry = vtkp_carry_after(queue->carry, task.slot->bytes, task.slot->size);
}

static void to_base64(void *state, int64_t number)
{
    struct queue *queue = state;
    struct task task = find_task(queue, number);
    if (awaits_base64(task))
        vtkp_block_to_base64(queue->settings, task.is_last, task.slot);
}

static int write_block(struct queue *queue, struct task task)
{
    struct vtkp_entry *entry = task.entry;
    struct vtkp_sink *sink = queue->frame.sink;
    if (task.block == 0 && queue->xml) {
        VTKP_TRY(vtkp_sink_write(sink, queue->xml + queue->xml_written,
                                 (size_t)(entry->mark - queue->xml_written)));
        queue->xml_written = entry->mark;
    }
    if (task.block == 0)
        entry->offset = vtkp_sink_position(sink) - queue->start;
    if (entry->is_reused) {
        queue->done += vtkp_source_size(&entry->source);
        return vtkp_sink_write(sink, entry->kept->bytes.bytes, entry->kept->bytes.size);
    }
    if (task.slot->status != VTKP_OK)
        return VTKP_FAIL(sink->error, task.slot->status, "%s",
                         task.slot->status == VTKP_ERROR_MEMORY ? "out of memory"
                                                                : "the values are not valid");
    queue->done += task.is_last ? entry->plan.last_size : entry->plan.block_size;
    return vtkp_frame_block(&queue->frame, entry, task.block, task.slot);
}

int vtkp_blame_entry(struct vtkp_error *error, int status, const struct vtkp_entry *entry,
                     int64_t index)
{
    if (entry->name)
        return vtkp_blame(error, status, "%s '%s'", entry->kind, entry->name);
    return vtkp_blame(error, status, "array %" PRId64, index);
}

static int consume(void *state, int64_t number)
{
    struct queue *queue = state;
    vtkp_context *context = queue->context;
    struct task task = find_task(queue, number);
    int status = write_block(queue, task);
    /* A full disk is not the fault of the array that met it. */
    if (status != VTKP_OK && status != VTKP_ERROR_IO)
        return vtkp_blame_entry(&context->error, status, task.entry,
                                task.entry - queue->contents->entries);
    return status == VTKP_OK ? vtkp_report_progress(context, queue->done, queue->total) : status;
}

/* Numbers the tasks, and gives the job as many workers and slots as memory allows. */
static struct vtkp_job plan_job(struct queue *queue)
{
    const struct vtkp_settings *settings = queue->settings;
    struct vtkp_job job = { .threads = vtkp_team_size(settings->threads),
                            .state = queue,
                            .start = encode,
                            .consume = consume };
    int64_t per_worker = 0, per_slot = 1;
    for (int64_t i = 0; i < queue->contents->count; i++) {
        struct vtkp_entry *entry = vtkp_stored_entry(queue->contents, i);
        entry->first_task = job.tasks;
        job.tasks += entry->is_reused ? 1 : entry->plan.blocks;
        if (!vtkp_add(queue->total, vtkp_source_size(&entry->source), &queue->total))
            queue->total = INT64_MAX;
        if (entry->is_reused)
            continue;
        per_worker = VTKP_MAX(per_worker, vtkp_worker_need(settings, entry));
        per_slot = VTKP_MAX(per_slot, vtkp_slot_need(settings, entry));
        if (entry->form == VTKP_AS_BASE64) {
            job.link = pass_carry;
            job.finish = to_base64;
        }
    }
    int64_t workers = VTKP_MIN(job.tasks, settings->max_memory / (per_worker + per_slot));
    job.workers = (int)VTKP_MAX(VTKP_MIN(workers, job.threads), 1);
    int64_t slots = (settings->max_memory - job.workers * per_worker) / per_slot;
    job.slots =
        job.workers == 1 ? 1 : (int)VTKP_MIN(slots, (int64_t)job.workers * SLOTS_PER_WORKER);
    return job;
}

int vtkp_write_entries(vtkp_context *context, const struct vtkp_contents *contents,
                       const uint8_t *xml, struct vtkp_sink *sink)
{
    const struct vtkp_allocator *allocator = &context->allocator;
    struct queue queue = {
        .context = context,
        .contents = contents,
        .settings = &contents->settings,
        .frame = { &contents->settings, sink, .header.allocator = allocator,
                   .header_text.allocator = allocator },
        .xml = xml,
        .start = vtkp_sink_position(sink),
    };
    struct vtkp_job job = plan_job(&queue);
    queue.slots = job.slots;
    VTKP_TRY(vtkp_workspace_prepare(&context->workspace, job.workers, job.slots, allocator,
                                    &context->error));
    int status = vtkp_run_job(&job, allocator, &context->error);
    vtkp_buffer_free(&queue.frame.header);
    vtkp_buffer_free(&queue.frame.header_text);
    vtkp_workspace_trim(&context->workspace);
    return status;
}
