#include "read/assemble.h"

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
        &call, &(struct vtkp_tasks){ item->piece_count,
                                     vtkp_needs_calling_thread(reader) ? 1 : VTKP_MOST_OPENERS,
                                     &share, run, NULL });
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
    if (item->domain == VTKP_OF_FACES) /* Counting the faces has already read them all. */
        return VTKP_OK;
    int status = item->domain == VTKP_OF_FIELD
                     ? VTKP_OK
                     : vtkp_check_covered(reader, item->domain == VTKP_OF_CELLS);
    return vtkp_blame_item(
        reader, item, status == VTKP_OK ? for_each_piece(reader, item, validate_piece) : status);
}

static int open_share(void *share, const struct vtkp_call *call, void *piece,
                      struct vtkp_stored *stored)
{
    return vtkp_open_share(call, share, piece, stored);
}

static int queue_box(void *queue, struct vtkp_placement *box, struct vtkp_piece *piece)
{
    return vtkp_queue_box(queue, *box, piece, piece->label);
}

/* A destination without memory has the values expanded and dropped. */
static int read_range(const struct vtkp_call *call, vtkp_reader *reader,
                      const struct vtkp_selection *selection, struct vtkp_buffer *text)
{
    const struct vtkp_destination *destination = &selection->destination;
    if (destination->view.tuples == 0)
        return VTKP_OK;
    const vtkp_array *memory = &destination->view.array;
    struct vtkp_share share = { selection->item, text };
    struct vtkp_queue queue = { call,
                                *destination,
                                open_share,
                                &share,
                                .only_expands = !memory->data && !memory->component_data,
                                .opens_in_order = text || vtkp_needs_calling_thread(reader) };
    queue.may_overlap = !queue.only_expands && vtkp_boxes_overlap(reader, selection->item);
    return vtkp_finish_queue(&queue, vtkp_visit_boxes(reader, selection, queue_box, &queue));
}

int vtkp_read_selection(vtkp_reader *reader, const struct vtkp_selection *selection)
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    return read_range(&call, reader, selection, NULL);
}

int vtkp_expand_item(vtkp_reader *reader, struct vtkp_item *item)
{
    VTKP_TRY(vtkp_count_tuples(reader, item));
    const struct vtkp_view nowhere =
        vtkp_packed_view(vtkp_unit_type(item->type), NULL, item->tuples, item->components);
    return vtkp_blame_item(
        reader, item,
        vtkp_read_selection(reader, &(struct vtkp_selection){ item, { .view = nowhere }, NULL }));
}

int vtkp_read_item_values(vtkp_reader *reader, struct vtkp_item *item, int64_t first, int64_t count,
                          void *memory)
{
    const struct vtkp_view view = vtkp_packed_view(vtkp_unit_type(item->type), memory, count, 1);
    return vtkp_blame_item(reader, item,
                           vtkp_read_selection(reader, &(struct vtkp_selection){
                                                           item, { view, .first = first }, NULL }));
}

static int read_packed(const struct vtkp_call *call, vtkp_reader *reader, struct vtkp_item *item,
                       int type, struct vtkp_buffer *text, struct vtkp_view *view)
{
    int64_t size = 0;
    bool fits =
        vtkp_multiply(item->tuples, (int64_t)item->components * vtkp_type_size(type), &size) &&
        (uint64_t)size <= SIZE_MAX;
    void *memory = fits ? vtkp_allocate(&reader->context->allocator, (size_t)size) : NULL;
    if (!memory)
        return VTKP_OUT_OF_MEMORY(&reader->context->error);
    *view = vtkp_packed_view(type, memory, item->tuples, item->components);
    view->owned = memory;
    return read_range(call, reader, &(struct vtkp_selection){ item, { .view = *view }, NULL },
                      text);
}

static int read_text(const struct vtkp_call *call, vtkp_reader *reader, struct vtkp_item *item,
                     struct vtkp_view *view)
{
    const struct vtkp_allocator *allocator = &reader->context->allocator;
    struct vtkp_buffer as_stored = { .allocator = allocator }, in_order = as_stored;
    struct vtkp_view starts = { .tuples = 0 };
    int status = read_packed(call, reader, item, VTKP_INT64, &as_stored, &starts);
    vtkp_buffer_reserve(&in_order, 1);
    for (int64_t i = 0; status == VTKP_OK && as_stored.bytes && i < vtkp_view_values(&starts);
         i++) {
        const char *string = vtkp_text_of(&as_stored) + vtkp_view_integer(&starts, i);
        vtkp_append(&in_order, string, strlen(string) + 1);
    }
    vtkp_buffer_free(&as_stored);
    vtkp_view_free(&starts, allocator);
    *view = vtkp_packed_view(VTKP_UINT8, in_order.bytes, (int64_t)in_order.size, 1);
    view->owned = in_order.bytes;
    return status == VTKP_OK ? vtkp_buffer_status(&in_order, &reader->context->error) : status;
}

int vtkp_read_whole(const struct vtkp_call *call, vtkp_reader *reader, struct vtkp_item *item,
                    int type, struct vtkp_view *view)
{
    *view = (struct vtkp_view){ .tuples = 0 };
    VTKP_TRY(vtkp_count_tuples(reader, item));
    /* Checking the sizes guards against a huge allocation. An array with no more values than its
     * files have bytes is spared that, or ascii would be parsed twice. */
    if (item->tuples > reader->disk_size / item->components)
        VTKP_TRY(vtkp_validate_sizes(reader, item));
    int status = item->type == VTKP_STRING
                     ? read_text(call, reader, item, view)
                     : read_packed(call, reader, item, vtkp_unit_type(type), NULL, view);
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
    const struct vtkp_call call = vtkp_call_of(reader->context);
    struct vtkp_view view = { .tuples = 0 };
    int status = vtkp_check_item(reader, array);
    if (status == VTKP_OK)
        status = vtkp_read_whole(&call, reader, vtkp_item_at(reader, array),
                                 vtkp_item_at(reader, array)->type, &view);
    *bytes = view.owned;
    *size = status == VTKP_OK ? vtkp_view_values(&view) * vtkp_type_size(view.array.type) : 0;
    return status;
}
