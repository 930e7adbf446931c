#include "read/queue.h"

#include "parallel/tasks.h"
#include "read/transfer.h"

enum {
    /* A task takes whole blocks up to about this size, so that tiny blocks cost one read between
     * them, and what is converted is still in L2. */
    TASK_BYTES = 256 << 10,
    /* Plain data has no blocks. Passing over less than this saves no more than a read costs. */
    PLAIN_BLOCK = 8 << 10,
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
};

static struct vtkp_transfer *transfer_at(const struct vtkp_queue *queue, int64_t index)
{
    return (struct vtkp_transfer *)(void *)queue->transfers.bytes + index;
}

static int64_t count_transfers(const struct vtkp_queue *queue)
{
    return (int64_t)(queue->transfers.size / sizeof(struct vtkp_transfer));
}

static const struct vtkp_read_task *task_at(const struct vtkp_queue *queue, int64_t index)
{
    return (const struct vtkp_read_task *)(void *)queue->tasks.bytes + index;
}

static int blame(const struct vtkp_call *call, const struct vtkp_transfer *transfer, int status)
{
    return transfer->label ? vtkp_blame(call->error, status, "%s", transfer->label) : status;
}

static void plan_placing(const struct vtkp_queue *queue, struct vtkp_transfer *transfer)
{
    transfer->transposed = vtkp_transposed_placement(&transfer->given, &queue->destination,
                                                     vtkp_unit_type(transfer->stored.type));
}

static int run_task(void *state, const struct vtkp_call *call, int64_t index)
{
    const struct vtkp_queue *queue = state;
    const struct vtkp_read_task *task = task_at(queue, index);
    struct vtkp_transfer *transfer = transfer_at(queue, task->transfer);
    const struct vtkp_route route = { queue->only_expands ? NULL : &queue->destination,
                                      &queue->ring, transfer,
                                      queue->may_overlap && task->transfer > 0 ? transfer - 1
                                                                               : NULL };
    int status = VTKP_OK;
    if (!transfer->is_open) {
        status = queue->open(queue->state, call, transfer->piece, &transfer->stored);
        plan_placing(queue, transfer);
    }
    status = vtkp_run_read_task(call, &route, task, status);
    if (!transfer->is_open)
        vtkp_close_stored(call, &transfer->stored);
    return blame(call, transfer, status);
}

static int report_progress(void *state, int64_t index)
{
    struct vtkp_queue *queue = state;
    const struct vtkp_interval values = task_at(queue, index)->values;
    if (task_at(queue, index)->step == VTKP_PLACE_BAND)
        return VTKP_OK;
    int64_t total = vtkp_view_values(&queue->destination.view),
            size = vtkp_type_size(queue->destination.view.array.type);
    /* Pieces that overlap can add up to more than the whole. */
    queue->values_done = VTKP_MIN(queue->values_done + values.end - values.begin, total);
    return vtkp_report_progress(queue->call, queue->values_done * size, total * size);
}

/* Lists the tasks that place bands, until only `most` are left waiting for theirs. */
static void place_bands(struct vtkp_queue *queue, int64_t most)
{
    const struct vtkp_read_task *bands = (const void *)queue->bands.bytes;
    const int64_t count = (int64_t)(queue->bands.size / sizeof *bands);
    for (; queue->unplaced_bands > most; queue->unplaced_bands--) {
        struct vtkp_read_task task = bands[count - queue->unplaced_bands];
        for (; task.part < task.parts; task.part++)
            vtkp_append(&queue->tasks, &task, sizeof task);
    }
}

/* Runs the listed tasks if `status` is VTKP_OK, and empties the queue. */
static int run_queue(struct vtkp_queue *queue, int status)
{
    place_bands(queue, 0);
    if (status == VTKP_OK)
        status = vtkp_buffer_status(&queue->tasks, queue->call->error);
    const struct vtkp_tasks tasks = { (int64_t)(queue->tasks.size / sizeof(struct vtkp_read_task)),
                                      queue->most_workers, queue, run_task, report_progress };
    if (status == VTKP_OK && tasks.count > 0)
        status = vtkp_run_tasks(queue->call, &tasks);
    for (int64_t i = 0; i < count_transfers(queue); i++)
        vtkp_close_stored(queue->call, &transfer_at(queue, i)->stored);
    queue->transfers.size = queue->tasks.size = queue->bands.size = 0;
    queue->open_arrays = queue->held_bytes = 0;
    return status;
}

static bool is_long_and_plain(const struct vtkp_stored *stored, int64_t size)
{
    return size >= LEAST_DIRECT && !stored->codec && !stored->is_base64 &&
           stored->load == vtkp_load_range;
}

int64_t vtkp_least_load(const struct vtkp_stored *stored)
{
    const int64_t unit = vtkp_type_size(vtkp_unit_type(stored->type));
    /* A block may split a value, but a task may not. */
    return stored->block_size == 0 ? PLAIN_BLOCK
                                   : stored->block_size * (stored->block_size % unit ? unit : 1);
}

/* Both count values. A task takes up to `step`, in blocks that follow each other and are needed. */
struct cut {
    int64_t block, step;
};

/* A codec may be faster with several blocks at once, but not if threads then go without. */
static int64_t blocks_per_task(const struct vtkp_queue *queue, const struct vtkp_stored *stored,
                               int64_t block_size, int64_t span)
{
    const struct vtkp_call *call = queue->call;
    const struct vtkp_view *view = &queue->destination.view;
    const int64_t threads = vtkp_team_size(call->threads),
                  together = vtkp_blocks_side_by_side(stored->codec);
    int64_t work = VTKP_MAX(span, vtkp_view_values(view) * vtkp_type_size(view->array.type));
    int64_t most =
        VTKP_MIN(vtkp_divide_up(vtkp_divide_up(work, block_size), threads),
                 vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) / (2 * threads) / block_size);
    int64_t usual = TASK_BYTES / block_size;
    return usual >= together ? usual / together * together
                             : VTKP_MAX(VTKP_MIN(together, most), VTKP_MAX(usual, 1));
}

/* Compressed data is read ahead while it is expanded, but plain data comes fastest straight from
 * the disk. Neither is done for a box that leaves out most of what lies between its ends. */
static struct cut plan_reading(const struct vtkp_queue *queue, struct vtkp_transfer *transfer,
                               struct vtkp_interval values)
{
    const struct vtkp_call *call = queue->call;
    struct vtkp_stored *stored = &transfer->stored;
    int64_t unit = vtkp_type_size(vtkp_unit_type(stored->type));
    int64_t begin = values.begin * unit, size = values.end * unit - begin;
    bool is_dense =
        2 * vtkp_tuples_in_box(&transfer->box) * queue->destination.view.array.components >
        values.end - values.begin;
    if (is_dense && is_long_and_plain(stored, size) && !call->is_concurrent &&
        vtkp_start_direct(&stored->direct, &stored->input, stored->start + stored->skip + begin,
                          size, MOST_DIRECT_WORKERS))
        return (struct cut){ VTKP_DIRECT_READ / unit, VTKP_DIRECT_READ / unit };
    bool is_long = is_dense && VTKP_MIN(size, stored->length) >= LEAST_READ_AHEAD;
    stored->read_ahead_end = is_long && stored->load == vtkp_load_range ? begin + size : 0;
    vtkp_read_range_ahead(stored, (struct vtkp_interval){ begin, begin + VTKP_READ_AHEAD });
    const int64_t block_size = vtkp_least_load(stored);
    return (struct cut){ block_size / unit,
                         blocks_per_task(queue, stored, block_size, size) * block_size / unit };
}

/* Returns the number of tasks. */
static int64_t add_tasks(struct vtkp_queue *queue, const struct vtkp_placement *box,
                         struct vtkp_read_task task, struct cut cut)
{
    const struct vtkp_interval values = task.values;
    const int64_t width = queue->destination.view.array.components;
    int64_t count = 0;
    for (int64_t at = vtkp_next_in_box(box, width, values.begin); at < values.end; count++) {
        const int64_t start = at / cut.block * cut.block;
        const int64_t limit = VTKP_MIN(start + cut.step, values.end);
        int64_t end = start + cut.block;
        while (end < limit && vtkp_next_in_box(box, width, end) < end + cut.block)
            end += cut.block;
        end = VTKP_MIN(end, limit);
        task.values = (struct vtkp_interval){ at, vtkp_end_in_box(box, width, end) };
        vtkp_append(&queue->tasks, &task, sizeof task);
        at = vtkp_next_in_box(box, width, end);
    }
    return count;
}

/* Sets how many tasks make a band, which is 1 if each can place its own values well. The ring is
 * sized for the whole destination, so that it serves all pieces. */
static int plan_bands(struct vtkp_queue *queue, const struct vtkp_transfer *transfer,
                      int64_t values, int64_t step, int64_t *tasks)
{
    const struct vtkp_view *view = &queue->destination.view;
    const int64_t size = vtkp_type_size(view->array.type), whole = vtkp_view_values(view) * size;
    *tasks = VTKP_MAX(vtkp_divide_up(VTKP_MIN(transfer->transposed.band_values, values), step), 1);
    if (*tasks > 1 && queue->ring.count == 0) {
        int64_t wanted = vtkp_tuples_to_transpose(&view->array) * view->array.components;
        int64_t band_size = vtkp_band_size(
            queue->call, (VTKP_MAX(vtkp_divide_up(wanted, step), *tasks)) * step * size,
            whole + step * size);
        if (band_size >= 2 * step * size)
            VTKP_TRY(vtkp_open_ring(queue->call, band_size, step * size, whole / band_size + 2,
                                    &queue->ring));
    }
    *tasks = VTKP_MAX(VTKP_MIN(*tasks, queue->ring.band_size / size / step), 1);
    return VTKP_OK;
}

/* A band is placed only after later ones have begun to expand, as far as the ring has buffers for
 * them. So threads seldom wait for its last block. */
static void add_bands(struct vtkp_queue *queue, struct vtkp_transfer *transfer,
                      struct vtkp_interval values, struct cut cut, int64_t tasks)
{
    const vtkp_array *array = &queue->destination.view.array;
    const int64_t size = vtkp_type_size(array->type);
    for (int64_t at = values.begin; at < values.end;) {
        const struct vtkp_interval band = {
            at, VTKP_MIN(at / cut.block * cut.block + tasks * cut.step, values.end)
        };
        at = vtkp_next_in_box(&transfer->box, array->components, band.end);
        struct vtkp_read_task task = { VTKP_FILL_BAND, count_transfers(queue), band,
                                       queue->band_count++, .first_of_band = band.begin };
        task.fills = add_tasks(queue, &transfer->box, task, cut);
        task.step = VTKP_PLACE_BAND;
        task.parts = vtkp_band_parts(&queue->ring, (band.end - band.begin) * size);
        transfer->unplaced_tasks += task.parts;
        vtkp_append(&queue->bands, &task, sizeof task);
        queue->unplaced_bands += !queue->bands.has_failed;
        place_bands(queue, queue->ring.count - 1);
    }
}

static int list_tasks(struct vtkp_queue *queue, struct vtkp_transfer *transfer,
                      struct vtkp_interval values, struct cut cut)
{
    int64_t tasks = 1;
    if (transfer->is_open) {
        plan_placing(queue, transfer);
        VTKP_TRY(plan_bands(queue, transfer, values.end - values.begin, cut.step, &tasks));
    }
    if (tasks > 1) {
        add_bands(queue, transfer, values, cut, tasks);
    } else {
        place_bands(queue, 0);
        transfer->unplaced_tasks =
            add_tasks(queue, &transfer->box,
                      (struct vtkp_read_task){ VTKP_EXPAND_AND_PLACE, count_transfers(queue),
                                               .values = values },
                      cut);
    }
    VTKP_TRY(vtkp_buffer_status(&queue->bands, queue->call->error));
    return vtkp_buffer_status(&queue->tasks, queue->call->error);
}

/* Takes over the transfer's array, and cuts the values into tasks at the bounds of its blocks. */
static int add_transfer(struct vtkp_queue *queue, struct vtkp_transfer *transfer,
                        struct vtkp_interval values)
{
    const struct vtkp_call *call = queue->call;
    const struct cut cut = transfer->is_open ? plan_reading(queue, transfer, values)
                                             : (struct cut){ values.end, values.end };
    int64_t index = count_transfers(queue);
    queue->transfers.allocator = queue->tasks.allocator = queue->bands.allocator = call->allocator;
    int status = list_tasks(queue, transfer, values, cut);
    /* A worker holds a task's blocks both as they are stored and expanded. */
    int64_t memory =
        vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) - queue->ring.count * queue->ring.band_size;
    int64_t workers =
        memory / (2 * cut.step * vtkp_type_size(vtkp_unit_type(transfer->stored.type)));
    if (!transfer->is_open || transfer->stored.direct.mapping)
        workers = VTKP_MIN(workers, transfer->is_open ? MOST_DIRECT_WORKERS : VTKP_MOST_OPENERS);
    queue->most_workers = index == 0 ? workers : VTKP_MIN(queue->most_workers, workers);
    queue->open_arrays += transfer->is_open;
    queue->held_bytes += (int64_t)transfer->stored.held.size;
    vtkp_append(&queue->transfers, transfer, sizeof *transfer);
    if (queue->transfers.has_failed)
        vtkp_close_stored(call, &transfer->stored);
    VTKP_TRY(status);
    VTKP_TRY(vtkp_buffer_status(&queue->transfers, call->error));
    bool is_full = index + 1 == MOST_TRANSFERS || queue->open_arrays == MOST_OPEN_ARRAYS ||
                   queue->held_bytes >= MOST_HELD_BYTES || transfer->stored.direct.mapping;
    return is_full ? run_queue(queue, VTKP_OK) : VTKP_OK;
}

int vtkp_queue_box(struct vtkp_queue *queue, struct vtkp_placement box, void *piece,
                   const char *label)
{
    const struct vtkp_view *view = &queue->destination.view;
    int64_t all_values = box.dims[0] * box.dims[1] * box.dims[2] * view->array.components;
    const struct vtkp_placement given = box;
    const struct vtkp_interval values = vtkp_narrow(&box, &queue->destination);
    if (values.begin == values.end)
        return VTKP_OK;
    struct vtkp_transfer transfer = { box, given, piece, label,
                                      .is_open = queue->opens_in_order ||
                                                 all_values > TASK_BYTES / vtkp_type_size(
                                                                               view->array.type) };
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
    vtkp_buffer_free(&queue->bands);
    vtkp_close_ring(queue->call, &queue->ring);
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
    struct vtkp_transfer transfer = {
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
