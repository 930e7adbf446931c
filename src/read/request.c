/* The public calls that fill the caller's memory, and the checks of what they are given. */
#include "dataset/validate.h"
#include "read/assemble.h"
#include "read/block_cache.h"
#include "read/catalog.h"
#include "read/pieces.h"

/* It asks for a box if both `first` and `count` are set, for a range if only `first` is, and
 * otherwise for the whole array. */
struct request {
    const int64_t *first, *count;
    const vtkp_array *destination;
};

static int check_destination(const struct vtkp_item *item, const struct vtkp_view *view,
                             struct vtkp_error *error)
{
    if (item->type == VTKP_STRING)
        return VTKP_REFUSE(error, "it holds strings; use vtkp_read_all()");
    if (view->array.components != item->components)
        return VTKP_REFUSE(error, "it has %d components, but the destination has %d",
                           item->components, (int)view->array.components);
    for (int axis = 0; axis < 3; axis++)
        if (view->array.extent[axis] > 1 && view->array.stride[axis] == 0)
            return VTKP_REFUSE(error, "the destination has a stride of 0, so its tuples overlap");
    return VTKP_OK;
}

static int check_range(const struct vtkp_selection *selection, struct vtkp_error *error)
{
    const struct vtkp_destination *destination = &selection->destination;
    if (destination->first < 0 ||
        destination->first > selection->item->tuples - destination->view.tuples)
        return VTKP_REFUSE(
            error, "%" PRId64 " tuples from %" PRId64 " on are asked for, but it has %" PRId64,
            destination->view.tuples, destination->first, selection->item->tuples);
    return VTKP_OK;
}

static int check_whole(const vtkp_reader *reader, const struct vtkp_item *item,
                       const vtkp_array *array, int64_t tuples)
{
    struct vtkp_error *error = &reader->context->error;
    if (tuples != item->tuples)
        return VTKP_REFUSE(error, "it has %" PRId64 " tuples, but the destination has %" PRId64,
                           item->tuples, tuples);
    if (!vtkp_is_structured(reader) || item->domain == VTKP_OF_AXIS)
        return VTKP_OK;
    const int64_t dims[3] = { vtkp_points_along(reader->whole, 0),
                              vtkp_points_along(reader->whole, 1),
                              vtkp_points_along(reader->whole, 2) };
    return vtkp_check_grid_shape(array, dims, item->place, error);
}

/* Checks a box and selects it. For the coordinates of one axis, it selects the range along that
 * axis. */
static int select_box(const vtkp_reader *reader, const struct request *request,
                      struct vtkp_selection *selection, struct vtkp_grid_box *box)
{
    struct vtkp_error *error = &reader->context->error;
    const struct vtkp_item *item = selection->item;
    if (!vtkp_is_structured(reader) || item->domain == VTKP_OF_FIELD)
        return VTKP_REFUSE(error, "it does not lie on a structured grid, so it has no boxes");
    const char *noun = item->domain == VTKP_OF_CELLS ? "cells" : "points";
    int64_t tuples = 1;
    for (int64_t axis = 0; axis < 3; axis++) {
        const int64_t first = request->first[axis], count = request->count[axis],
                      lowest = reader->whole[2 * axis],
                      all = vtkp_tuples_along(item, reader->whole, axis);
        if (item->domain == VTKP_OF_AXIS && axis != item->list)
            continue;
        if (count < 0 || count > all || first < lowest || first > lowest + all - count)
            return VTKP_REFUSE(error,
                               "along %c, %" PRId64 " %s from %" PRId64
                               " on are asked for, but it has those from %" PRId64 " to %" PRId64,
                               "xyz"[axis], count, noun, first, lowest, lowest + all - 1);
        box->low[axis] = first - lowest;
        box->high[axis] = first - lowest + count;
        tuples *= count;
    }
    if (tuples != selection->destination.view.tuples)
        return VTKP_REFUSE(error,
                           "the box has %" PRId64 " tuples, but the destination has %" PRId64,
                           tuples, selection->destination.view.tuples);
    if (item->domain == VTKP_OF_AXIS) {
        selection->destination.first = box->low[item->list];
        return VTKP_OK;
    }
    selection->box = box;
    const bool is_list = tuples == 0 || request->destination->extent[0] == tuples;
    return is_list ? VTKP_OK : vtkp_check_shape(request->destination, request->count, error);
}

static int check_and_read(vtkp_reader *reader, const struct request *request,
                          struct vtkp_selection *selection, struct vtkp_grid_box *box)
{
    struct vtkp_error *error = &reader->context->error;
    const struct vtkp_view *view = &selection->destination.view;
    VTKP_TRY(vtkp_check_fillable(&view->array, error));
    VTKP_TRY(check_destination(selection->item, view, error));
    if (request->count) {
        VTKP_TRY(select_box(reader, request, selection, box));
    } else {
        selection->destination.first = request->first ? *request->first : 0;
        VTKP_TRY(check_range(selection, error));
    }
    if (!request->first)
        VTKP_TRY(check_whole(reader, selection->item, request->destination, view->tuples));
    bool is_done;
    VTKP_TRY(vtkp_read_through_cache(reader, selection, &is_done));
    return is_done ? VTKP_OK : vtkp_read_selection(reader, selection);
}

static int read_into(vtkp_reader *reader, int64_t array, const struct request *request)
{
    if (!reader)
        return VTKP_ERROR_ARGUMENT;
    vtkp_context *context = reader->context;
    VTKP_TRY(vtkp_check_item(reader, array));
    struct vtkp_item *item = vtkp_item_at(reader, array);
    VTKP_TRY(vtkp_count_tuples(reader, item));
    struct vtkp_grid_box box;
    struct vtkp_selection selection = { .item = item };
    struct vtkp_view *view = &selection.destination.view;
    int status = vtkp_view_init(view, request->destination, &context->allocator, &context->error);
    if (status == VTKP_OK) {
        status = check_and_read(reader, request, &selection, &box);
        if (view->owned)
            vtkp_view_free(view, &context->allocator);
    }
    return vtkp_blame_item(reader, item, status);
}

int vtkp_read_array(vtkp_reader *reader, int64_t array, const vtkp_array *destination)
{
    return read_into(reader, array, &(struct request){ NULL, NULL, destination });
}

int vtkp_read_range(vtkp_reader *reader, int64_t array, int64_t first_tuple,
                    const vtkp_array *destination)
{
    return read_into(reader, array, &(struct request){ &first_tuple, NULL, destination });
}

int vtkp_read_box(vtkp_reader *reader, int64_t array, const int64_t first[3],
                  const int64_t count[3], const vtkp_array *destination)
{
    if (reader && (!first || !count))
        return VTKP_REFUSE(&reader->context->error, "the box's first index or its count is NULL");
    return read_into(reader, array, &(struct request){ first, count, destination });
}
