#include "read/check.h"

#include "dataset/cell_types.h"
#include "parallel/tasks.h"
#include "read/assemble.h"
#include "read/catalog.h"
#include "read/cells.h"
#include "read/faces.h"
#include "read/pieces.h"
#include "read/queue.h"
#include "read/share.h"

enum { ENDS, IDS, TYPES, DEGREES, ARRAYS };

/* Fails if a piece's type or number of components differs from that of the whole. Our reader
 * converts the values of such a piece, but VTK takes its bytes for those of the declared type. */
static int check_declarations(const vtkp_reader *reader, const struct vtkp_item *item)
{
    struct vtkp_error *error = &reader->context->error;
    bool has_index = reader->form == VTKP_PARALLEL;
    const struct vtkp_declaration *whole =
        has_index ? vtkp_declared(&reader->file->whole, item->place, item->stored_name)
                  : item->declared;
    for (int64_t i = 0; whole && !whole->fault && i < item->piece_count; i++) {
        const struct vtkp_piece *piece = item->pieces + i;
        const struct vtkp_declaration *own = vtkp_find_in_piece(item, piece);
        if (!own || own->fault || vtkp_share_tuples(item, piece) == 0 ||
            (own->type == whole->type && own->components == whole->components))
            continue;
        int status = VTKP_FAIL(error, VTKP_ERROR_DATA,
                               "it has %" PRId64 " x %s here, but %s declares %" PRId64
                               " x %s, so VTK would misread it",
                               own->components, vtkp_type_name(own->type),
                               has_index ? "the index" : "the first piece", whole->components,
                               vtkp_type_name(whole->type));
        return vtkp_blame_piece(error, piece, status);
    }
    return VTKP_OK;
}

int vtkp_check_array(vtkp_reader *reader, int64_t array)
{
    struct vtkp_item *item = vtkp_item_at(reader, array);
    if (item->domain >= VTKP_OF_IDS || vtkp_is_repeated(item))
        return VTKP_OK;
    VTKP_TRY(vtkp_blame_item(reader, item, check_declarations(reader, item)));
    return vtkp_expand_item(reader, item);
}

/* Checks the number of a cell's nodes against its type. PolyData has no types, so any number
 * passes. Like VTK, this also accepts a polygon or the like with too few points. */
static int check_nodes(struct vtkp_cursor *arrays, int64_t cell, int64_t nodes)
{
    const struct vtkp_call *call = arrays[TYPES].call;
    if (!call)
        return VTKP_OK;
    int64_t type = vtkp_integer_at(arrays + TYPES, cell), storage[3];
    if (!vtkp_is_cell_type(type))
        return VTKP_DAMAGED(call, "unknown cell type %" PRId64, type);
    if (vtkp_cell_types[type].rule == VTKP_AT_LEAST)
        return VTKP_OK;
    const int64_t *degrees = vtkp_degrees_at(arrays + DEGREES, cell, storage);
    return vtkp_nodes_fit((int)type, nodes, degrees)
               ? VTKP_OK
               : vtkp_refuse_nodes((int)type, nodes, degrees, call->error);
}

static int check_list(const struct vtkp_call *call, const vtkp_reader *reader,
                      struct vtkp_piece *piece, int list, struct vtkp_cursor *arrays)
{
    int place = VTKP_CELL_LIST + list;
    int64_t cells = piece->part->list_cells[list];
    VTKP_TRY(vtkp_count_ids(call, piece, list));
    int64_t ids = piece->ids[list];
    VTKP_TRY(vtkp_open_cursor(call, piece, place, "offsets", cells, arrays + ENDS));
    if (ids > 0)
        VTKP_TRY(vtkp_open_cursor(call, piece, place, "connectivity", ids, arrays + IDS));
    if (reader->kind->cell_lists == 1) {
        VTKP_TRY(vtkp_open_cursor(call, piece, place, "types", cells, arrays + TYPES));
        VTKP_TRY(vtkp_open_degrees(call, piece, arrays + DEGREES));
    }
    for (int64_t cell = 0, begin = 0; cell < cells; cell++) {
        int64_t end = vtkp_integer_at(arrays + ENDS, cell);
        int status = end < begin
                         ? VTKP_DAMAGED(call, "the offsets decrease, from %" PRId64 " to %" PRId64,
                                        begin, end)
                     : end > ids ? VTKP_DAMAGED(call,
                                                "its offset %" PRId64 " lies beyond the %" PRId64
                                                " ids of the connectivity",
                                                end, ids)
                                 : check_nodes(arrays, cell, end - begin);
        if (status == VTKP_OK)
            status = vtkp_check_ids(arrays + IDS, begin, end, piece->first_point, reader->points);
        if (status != VTKP_OK)
            return vtkp_blame(call->error, status, "cell %" PRId64, cell);
        begin = end;
    }
    return VTKP_OK;
}

static int check_piece(void *state, const struct vtkp_call *call, int64_t index)
{
    const vtkp_reader *reader = state;
    struct vtkp_piece *piece = vtkp_piece_at(reader, index);
    for (int list = 0; list < reader->kind->cell_lists; list++) {
        if (piece->part->list_cells[list] == 0)
            continue;
        struct vtkp_cursor arrays[ARRAYS] = { { .call = NULL } };
        int status =
            vtkp_close_cursors(arrays, ARRAYS, check_list(call, reader, piece, list, arrays));
        if (status == VTKP_OK && reader->kind->cell_lists == 1)
            status = vtkp_check_faces(call, piece, reader->points);
        vtkp_blame(call->error, status, "%s", reader->kind->list_names[list]);
        VTKP_TRY(vtkp_blame_piece(call->error, piece, status));
    }
    return VTKP_OK;
}

static bool has_new_cells(const vtkp_reader *reader)
{
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        const struct vtkp_item *item = vtkp_item_at(reader, i);
        if (item->domain >= VTKP_OF_IDS && !vtkp_is_repeated(item))
            return true;
    }
    return false;
}

int vtkp_check_cells(vtkp_reader *reader)
{
    if (!has_new_cells(reader))
        return VTKP_OK;
    const struct vtkp_call call = vtkp_call_of(reader->context);
    int status = vtkp_run_tasks(
        &call, &(struct vtkp_tasks){ vtkp_piece_total(reader),
                                     vtkp_needs_calling_thread(reader) ? 1 : VTKP_MOST_OPENERS,
                                     reader, check_piece, NULL });
    return vtkp_blame(call.error, status, "%s", reader->file->name);
}
