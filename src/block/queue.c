#include "block/queue.h"

#include "base/process.h"
#include "block/frame.h"
#include "block/sweep.h"

/* Less is compressed in the time that it takes to start a thread and hear from it. */
enum { LEAST_OVERLAPPED = 1 << 20 };
/* Enough for the default max-memory in blocks of the usual plan. */
enum { MOST_SLOTS = 1 << 14 };

struct queue {
    vtkp_context *context;
    struct vtkp_call call;
    const struct vtkp_contents *contents;
    const struct vtkp_settings *settings;
    int slots;
    bool only_keeps;
    struct vtkp_listener listener;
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
    struct vtkp_entry *entry = vtkp_entry_of_task(queue->contents, number);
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
        entry->account.plain_blocks = entry->kept->plain_blocks;
        return vtkp_sink_write(sink, entry->kept->bytes.bytes, entry->kept->bytes.size);
    }
    if (task.slot->status != VTKP_OK)
        return vtkp_explain_block(sink->error, task.slot->status, entry);
    int64_t size = task.is_last ? entry->plan.last_size : entry->plan.block_size;
    queue->done += size;
    entry->account.compressing += task.slot->nanoseconds;
    entry->account.plain_blocks +=
        vtkp_is_compressed(queue->settings) && (int64_t)task.slot->binary_size >= size;
    if (entry->kept)
        entry->kept->plain_blocks = entry->account.plain_blocks;
    return vtkp_frame_block(&queue->frame, entry, task.block, task.slot);
}

static int consume(void *state, int64_t number)
{
    struct queue *queue = state;
    vtkp_context *context = queue->context;
    struct task task = find_task(queue, number);
    struct vtkp_account *account = &task.entry->account;
    int64_t start = vtkp_nanoseconds();
    int status = write_block(queue, task);
    account->stored_bytes =
        vtkp_sink_position(queue->frame.sink) - queue->start - task.entry->offset;
    /* A full disk is not the fault of the array that met it. */
    if (status != VTKP_OK && status != VTKP_ERROR_IO)
        return vtkp_blame_entry(&context->error, status, task.entry,
                                task.entry - queue->contents->entries);
    if (status == VTKP_OK && queue->listener.after_block)
        status = queue->listener.after_block(queue->listener.state, task.entry,
                                             task.is_last || task.entry->is_reused);
    account->writing += queue->only_keeps ? 0 : vtkp_nanoseconds() - start;
    return status == VTKP_OK ? vtkp_report_progress(&queue->call, queue->done, queue->total)
                             : status;
}

static struct vtkp_job plan_job(struct queue *queue)
{
    const struct vtkp_settings *settings = queue->settings;
    struct vtkp_job job = { .state = queue, .start = encode, .consume = consume };
    int64_t per_worker = 0, per_slot = 0, most_blocks = 0;
    for (int64_t i = 0; i < queue->contents->count; i++) {
        struct vtkp_entry *entry = vtkp_stored_entry(queue->contents, i);
        entry->first_task = job.tasks;
        if (queue->only_keeps && (!entry->kept || entry->is_reused))
            continue;
        job.tasks += entry->is_reused ? 1 : entry->plan.blocks;
        if (!vtkp_add(queue->total, vtkp_source_size(&entry->source), &queue->total))
            queue->total = INT64_MAX;
        if (entry->is_reused)
            continue;
        entry->account = (struct vtkp_account){ 0 };
        most_blocks = VTKP_MAX(most_blocks, entry->plan.blocks);
        per_worker = VTKP_MAX(per_worker, vtkp_worker_need(settings, entry));
        per_slot = VTKP_MAX(per_slot, vtkp_slot_need(settings, entry));
        if (entry->form == VTKP_AS_BASE64) {
            job.link = pass_carry;
            job.finish = to_base64;
        }
    }
    vtkp_size_job(&queue->call, per_worker, per_slot, &job);
    if (queue->listener.lead > 0 && queue->total >= LEAST_OVERLAPPED) {
        int64_t slots = (settings->max_memory - job.workers * per_worker) / VTKP_MAX(per_slot, 1);
        slots = VTKP_MIN(slots, VTKP_MIN(job.tasks, (int64_t)MOST_SLOTS));
        slots = VTKP_MIN(slots, VTKP_MIN(queue->listener.lead, slots) * most_blocks);
        job.slots = (int)VTKP_MAX(slots, job.slots);
        job.has_extra_worker = job.slots > 1;
    }
    return job;
}

static int run_queue(vtkp_context *context, const struct vtkp_contents *contents, bool only_keeps,
                     const uint8_t *xml, const struct vtkp_listener *listener,
                     struct vtkp_sink *sink)
{
    const struct vtkp_allocator *allocator = &context->allocator;
    struct queue queue = {
        .context = context,
        .call = vtkp_call_of(context),
        .contents = contents,
        .settings = &contents->settings,
        .only_keeps = only_keeps,
        .listener = listener ? *listener : (struct vtkp_listener){ .state = NULL },
        .frame = { &contents->settings, sink, .header.allocator = allocator,
                   .header_text.allocator = allocator },
        .xml = xml,
        .start = vtkp_sink_position(sink),
    };
    queue.call.threads = contents->settings.threads;
    struct vtkp_job job = plan_job(&queue);
    queue.slots = job.slots;
    int status = vtkp_run_in_workspace(&queue.call, &job);
    vtkp_buffer_free(&queue.frame.header);
    vtkp_buffer_free(&queue.frame.header_text);
    return status;
}

int vtkp_write_entries(vtkp_context *context, const struct vtkp_contents *contents,
                       const uint8_t *xml, struct vtkp_sink *sink)
{
    return run_queue(context, contents, false, xml, NULL, sink);
}

int vtkp_stream_entries(vtkp_context *context, const struct vtkp_contents *contents,
                        const struct vtkp_listener *listener, struct vtkp_sink *sink)
{
    return run_queue(context, contents, false, NULL, listener, sink);
}

static int discard(void *user, const void *bytes, int64_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return 0;
}

static int discard_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    (void)position;
    return discard(user, bytes, size);
}

int vtkp_encode_kept(vtkp_context *context, const struct vtkp_contents *contents)
{
    struct vtkp_sink sink =
        vtkp_open_sink(context, (struct vtkp_target){ discard, discard_at, NULL }, 0);
    VTKP_TRY(vtkp_close_sink(&sink, run_queue(context, contents, true, NULL, NULL, &sink)));
    for (int64_t i = 0; i < contents->count; i++)
        contents->entries[i].is_reused = contents->entries[i].kept != NULL;
    return VTKP_OK;
}
