#include "read/transfer.h"

#include "base/process.h"

/* Boxes that may overlap expand at the same time, but are placed one after another. */
static bool may_place(const struct vtkp_route *route)
{
    return !route->earlier || route->earlier->unplaced_tasks == 0;
}

/* This cannot wait for ever, since tasks start in order and wait only for earlier ones. */
static void await_turn(const struct vtkp_route *route)
{
    for (unsigned idle = 0; !may_place(route);)
        vtkp_back_off(&idle);
}

static int load(const struct vtkp_call *call, const struct vtkp_stored *stored,
                struct vtkp_interval wanted, uint8_t *target, struct vtkp_values *values)
{
    *values =
        (struct vtkp_values){ NULL, vtkp_unit_type(stored->type), wanted.end - wanted.begin, 0 };
    const int64_t unit = vtkp_type_size(values->type);
    const struct vtkp_interval range = { wanted.begin * unit, wanted.end * unit };
    vtkp_read_range_ahead(stored, (struct vtkp_interval){ range.begin + VTKP_READ_AHEAD,
                                                          range.end + VTKP_READ_AHEAD });
    return stored->load(call, stored, range, target, &values->bytes);
}

static int refuse_misfit(const struct vtkp_call *call)
{
    return VTKP_DAMAGED(call, "a value does not fit the integer type that it is read as");
}

static bool converts(const struct vtkp_route *route)
{
    const struct vtkp_read_transfer *transfer = route->transfer;
    return vtkp_unit_type(transfer->stored.type) != route->destination->view.array.type ||
           transfer->box.shift != 0;
}

/* Leaves the values packed, in the destination's type. */
static int convert(const struct vtkp_call *call, const struct vtkp_route *route,
                   struct vtkp_values values, uint8_t *to)
{
    const struct vtkp_view packed =
        vtkp_packed_view(route->destination->view.array.type, to, values.count, 1);
    values.shift = route->transfer->box.shift;
    bool fits = vtkp_scatter(&packed, 0, values);
    return fits ? VTKP_OK : refuse_misfit(call);
}

static void transpose(const struct vtkp_route *route, const struct vtkp_read_task *task,
                      const uint8_t *bytes)
{
    const struct vtkp_transposed_placement *placement = &route->transfer->transposed;
    vtkp_transpose_into(&placement->transposition,
                        (struct vtkp_packed_range){ (uint8_t *)bytes,
                                                    task->values.begin + placement->first,
                                                    task->values.end - task->values.begin,
                                                    task->part, VTKP_MAX(task->parts, 1) });
}

static int convert_and_transpose(const struct vtkp_call *call, const struct vtkp_route *route,
                                 const struct vtkp_read_task *task, struct vtkp_values values)
{
    if (converts(route)) {
        size_t size = (size_t)(values.count * vtkp_type_size(route->destination->view.array.type));
        uint8_t *converted = vtkp_buffer_reuse(&call->workspace->workers->shuffled, size);
        VTKP_TRY(converted ? convert(call, route, values, converted)
                           : VTKP_OUT_OF_MEMORY(call->error));
        values.bytes = converted;
    }
    transpose(route, task, values.bytes);
    return VTKP_OK;
}

static int expand_and_place(const struct vtkp_call *call, const struct vtkp_route *route,
                            const struct vtkp_read_task *task)
{
    const struct vtkp_read_transfer *transfer = route->transfer;
    const int type = vtkp_unit_type(transfer->stored.type);
    const int64_t first = task->values.begin;
    uint8_t *target =
        route->destination ? vtkp_target_of(&transfer->box, route->destination, type, first) : NULL;
    /* The calling thread has this memory in its cache. A decoder's small stores would take it from
     * there line by line, which doubles the time if the two cores share no cache. Clearing it first
     * takes many lines at once. */
    if (target && route->destination->is_in_callers_cache && call->worker > 0 &&
        transfer->stored.codec)
        memset(target, 0, (size_t)((task->values.end - first) * vtkp_type_size(type)));
    struct vtkp_values values;
    VTKP_TRY(
        load(call, &transfer->stored, task->values, may_place(route) ? target : NULL, &values));
    if (!route->destination)
        return VTKP_OK;
    await_turn(route);
    if (target && values.bytes != target)
        memcpy(target, values.bytes, (size_t)(values.count * vtkp_type_size(type)));
    if (target)
        return VTKP_OK;
    if (transfer->transposed.band_values > 0)
        return convert_and_transpose(call, route, task, values);
    bool fits = vtkp_place(&transfer->box, route->destination, first, values);
    return fits ? VTKP_OK : refuse_misfit(call);
}

static int fill_band(const struct vtkp_call *call, const struct vtkp_route *route,
                     const struct vtkp_read_task *task, uint8_t *band)
{
    const int64_t size = vtkp_type_size(route->destination->view.array.type);
    uint8_t *to = band + (task->values.begin - task->first_of_band) * size;
    struct vtkp_values values;
    VTKP_TRY(
        load(call, &route->transfer->stored, task->values, converts(route) ? NULL : to, &values));
    if (converts(route))
        return convert(call, route, values, to);
    if (values.bytes != to)
        memcpy(to, values.bytes, (size_t)(values.count * size));
    return VTKP_OK;
}

int vtkp_run_read_task(const struct vtkp_call *call, const struct vtkp_route *route,
                       const struct vtkp_read_task *task, int status)
{
    struct vtkp_read_transfer *transfer = route->transfer;
    if (task->step == VTKP_FILL_BAND) {
        uint8_t *band = vtkp_await_buffer(route->ring, task->band);
        status = status == VTKP_OK ? fill_band(call, route, task, band) : status;
        if (status != VTKP_OK)
            transfer->has_failed = true;
        vtkp_end_fill(route->ring, task->band);
        return status;
    }
    if (task->step == VTKP_PLACE_BAND) {
        const uint8_t *band = vtkp_await_buffer(route->ring, task->band);
        vtkp_await_fills(route->ring, task->band, task->fills);
        await_turn(route);
        if (!transfer->has_failed) /* The band would have stale memory in it. */
            transpose(route, task, band);
        vtkp_end_drain(route->ring, task->band, task->parts);
    } else if (status == VTKP_OK) {
        status = expand_and_place(call, route, task);
    }
    await_turn(route);
    transfer->unplaced_tasks--;
    return status;
}
