#include "read/queue.h"

#include <stdatomic.h>

#include "base/number.h"
#include "base/process.h"
#include "parallel/tasks.h"

enum {
    /* A task takes whole blocks up to about this size, so that tiny blocks cost one read between
     * them, and what is converted is still in L2. */
    TASK_BYTES = 256 << 10,
    /* The queue runs when it reaches one of these, which bound its memory and its open files. Each
     * run ends with idle threads, so they are large enough to make that rare. */
    MOST_TRANSFERS = 512,
    MOST_OPEN_ARRAYS = 8,
    MOST_HELD_BYTES = 4 << 20,
    /* More threads than this get no more from a disk, and each takes a buffer. */
    MOST_DIRECT_WORKERS = 8,
    /* Smaller ranges are read through the cache, where the next reader finds them. */
    LEAST_DIRECT = 32 << 20,
    /* Below this length, the system's own read-ahead does as well as ours. */
    LEAST_READ_AHEAD = 4 << 20,
    READ_AHEAD = 32 << 20,
};

/* One box on its way to the destination. */
struct transfer {
    struct vtkp_placement box;
    void *piece;
    const char *label;
    bool is_open; /* Otherwise it is one small task, which opens and closes the array itself. */
    struct vtkp_stored stored;
    _Atomic int64_t unfinished_tasks;
};

struct task {
    int64_t transfer;
    struct vtkp_interval values;
};

static struct transfer *transfer_at(const struct vtkp_queue *queue, int64_t index)
{
    return (struct transfer *)(void *)queue->transfers.bytes + index;
}

static const struct task *task_at(const struct vtkp_queue *queue, int64_t index)
{
    return (const struct task *)(void *)queue->tasks.bytes + index;
}

/* Boxes that may overlap expand at the same time, but are placed one after another. */
static bool may_place(const struct vtkp_queue *queue, const struct task *task)
{
    return !queue->may_overlap || task->transfer == 0 ||
           transfer_at(queue, task->transfer - 1)->unfinished_tasks == 0;
}

/* This cannot wait for ever, since tasks start in order and wait only for earlier ones. */
static void await_turn(const struct vtkp_queue *queue, const struct task *task)
{
    for (unsigned idle = 0; !may_place(queue, task);)
        vtkp_back_off(&idle);
}

static int move_values(const struct vtkp_call *call, const struct vtkp_queue *queue,
                       const struct task *task, const struct transfer *transfer)
{
    const struct vtkp_stored *stored = &transfer->stored;
    int64_t first = task->values.begin;
    struct vtkp_values values = { NULL, vtkp_unit_type(stored->type), task->values.end - first, 0 };
    int64_t unit = vtkp_type_size(values.type);
    const struct vtkp_interval range = { first * unit, task->values.end * unit };
    uint8_t *target = queue->only_expands
                          ? NULL
                          : vtkp_target_of(&transfer->box, &queue->destination, values.type, first);
    vtkp_read_range_ahead(
        stored, (struct vtkp_interval){ range.begin + READ_AHEAD, range.end + READ_AHEAD });
    VTKP_TRY(
        stored->load(call, stored, range, may_place(queue, task) ? target : NULL, &values.bytes));
    if (queue->only_expands)
        return VTKP_OK;
    await_turn(queue, task);
    if (target && values.bytes != target)
        memcpy(target, values.bytes, (size_t)(values.count * unit));
    if (target)
        return VTKP_OK;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    bool fits = vtkp_place(&transfer->box, &queue->destination, first, values);
    vtkp_leave_default_arithmetic(&host);
    return fits ? VTKP_OK
                : VTKP_DAMAGED(call, "a value does not fit the integer type that it is read as");
}

static int blame(const struct vtkp_call *call, const struct transfer *transfer, int status)
{
    return transfer->label ? vtkp_blame(call->error, status, "%s", transfer->label) : status;
}

static int run_task(void *state, const struct vtkp_call *call, int64_t index)
{
    const struct vtkp_queue *queue = state;
    const struct task *task = task_at(queue, index);
    struct transfer *transfer = transfer_at(queue, task->transfer);
    int status = transfer->is_open
                     ? VTKP_OK
                     : queue->open(queue->state, call, transfer->piece, &transfer->stored);
    if (status == VTKP_OK)
        status = move_values(call, queue, task, transfer);
    await_turn(queue, task);
    transfer->unfinished_tasks--;
    if (!transfer->is_open)
        vtkp_close_stored(call, &transfer->stored);
    return blame(call, transfer, status);
}

static int report_progress(void *state, int64_t index)
{
    struct vtkp_queue *queue = state;
    const struct vtkp_interval values = task_at(queue, index)->values;
    int64_t total = vtkp_view_values(&queue->destination.view),
            size = vtkp_type_size(queue->destination.view.array.type);
    /* Pieces that overlap can add up to more than the whole. */
    queue->values_done = VTKP_MIN(queue->values_done + values.end - values.begin, total);
    return vtkp_report_progress(queue->call, queue->values_done * size, total * size);
}

/* Runs the listed tasks if `status` is VTKP_OK, and empties the queue. */
static int run_queue(struct vtkp_queue *queue, int status)
{
    const struct vtkp_tasks tasks = { (int64_t)(queue->tasks.size / sizeof(struct task)),
                                      queue->most_workers, queue, run_task, report_progress };
    if (status == VTKP_OK && tasks.count > 0)
        status = vtkp_run_tasks(queue->call, &tasks);
    for (int64_t i = 0; i < (int64_t)(queue->transfers.size / sizeof(struct transfer)); i++)
        vtkp_close_stored(queue->call, &transfer_at(queue, i)->stored);
    queue->transfers.size = queue->tasks.size = 0;
    queue->open_arrays = queue->held_bytes = 0;
    return status;
}

static bool is_long_and_plain(const struct vtkp_stored *stored, int64_t size)
{
    return size >= LEAST_DIRECT && !stored->codec && !stored->is_base64 &&
           stored->load == vtkp_load_range;
}

/* Returns the number of values for one task. Compressed data is read ahead while it is expanded,
 * but plain data comes fastest straight from the disk. */
static int64_t plan_reading(const struct vtkp_call *call, struct vtkp_stored *stored,
                            struct vtkp_interval values)
{
    int64_t unit = vtkp_type_size(vtkp_unit_type(stored->type));
    int64_t begin = values.begin * unit, size = values.end * unit - begin;
    if (is_long_and_plain(stored, size) && !call->is_concurrent &&
        vtkp_start_direct(&stored->direct, &stored->input, stored->start + stored->skip + begin,
                          size, MOST_DIRECT_WORKERS))
        return VTKP_DIRECT_READ / unit;
    bool is_long = VTKP_MIN(size, stored->length) >= LEAST_READ_AHEAD;
    stored->read_ahead_end = is_long && stored->load == vtkp_load_range ? begin + size : 0;
    vtkp_read_range_ahead(stored, (struct vtkp_interval){ begin, begin + READ_AHEAD });
    /* A block may split a value, but a task may not. */
    int64_t least = VTKP_MAX(stored->block_size, 1) * (stored->block_size % unit ? unit : 1);
    return VTKP_MAX(TASK_BYTES / least, 1) * least / unit;
}

/* Takes over the transfer's array, and cuts the values into tasks at the bounds of its blocks. */
static int add_transfer(struct vtkp_queue *queue, struct transfer *transfer,
                        struct vtkp_interval values)
{
    const struct vtkp_call *call = queue->call;
    int64_t step = transfer->is_open ? plan_reading(call, &transfer->stored, values) : values.end;
    int64_t index = (int64_t)(queue->transfers.size / sizeof *transfer);
    queue->transfers.allocator = queue->tasks.allocator = call->allocator;
    for (int64_t at = values.begin / step * step; at < values.end; at += step) {
        const struct task task = {
            index, { VTKP_MAX(at, values.begin), VTKP_MIN(at + step, values.end) }
        };
        vtkp_append(&queue->tasks, &task, sizeof task);
        transfer->unfinished_tasks++;
    }
    /* A worker holds a task's blocks both as they are stored and expanded. */
    int64_t workers = vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) /
                      (2 * step * vtkp_type_size(vtkp_unit_type(transfer->stored.type)));
    if (!transfer->is_open || transfer->stored.direct.mapping)
        workers = VTKP_MIN(workers, transfer->is_open ? MOST_DIRECT_WORKERS : VTKP_MOST_OPENERS);
    queue->most_workers = index == 0 ? workers : VTKP_MIN(queue->most_workers, workers);
    queue->open_arrays += transfer->is_open;
    queue->held_bytes += (int64_t)transfer->stored.held.size;
    vtkp_append(&queue->transfers, transfer, sizeof *transfer);
    if (queue->transfers.has_failed)
        vtkp_close_stored(call, &transfer->stored);
    VTKP_TRY(vtkp_buffer_status(&queue->transfers, call->error));
    VTKP_TRY(vtkp_buffer_status(&queue->tasks, call->error));
    bool is_full = index + 1 == MOST_TRANSFERS || queue->open_arrays == MOST_OPEN_ARRAYS ||
                   queue->held_bytes >= MOST_HELD_BYTES || transfer->stored.direct.mapping;
    return is_full ? run_queue(queue, VTKP_OK) : VTKP_OK;
}

int vtkp_queue_box(struct vtkp_queue *queue, struct vtkp_placement box, void *piece,
                   const char *label)
{
    const struct vtkp_view *view = &queue->destination.view;
    int64_t all_values = box.dims[0] * box.dims[1] * box.dims[2] * view->array.components;
    const struct vtkp_interval values = vtkp_narrow(&box, &queue->destination);
    if (values.begin == values.end)
        return VTKP_OK;
    struct transfer transfer = { box, piece, label,
                                 .is_open =
                                     queue->opens_in_order ||
                                     all_values > TASK_BYTES / vtkp_type_size(view->array.type) };
    int status = VTKP_OK;
    if (transfer.is_open)
        status = blame(queue->call, &transfer,
                       queue->open(queue->state, queue->call, piece, &transfer.stored));
    /* Reading past the cache changes the descriptor, which other pieces may share. */
    if (status == VTKP_OK && is_long_and_plain(&transfer.stored, transfer.stored.size))
        status = run_queue(queue, VTKP_OK);
    if (status == VTKP_OK)
        return add_transfer(queue, &transfer, values);
    vtkp_close_stored(queue->call, &transfer.stored);
    return status;
}

int vtkp_finish_queue(struct vtkp_queue *queue, int status)
{
    status = run_queue(queue, status);
    vtkp_buffer_free(&queue->transfers);
    vtkp_buffer_free(&queue->tasks);
    return status;
}

int vtkp_read_values(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t first,
                     int64_t count, int type, void *memory)
{
    if (count <= 0)
        return VTKP_OK;
    struct vtkp_call silent = *call;
    silent.progress.callback = NULL;
    int64_t end = first + count;
    struct vtkp_queue queue = {
        &silent,
        .destination = { { vtkp_packed(type, memory, count, 1), count, true, NULL }, first }
    };
    struct transfer transfer = {
        { { end, 1, 1 }, { first, 0, 0 }, { end, 1, 1 }, .whole = { end, 1, 1 } },
        .is_open = true,
        .stored = *stored
    };
    transfer.stored.is_borrowed = true;
    return vtkp_finish_queue(&queue,
                             add_transfer(&queue, &transfer, (struct vtkp_interval){ first, end }));
}

int vtkp_read_stored(const struct vtkp_call *call, const struct vtkp_stored *stored,
                     struct vtkp_buffer *values)
{
    int type = vtkp_unit_type(stored->type);
    int64_t count = stored->size / vtkp_type_size(type);
    if ((uint64_t)stored->size > SIZE_MAX || !vtkp_buffer_reuse(values, (size_t)stored->size))
        return VTKP_OUT_OF_MEMORY(call->error);
    values->size = (size_t)(count * vtkp_type_size(type));
    return vtkp_read_values(call, stored, 0, count, type, values->bytes);
}
