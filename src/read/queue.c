#include "read/queue.h"

#include "parallel/tasks.h"
#include "read/cut.h"
#include "read/tiles.h"
#include "read/transfer.h"

enum {
    /* The queue runs when it reaches one of these, which bound its memory and its open files. Each
     * run ends with idle threads, so they are large enough to make that rare. */
    MOST_TRANSFERS = 512,
    MOST_OPEN_ARRAYS = 8,
    MOST_HELD_BYTES = 4 << 20,
    /* One page table maps this much, so threads that take such parts do not wait for its lock. */
    PREFAULTED_PART = 2 << 20,
};

static struct vtkp_read_transfer *transfer_at(const struct vtkp_queue *queue, int64_t index)
{
    return (struct vtkp_read_transfer *)(void *)queue->transfers.bytes + index;
}

static int64_t count_transfers(const struct vtkp_queue *queue)
{
    return (int64_t)(queue->transfers.size / sizeof(struct vtkp_read_transfer));
}

static const struct vtkp_read_task *task_at(const struct vtkp_queue *queue, int64_t index)
{
    return (const struct vtkp_read_task *)(void *)queue->tasks.bytes + index;
}

static int blame(const struct vtkp_call *call, const struct vtkp_read_transfer *transfer,
                 int status)
{
    return transfer->label ? vtkp_blame(call->error, status, "%s", transfer->label) : status;
}

static void plan_placing(const struct vtkp_queue *queue, struct vtkp_read_transfer *transfer)
{
    transfer->transposed = vtkp_transposed_placement(&transfer->given, &queue->destination,
                                                     vtkp_unit_type(transfer->stored.type));
}

static int run_task(void *state, const struct vtkp_call *call, int64_t index)
{
    const struct vtkp_queue *queue = state;
    const struct vtkp_read_task *task = task_at(queue, index);
    struct vtkp_read_transfer *transfer = transfer_at(queue, task->transfer);
    const struct vtkp_route route = { queue->only_expands ? NULL : &queue->destination,
                                      &queue->ring, transfer,
                                      queue->may_overlap && task->transfer > 0 ? transfer - 1
                                                                               : NULL };
    int status = VTKP_OK;
    if (transfer->is_tile)
        transfer->stored.input =
            vtkp_memory_input(queue->tile_bytes.bytes, (int64_t)queue->tile_bytes.size);
    else if (!transfer->is_open)
        status = queue->open(queue->state, call, transfer->piece, &transfer->stored);
    if (!transfer->is_open)
        plan_placing(queue, transfer);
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

/* Adds the tasks that place the oldest bands, until at most `most` bands still lack such tasks. */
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
    queue->transfers.size = queue->tasks.size = queue->bands.size = queue->tile_bytes.size = 0;
    queue->open_arrays = queue->held_bytes = 0;
    return status;
}

/* Returns the number of tasks. */
static int64_t add_tasks(struct vtkp_queue *queue, const struct vtkp_placement *box,
                         struct vtkp_read_task task, struct vtkp_cut cut)
{
    int64_t count = 0;
    for (struct vtkp_interval left = task.values; left.begin < left.end; count++) {
        task.values = vtkp_take_task(cut, box, queue->destination.view.array.components, &left);
        vtkp_append(&queue->tasks, &task, sizeof task);
    }
    return count;
}

/* A band is a run of values that several tasks expand into a buffer of the ring, so that it can be
 * transposed as a whole. This sets how many tasks fill a band, or 1 if each task can place its own
 * values well. The ring is sized for the whole destination, so that it serves all pieces. */
static int plan_bands(struct vtkp_queue *queue, const struct vtkp_read_transfer *transfer,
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
static void add_bands(struct vtkp_queue *queue, struct vtkp_read_transfer *transfer,
                      struct vtkp_interval values, struct vtkp_cut cut, int64_t tasks)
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

static int list_tasks(struct vtkp_queue *queue, struct vtkp_read_transfer *transfer,
                      struct vtkp_interval values, struct vtkp_cut cut)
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
static int add_transfer(struct vtkp_queue *queue, struct vtkp_read_transfer *transfer,
                        struct vtkp_interval values)
{
    const struct vtkp_call *call = queue->call;
    const struct vtkp_cut cut = transfer->is_open
                                    ? vtkp_plan_reading(call, &transfer->stored, &transfer->box,
                                                        values, &queue->destination.view)
                                    : (struct vtkp_cut){ values.end, values.end };
    int64_t index = count_transfers(queue);
    queue->transfers.allocator = queue->tasks.allocator = queue->bands.allocator = call->allocator;
    int status = list_tasks(queue, transfer, values, cut);
    /* A worker holds a task's blocks both as they are stored and expanded. */
    int64_t memory =
        vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) - queue->ring.count * queue->ring.band_size;
    int64_t workers =
        memory / (2 * cut.step * vtkp_type_size(vtkp_unit_type(transfer->stored.type)));
    if ((!transfer->is_open && !transfer->is_tile) || transfer->stored.direct.mapping)
        workers =
            VTKP_MIN(workers, transfer->is_open ? VTKP_MOST_DIRECT_WORKERS : VTKP_MOST_OPENERS);
    queue->most_workers = index == 0 ? workers : VTKP_MIN(queue->most_workers, workers);
    queue->open_arrays += transfer->is_open;
    queue->held_bytes += (int64_t)transfer->stored.held.size;
    vtkp_append(&queue->transfers, transfer, sizeof *transfer);
    if (queue->transfers.has_failed)
        vtkp_close_stored(call, &transfer->stored);
    VTKP_TRY(status);
    VTKP_TRY(vtkp_buffer_status(&queue->transfers, call->error));
    /* Tiles are of one size, so the threads finish together if each gets the same number of
     * them. */
    const int64_t fetched = (int64_t)queue->tile_bytes.size;
    bool has_enough_tiles =
        fetched >= MOST_HELD_BYTES &&
        (fetched >= memory / 2 || (index + 1) % vtkp_team_size(call->threads) == 0);
    bool is_full = has_enough_tiles || index + 1 == MOST_TRANSFERS ||
                   queue->open_arrays == MOST_OPEN_ARRAYS || queue->held_bytes >= MOST_HELD_BYTES ||
                   transfer->stored.direct.mapping;
    return is_full ? run_queue(queue, VTKP_OK) : VTKP_OK;
}

/* ---- Tiled arrays ---- */

/* A box of a tiled array, while its back end lists the tiles. */
struct tiled_box {
    struct vtkp_tile_sink sink;
    struct vtkp_queue *queue;
    const struct vtkp_tiling *tiling;
    const struct vtkp_read_transfer *transfer;
    int64_t per_tuple; /* A tuple takes this many steps along x in the box. */
    bool has_run_failed;
};

static int prefault_part(void *state, const struct vtkp_call *call VTKP_UNUSED, int64_t part)
{
    const struct vtkp_view *view = state;
    const int64_t begin = part * PREFAULTED_PART,
                  left = vtkp_view_values(view) * vtkp_type_size(view->array.type) - begin;
    vtkp_prefault((uint8_t *)view->array.data + begin, (size_t)VTKP_MIN(left, PREFAULTED_PART));
    return VTKP_OK;
}

/* A tile that is not contiguous in the destination would fault in its fresh pages one by one, and
 * two threads often the same page. So all pages are faulted in first. */
static int prefault_for(struct vtkp_queue *queue, const struct vtkp_read_transfer *tile)
{
    struct vtkp_view *view = &queue->destination.view;
    if (queue->is_prefaulted || queue->only_expands || !view->is_packed ||
        vtkp_target_of(&tile->box, &queue->destination, tile->stored.type,
                       tile->box.low[0] * view->array.components))
        return VTKP_OK;
    queue->is_prefaulted = true;
    const int64_t parts =
        vtkp_divide_up(vtkp_view_values(view) * vtkp_type_size(view->array.type), PREFAULTED_PART);
    return vtkp_run_tasks(queue->call,
                          &(struct vtkp_tasks){ parts, parts, view, prefault_part, NULL });
}

static int add_tile(struct vtkp_tile_sink *sink, const struct vtkp_grid_box *tile, int type,
                    size_t start)
{
    struct tiled_box *tiled = (struct tiled_box *)sink;
    struct vtkp_placement box = tiled->transfer->given;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t scale = axis == 0 ? tiled->per_tuple : 1, corner = tile->low[axis] * scale;
        box.dims[axis] = tile->high[axis] * scale - corner;
        box.low[axis] = VTKP_MAX(box.low[axis] - corner, 0);
        box.high[axis] = VTKP_MIN(box.high[axis] - corner, box.dims[axis]);
        box.origin[axis] += corner;
    }
    struct vtkp_read_transfer transfer = { box, box, .label = tiled->transfer->label,
                                           .is_tile = true,
                                           .stored = { type, .start = (int64_t)start,
                                                       .load = tiled->tiling->load,
                                                       .is_borrowed = true } };
    const struct vtkp_interval values = vtkp_narrow(&transfer.box, &tiled->queue->destination);
    if (values.begin == values.end) {
        sink->bytes->size = start;
        return VTKP_OK;
    }
    VTKP_TRY(prefault_for(tiled->queue, &transfer));
    int status = add_transfer(tiled->queue, &transfer, values);
    tiled->has_run_failed = status != VTKP_OK;
    return status;
}

static int add_tiles(struct vtkp_queue *queue, const struct vtkp_read_transfer *transfer)
{
    const struct vtkp_tiling *tiling = vtkp_tiling_of(&transfer->stored);
    struct tiled_box tiled = { { &queue->tile_bytes, add_tile },
                               queue,
                               tiling,
                               transfer,
                               tiling->components / queue->destination.view.array.components,
                               false };
    struct vtkp_grid_box wanted = vtkp_box_for_range(&transfer->given, &queue->destination);
    wanted.low[0] /= tiled.per_tuple;
    wanted.high[0] = vtkp_divide_up(wanted.high[0], tiled.per_tuple);
    queue->may_overlap |= tiling->may_overlap && !queue->only_expands;
    queue->tile_bytes.allocator = queue->call->allocator;
    /* Growing in steps would copy what has been fetched, again and again. */
    if (!queue->tile_bytes.bytes)
        vtkp_buffer_reserve(&queue->tile_bytes, (size_t)VTKP_MIN(transfer->stored.length,
                                                                 (int64_t)2 * MOST_HELD_BYTES));
    int status = tiling->list(queue->call, tiling, &wanted, &tiled.sink);
    return tiled.has_run_failed ? status : blame(queue->call, transfer, status);
}

/* ---- Filling and finishing the queue ---- */

int vtkp_queue_box(struct vtkp_queue *queue, struct vtkp_placement box, void *piece,
                   const char *label)
{
    const struct vtkp_view *view = &queue->destination.view;
    int64_t all_values = box.dims[0] * box.dims[1] * box.dims[2] * view->array.components;
    const struct vtkp_placement given = box;
    const struct vtkp_interval values = vtkp_narrow(&box, &queue->destination);
    if (values.begin == values.end)
        return VTKP_OK;
    struct vtkp_read_transfer transfer = {
        box, given, piece, label,
        .is_open =
            queue->opens_in_order || all_values > VTKP_TASK_BYTES / vtkp_type_size(view->array.type)
    };
    int status = VTKP_OK;
    if (transfer.is_open)
        status = blame(queue->call, &transfer,
                       queue->open(queue->state, queue->call, piece, &transfer.stored));
    /* Reading past the cache changes the descriptor, which other pieces may share. */
    if (status == VTKP_OK && vtkp_is_long_and_plain(&transfer.stored, transfer.stored.size))
        status = run_queue(queue, VTKP_OK);
    if (status == VTKP_OK && !vtkp_tiling_of(&transfer.stored))
        return add_transfer(queue, &transfer, values);
    if (status == VTKP_OK)
        status = add_tiles(queue, &transfer);
    vtkp_close_stored(queue->call, &transfer.stored);
    return status;
}

int vtkp_finish_queue(struct vtkp_queue *queue, int status)
{
    status = run_queue(queue, status);
    vtkp_buffer_free(&queue->transfers);
    vtkp_buffer_free(&queue->tasks);
    vtkp_buffer_free(&queue->bands);
    vtkp_buffer_free(&queue->tile_bytes);
    vtkp_close_ring(queue->call, &queue->ring);
    return status;
}

/* ---- Reading from one open array ---- */

static int read_values(const struct vtkp_call *call, const struct vtkp_stored *stored,
                       int64_t first, vtkp_array packed, bool is_in_callers_cache)
{
    const int64_t count = packed.extent[0];
    if (count <= 0)
        return VTKP_OK;
    struct vtkp_call silent = *call;
    silent.progress.callback = NULL;
    int64_t end = first + count;
    struct vtkp_queue queue = {
        &silent, .destination = { { packed, count, true, NULL }, first, is_in_callers_cache }
    };
    struct vtkp_read_transfer transfer = {
        { { end, 1, 1 }, { first, 0, 0 }, { end, 1, 1 }, .whole = { end, 1, 1 } },
        .is_open = true,
        .stored = *stored
    };
    transfer.stored.is_borrowed = true;
    const struct vtkp_tiling *tiling = vtkp_tiling_of(stored);
    for (int axis = 0; tiling && axis < 3; axis++)
        transfer.given.dims[axis] = transfer.given.high[axis] = transfer.given.whole[axis] =
            tiling->dims[axis] * (axis == 0 ? tiling->components : 1);
    return vtkp_finish_queue(
        &queue, tiling ? add_tiles(&queue, &transfer)
                       : add_transfer(&queue, &transfer, (struct vtkp_interval){ first, end }));
}

int vtkp_read_values(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t first,
                     int64_t count, int type, void *memory)
{
    return read_values(call, stored, first, vtkp_packed(type, memory, count, 1), false);
}

int vtkp_refill_values(const struct vtkp_call *call, const struct vtkp_stored *stored,
                       int64_t first, int64_t count, void *memory)
{
    return read_values(call, stored, first, vtkp_packed(stored->type, memory, count, 1), true);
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
