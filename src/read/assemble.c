#include "read/assemble.h"

#include "dataset/validate.h"
#include "parallel/tasks.h"
#include "read/catalog.h"
#include "read/pieces.h"
#include "read/queue.h"
#include "read/share.h"

static int count_piece(void *state, const struct vtkp_call *call, int64_t index)
{
    const struct vtkp_share *share = state;
    struct vtkp_piece *piece = share->item->pieces + index;
    return vtkp_blame_piece(call->error, piece, vtkp_count_share(call, share, piece));
}

static int validate_piece(void *state, const struct vtkp_call *call, int64_t index)
{
    const struct vtkp_share *share = state;
    struct vtkp_piece *piece = share->item->pieces + index;
    struct vtkp_stored stored = { 0 };
    int status = vtkp_share_tuples(share->item, piece) > 0
                     ? vtkp_open_share(call, share, piece, &stored)
                     : VTKP_OK;
    vtkp_close_stored(call, &stored);
    return vtkp_blame_piece(call->error, piece, status);
}

static int for_each_piece(vtkp_reader *reader, struct vtkp_item *item,
                          int (*run)(void *state, const struct vtkp_call *call, int64_t index))
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    struct vtkp_share share = { item, NULL };
    return vtkp_run_tasks(
        &call, &(struct vtkp_tasks){ item->piece_count, VTKP_MOST_OPENERS, &share, run, NULL });
}

static int count_item(vtkp_reader *reader, struct vtkp_item *item)
{
    /* The offsets of a piece are shifted by the ids of those before it. */
    if (item->is_counted || (item->tuples != VTKP_UNKNOWN &&
                             (item->domain != VTKP_OF_OFFSETS || item->piece_count == 1)))
        return VTKP_OK;
    VTKP_TRY(for_each_piece(reader, item, count_piece));
    int64_t tuples = 0, ids = 0;
    for (int64_t i = 0; i < item->piece_count; i++) {
        tuples += vtkp_share_tuples(item, item->pieces + i);
        ids += item->pieces[i].ids[item->list];
        if (VTKP_MAX(tuples, ids) > VTKP_LARGEST_ARRAY / 8)
            return VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA, "its size overflows");
    }
    item->tuples = tuples;
    item->is_counted = true;
    return VTKP_OK;
}

int vtkp_count_tuples(vtkp_reader *reader, struct vtkp_item *item)
{
    return vtkp_blame_item(reader, item, count_item(reader, item));
}

int vtkp_validate_sizes(vtkp_reader *reader, struct vtkp_item *item)
{
    VTKP_TRY(vtkp_count_tuples(reader, item));
    if (item->domain == VTKP_OF_FACES) /* Counting them was proof enough. */
        return VTKP_OK;
    int status = item->domain == VTKP_OF_FIELD
                     ? VTKP_OK
                     : vtkp_check_covered(reader, item->domain == VTKP_OF_CELLS);
    return vtkp_blame_item(
        reader, item, status == VTKP_OK ? for_each_piece(reader, item, validate_piece) : status);
}

/* Places `count` tuples of the piece's share, from `begin` on, at `first_in_whole`. */
static struct vtkp_placement list_placement(const struct vtkp_item *item,
                                            const struct vtkp_piece *piece, int64_t begin,
                                            int64_t count, int64_t first_in_whole)
{
    return (struct vtkp_placement){ { vtkp_share_tuples(item, piece), 1, 1 },
                                    { begin, 0, 0 },
                                    { begin + count, 1, 1 },
                                    { first_in_whole - begin, 0, 0 },
                                    { item->tuples, 1, 1 },
                                    item->domain == VTKP_OF_IDS ? piece->first_point : 0 };
}

static struct vtkp_placement box_placement(const struct vtkp_item *item,
                                           const struct vtkp_piece *piece, const int64_t *whole)
{
    const int64_t *extent = piece->part->extent, *used = piece->used;
    struct vtkp_placement box = { .shift = 0 };
    bool is_of_cells = item->domain == VTKP_OF_CELLS, is_used = true;
    for (int64_t axis = 0; axis < 3; axis++) {
        int64_t whole_points = vtkp_points_along(whole, axis),
                points = vtkp_points_along(extent, axis);
        box.dims[axis] = points - (is_of_cells && points > 1);
        box.whole[axis] = whole_points - (is_of_cells && whole_points > 1);
        box.low[axis] = used[2 * axis] - extent[2 * axis];
        box.high[axis] =
            box.low[axis] + vtkp_points_along(used, axis) - (is_of_cells && whole_points > 1);
        box.origin[axis] = extent[2 * axis] - whole[2 * axis];
        is_used &= vtkp_points_along(used, axis) > 0;
    }
    if (item->domain != VTKP_OF_AXIS)
        return box;
    int axis = item->list;
    return list_placement(item, piece, box.low[axis], is_used ? box.high[axis] - box.low[axis] : 0,
                          box.origin[axis] + box.low[axis]);
}

/* Boxes that cover the whole overlap just if they add up to more than it. */
static bool boxes_overlap(const vtkp_reader *reader, const struct vtkp_item *item)
{
    int64_t left = item->tuples;
    for (int64_t i = 0; i < item->piece_count && left >= 0; i++) {
        const struct vtkp_placement box = box_placement(item, item->pieces + i, reader->whole);
        int64_t tuples = 1;
        for (int axis = 0; axis < 3; axis++)
            tuples *= VTKP_MAX(box.high[axis] - box.low[axis], 0);
        left -= tuples;
    }
    return left < 0;
}

/* A destination with one component takes each value of a wider item as a tuple. */
static int queue_box(struct vtkp_queue *queue, const struct vtkp_item *item,
                     struct vtkp_placement box, struct vtkp_piece *piece)
{
    int64_t *const along_row[] = { box.dims, box.low, box.high, box.origin, box.whole };
    for (size_t i = 0; i < VTKP_COUNT_OF(along_row); i++)
        *along_row[i] *= item->components / queue->destination.view.array.components;
    return vtkp_queue_box(queue, box, piece, piece->label);
}

static int queue_boxes(vtkp_reader *reader, const struct vtkp_item *item, struct vtkp_queue *queue)
{
    VTKP_TRY(vtkp_check_covered(reader, item->domain == VTKP_OF_CELLS));
    queue->may_overlap = !queue->only_expands && boxes_overlap(reader, item);
    for (int64_t i = 0; i < item->piece_count; i++) {
        struct vtkp_piece *piece = item->pieces + i;
        VTKP_TRY(queue_box(queue, item, box_placement(item, piece, reader->whole), piece));
    }
    return VTKP_OK;
}

/* The cell data of PolyData runs through each list of all pieces before the next list. */
static int queue_lists(const vtkp_reader *reader, const struct vtkp_item *item,
                       struct vtkp_queue *queue)
{
    int lists =
        item->domain == VTKP_OF_CELLS && item->piece_count > 1 ? reader->kind->cell_lists : 1;
    int64_t first_in_whole[VTKP_MOST_CELL_LISTS] = { 0 }, first_id = 0;
    for (int list = 1; list < lists; list++)
        first_in_whole[list] = first_in_whole[list - 1] + reader->list_cells[list - 1];
    for (int64_t i = 0; i < item->piece_count; i++) {
        struct vtkp_piece *piece = item->pieces + i;
        for (int64_t list = 0, begin = 0; list < lists; list++) {
            int64_t count =
                lists > 1 ? piece->part->list_cells[list] : vtkp_share_tuples(item, piece);
            struct vtkp_placement box =
                list_placement(item, piece, begin, count, first_in_whole[list]);
            box.shift += first_id;
            VTKP_TRY(queue_box(queue, item, box, piece));
            begin += count;
            first_in_whole[list] += count;
        }
        first_id += item->domain == VTKP_OF_OFFSETS ? piece->ids[item->list] : 0;
    }
    return VTKP_OK;
}

static int open_share(void *share, const struct vtkp_call *call, void *piece,
                      struct vtkp_stored *stored)
{
    return vtkp_open_share(call, share, piece, stored);
}

/* A destination without memory has the values expanded and dropped. */
static int read_range(vtkp_reader *reader, struct vtkp_item *item,
                      struct vtkp_destination destination, struct vtkp_buffer *text)
{
    if (destination.view.tuples == 0)
        return VTKP_OK;
    const struct vtkp_call call = vtkp_call_of(reader->context);
    struct vtkp_share share = { item, text };
    struct vtkp_queue queue = { &call,
                                destination,
                                open_share,
                                &share,
                                .only_expands = !destination.view.array.data,
                                .opens_in_order = text != NULL };
    return vtkp_finish_queue(&queue, vtkp_is_structured(reader) && item->domain != VTKP_OF_FIELD
                                         ? queue_boxes(reader, item, &queue)
                                         : queue_lists(reader, item, &queue));
}

int vtkp_expand_item(vtkp_reader *reader, struct vtkp_item *item)
{
    VTKP_TRY(vtkp_count_tuples(reader, item));
    const struct vtkp_view nowhere = { vtkp_packed(vtkp_unit_type(item->type), NULL, item->tuples,
                                                   item->components),
                                       item->tuples, true, NULL };
    return vtkp_blame_item(
        reader, item, read_range(reader, item, (struct vtkp_destination){ .view = nowhere }, NULL));
}

int vtkp_read_item_values(vtkp_reader *reader, struct vtkp_item *item, int64_t first, int64_t count,
                          void *memory)
{
    const struct vtkp_view view = { vtkp_packed(vtkp_unit_type(item->type), memory, count, 1),
                                    count, true, NULL };
    return vtkp_blame_item(
        reader, item, read_range(reader, item, (struct vtkp_destination){ view, first }, NULL));
}

static int check_destination(const struct vtkp_item *item,
                             const struct vtkp_destination *destination, struct vtkp_error *error)
{
    const struct vtkp_view *view = &destination->view;
    if (item->type == VTKP_STRING)
        return VTKP_REFUSE(error, "it holds strings; use vtkp_read_all()");
    if (view->array.components != item->components)
        return VTKP_REFUSE(error, "it has %d components, but the destination has %d",
                           item->components, (int)view->array.components);
    for (int axis = 0; axis < 3; axis++)
        if (view->array.extent[axis] > 1 && view->array.stride[axis] == 0)
            return VTKP_REFUSE(error, "the destination has a stride of 0, so its tuples overlap");
    if (destination->first < 0 || destination->first > item->tuples - view->tuples)
        return VTKP_REFUSE(
            error, "%" PRId64 " tuples from %" PRId64 " on are asked for, but it has %" PRId64,
            view->tuples, destination->first, item->tuples);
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

/* Without a first tuple, the destination must take the whole array. */
static int read_into(vtkp_reader *reader, int64_t array, const int64_t *first_tuple,
                     const vtkp_array *destination)
{
    if (!reader)
        return VTKP_ERROR_ARGUMENT;
    vtkp_context *context = reader->context;
    VTKP_TRY(vtkp_check_item(reader, array));
    struct vtkp_item *item = vtkp_item_at(reader, array);
    VTKP_TRY(vtkp_count_tuples(reader, item));
    struct vtkp_destination checked = { .first = first_tuple ? *first_tuple : 0 };
    int status = vtkp_view_init(&checked.view, destination, &context->allocator, &context->error);
    if (status == VTKP_OK)
        status = check_destination(item, &checked, &context->error);
    if (status == VTKP_OK && !first_tuple)
        status = check_whole(reader, item, destination, checked.view.tuples);
    if (status == VTKP_OK)
        status = read_range(reader, item, checked, NULL);
    vtkp_view_free(&checked.view, &context->allocator);
    return vtkp_blame_item(reader, item, status);
}

int vtkp_read_array(vtkp_reader *reader, int64_t array, const vtkp_array *destination)
{
    return read_into(reader, array, NULL, destination);
}

int vtkp_read_range(vtkp_reader *reader, int64_t array, int64_t first_tuple,
                    const vtkp_array *destination)
{
    return read_into(reader, array, &first_tuple, destination);
}

static int read_packed(vtkp_reader *reader, struct vtkp_item *item, int type,
                       struct vtkp_buffer *text, struct vtkp_view *view)
{
    int64_t size = 0;
    bool fits =
        vtkp_multiply(item->tuples, (int64_t)item->components * vtkp_type_size(type), &size) &&
        (uint64_t)size <= SIZE_MAX;
    void *memory = fits ? vtkp_allocate(&reader->context->allocator, (size_t)size) : NULL;
    if (!memory)
        return VTKP_OUT_OF_MEMORY(&reader->context->error);
    *view = (struct vtkp_view){ vtkp_packed(type, memory, item->tuples, item->components),
                                item->tuples, true, memory };
    return read_range(reader, item, (struct vtkp_destination){ .view = *view }, text);
}

static int read_text(vtkp_reader *reader, struct vtkp_item *item, struct vtkp_view *view)
{
    const struct vtkp_allocator *allocator = &reader->context->allocator;
    struct vtkp_buffer as_stored = { .allocator = allocator }, in_order = as_stored;
    struct vtkp_view starts = { .tuples = 0 };
    int status = read_packed(reader, item, VTKP_INT64, &as_stored, &starts);
    vtkp_buffer_reserve(&in_order, 1);
    for (int64_t i = 0; status == VTKP_OK && as_stored.bytes && i < vtkp_view_values(&starts);
         i++) {
        const char *string = vtkp_text_of(&as_stored) + vtkp_view_integer(&starts, i);
        vtkp_append(&in_order, string, strlen(string) + 1);
    }
    vtkp_buffer_free(&as_stored);
    vtkp_view_free(&starts, allocator);
    int64_t size = (int64_t)in_order.size;
    *view = (struct vtkp_view){ vtkp_packed(VTKP_UINT8, in_order.bytes, size, 1), size, true,
                                in_order.bytes };
    return status == VTKP_OK ? vtkp_buffer_status(&in_order, &reader->context->error) : status;
}

int vtkp_read_whole(vtkp_reader *reader, struct vtkp_item *item, int type, struct vtkp_view *view)
{
    *view = (struct vtkp_view){ .tuples = 0 };
    VTKP_TRY(vtkp_count_tuples(reader, item));
    /* An array no larger than its files needs no proof, which spares parsing ascii twice. */
    if (item->tuples > reader->disk_size / item->components)
        VTKP_TRY(vtkp_validate_sizes(reader, item));
    int status = item->type == VTKP_STRING
                     ? read_text(reader, item, view)
                     : read_packed(reader, item, vtkp_unit_type(type), NULL, view);
    if (status != VTKP_OK)
        vtkp_view_free(view, &reader->context->allocator);
    return vtkp_blame_item(reader, item, status);
}

int vtkp_read_all(vtkp_reader *reader, int64_t array, void **bytes, int64_t *size)
{
    if (!reader)
        return VTKP_ERROR_ARGUMENT;
    if (!bytes || !size)
        return VTKP_REFUSE(&reader->context->error,
                           "the place for the bytes or for their number is NULL");
    struct vtkp_view view = { .tuples = 0 };
    int status = vtkp_check_item(reader, array);
    if (status == VTKP_OK)
        status = vtkp_read_whole(reader, vtkp_item_at(reader, array),
                                 vtkp_item_at(reader, array)->type, &view);
    *bytes = view.owned;
    *size = status == VTKP_OK ? vtkp_view_values(&view) * vtkp_type_size(view.array.type) : 0;
    return status;
}
