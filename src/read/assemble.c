#include "read/assemble.h"

#include "dataset/validate.h"
#include "read/catalog.h"
#include "read/cells.h"
#include "read/pieces.h"
#include "read/placement.h"
#include "read/share.h"

/* Goes through the pieces, adding up what comes before each. */
struct walk {
    vtkp_reader *reader;
    struct vtkp_share share;
    int64_t tuples; /* of the share */
    int64_t first_tuple, first_id, first_of_list[VTKP_MOST_CELL_LISTS];
    const struct vtkp_destination *destination;
};

static struct vtkp_placement list_placement(const struct walk *walk, int64_t begin, int64_t count,
                                            int64_t first_in_whole)
{
    const struct vtkp_item *item = walk->share.item;
    int64_t shift = item->span == VTKP_OF_IDS       ? walk->share.first_point
                    : item->span == VTKP_OF_OFFSETS ? walk->first_id
                                                    : 0;
    return (struct vtkp_placement){ { walk->tuples, 1, 1 },  { begin, 0, 0 },
                                    { begin + count, 1, 1 }, { first_in_whole - begin, 0, 0 },
                                    { item->tuples, 1, 1 },  shift };
}

static struct vtkp_placement box_placement(const struct walk *walk)
{
    const struct vtkp_item *item = walk->share.item;
    const int64_t *extent = walk->share.piece->extent, *used = walk->share.piece->used,
                  *whole = walk->reader->whole;
    struct vtkp_placement box = { .shift = 0 };
    for (int64_t axis = 0; axis < 3; axis++) {
        int64_t whole_points = vtkp_points_along(whole, axis),
                points = vtkp_points_along(extent, axis);
        bool is_of_cells = item->span == VTKP_OF_CELLS;
        box.dims[axis] = points - (is_of_cells && points > 1);
        box.whole[axis] = whole_points - (is_of_cells && whole_points > 1);
        box.low[axis] = used[2 * axis] - extent[2 * axis];
        box.high[axis] =
            box.low[axis] + vtkp_points_along(used, axis) - (is_of_cells && whole_points > 1);
        box.origin[axis] = extent[2 * axis] - whole[2 * axis];
    }
    if (item->span != VTKP_OF_AXIS)
        return box;
    int axis = item->list;
    bool is_used = vtkp_points_along(used, 0) > 0 && vtkp_points_along(used, 1) > 0 &&
                   vtkp_points_along(used, 2) > 0;
    return list_placement(walk, box.low[axis], is_used ? box.high[axis] - box.low[axis] : 0,
                          box.origin[axis] + box.low[axis]);
}

/* The cell data of PolyData runs through each list of all pieces before the next list. */
static int list_placements(const struct walk *walk, struct vtkp_placement *boxes)
{
    const struct vtkp_piece *piece = walk->share.piece;
    if (piece && walk->reader->kind->flags & VTKP_HAS_EXTENT) {
        boxes[0] = box_placement(walk);
        return 1;
    }
    if (!piece || walk->share.item->span != VTKP_OF_CELLS || vtkp_piece_total(walk->reader) == 1) {
        boxes[0] = list_placement(walk, 0, walk->tuples, walk->first_tuple);
        return 1;
    }
    for (int64_t list = 0, begin = 0; list < VTKP_MOST_CELL_LISTS;
         begin += piece->list_cells[list++])
        boxes[list] =
            list_placement(walk, begin, piece->list_cells[list], walk->first_of_list[list]);
    return VTKP_MOST_CELL_LISTS;
}

static int read_share(struct walk *walk)
{
    struct vtkp_placement boxes[VTKP_MOST_CELL_LISTS];
    int count = walk->destination ? list_placements(walk, boxes) : 0;
    bool is_wanted = !walk->destination;
    for (int i = 0; i < count; i++)
        is_wanted |= vtkp_is_wanted(boxes[i], walk->destination);
    if (!is_wanted)
        return VTKP_OK;
    struct vtkp_stored stored;
    int status = vtkp_open_share(walk->reader, &walk->share, walk->tuples, &stored);
    for (int i = 0; i < count && status == VTKP_OK; i++)
        status = vtkp_place(&stored, boxes[i], walk->destination);
    vtkp_close_stored(&stored);
    return status;
}

static int visit_share(struct walk *walk, int (*visit)(struct walk *))
{
    const struct vtkp_item *item = walk->share.item;
    struct vtkp_piece *piece = walk->share.piece;
    VTKP_TRY(vtkp_count_share(walk->reader, &walk->share, &walk->tuples));
    if (visit && walk->tuples > 0)
        VTKP_TRY(visit(walk));
    walk->first_tuple += walk->tuples;
    if (piece && item->span == VTKP_OF_OFFSETS && vtkp_piece_total(walk->reader) > 1) {
        VTKP_TRY(vtkp_count_ids(walk->reader, piece, item->list));
        walk->first_id += piece->ids[item->list];
    }
    if (VTKP_MAX(walk->first_tuple, walk->first_id) > VTKP_LARGEST_ARRAY / 8)
        return VTKP_FAIL(&walk->reader->context->error, VTKP_ERROR_DATA, "its size overflows");
    walk->share.first_point += piece ? piece->points : 0;
    for (int list = 0; piece && list < VTKP_MOST_CELL_LISTS; list++)
        walk->first_of_list[list] += piece->list_cells[list];
    return VTKP_OK;
}

/* `visit` may be NULL. */
static int walk_pieces(struct walk *walk, int (*visit)(struct walk *))
{
    vtkp_reader *reader = walk->reader;
    if (walk->share.item->span == VTKP_OF_NOTHING)
        return visit_share(walk, visit);
    VTKP_TRY(vtkp_check_covered(reader));
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++)
        for (int64_t list = 1, before = 0; list < VTKP_MOST_CELL_LISTS; list++)
            walk->first_of_list[list] += before += vtkp_piece_at(reader, i)->list_cells[list - 1];
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++) {
        walk->share.piece = vtkp_piece_at(reader, i);
        VTKP_TRY(vtkp_blame_piece(reader, walk->share.piece, visit_share(walk, visit)));
    }
    return VTKP_OK;
}

int vtkp_count_tuples(vtkp_reader *reader, struct vtkp_item *item)
{
    struct walk walk = { reader, .share.item = item };
    if (item->tuples != VTKP_UNKNOWN)
        return VTKP_OK;
    VTKP_TRY(vtkp_blame_item(reader, item, walk_pieces(&walk, NULL)));
    item->tuples = walk.first_tuple;
    return VTKP_OK;
}

int vtkp_vouch_for(vtkp_reader *reader, struct vtkp_item *item)
{
    VTKP_TRY(vtkp_count_tuples(reader, item));
    return vtkp_blame_item(reader, item,
                           walk_pieces(&(struct walk){ reader, .share.item = item }, read_share));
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

static int read_range(vtkp_reader *reader, const struct vtkp_item *item,
                      struct vtkp_destination destination, struct vtkp_buffer *text)
{
    int value_size = vtkp_type_size(destination.view.array.type);
    struct vtkp_progress progress = { 0, vtkp_view_values(&destination.view) * value_size,
                                      value_size };
    destination.progress = &progress;
    struct walk walk = { reader, { item, .text = text }, .destination = &destination };
    return destination.view.tuples > 0 ? walk_pieces(&walk, read_share) : VTKP_OK;
}

static int check_whole(const vtkp_reader *reader, const struct vtkp_item *item,
                       const vtkp_array *array, int64_t tuples)
{
    struct vtkp_error *error = &reader->context->error;
    if (tuples != item->tuples)
        return VTKP_REFUSE(error, "it has %" PRId64 " tuples, but the destination has %" PRId64,
                           item->tuples, tuples);
    if (!reader->kind || !(reader->kind->flags & VTKP_HAS_EXTENT) || item->span == VTKP_OF_AXIS)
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

static int read_packed(vtkp_reader *reader, const struct vtkp_item *item, int type,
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

static int read_text(vtkp_reader *reader, const struct vtkp_item *item, struct vtkp_view *view)
{
    const struct vtkp_allocator *allocator = &reader->context->allocator;
    struct vtkp_buffer as_stored = { .allocator = allocator }, in_order = as_stored;
    struct vtkp_view starts = { .tuples = 0 };
    int status = read_packed(reader, item, VTKP_INT64, &as_stored, &starts);
    vtkp_buffer_room(&in_order, 1);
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
    /* No more than the file's own size needs no proof, which spares parsing ascii twice. */
    if (item->tuples > reader->file->input.size / item->components)
        VTKP_TRY(vtkp_vouch_for(reader, item));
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
