#include "read/cells.h"

#include "read/queue.h"

/* With degrees up to this, the number of a hexahedron's nodes cannot overflow. */
enum { HIGHEST_DEGREE = 1 << 20 };
enum { TYPES, ENDS, DEGREES, ARRAYS };

int vtkp_count_ids(const struct vtkp_call *call, struct vtkp_piece *piece, int list)
{
    if (piece->ids[list] != VTKP_UNKNOWN)
        return VTKP_OK;
    int64_t cells = piece->part->list_cells[list], last = 0;
    struct vtkp_cursor ends;
    int status = vtkp_open_cursor(call, piece, VTKP_CELL_LIST + list, "offsets", cells, &ends);
    if (status == VTKP_OK)
        status = vtkp_blame(call->error,
                            vtkp_read_values(call, &ends.stored, cells - 1, 1, VTKP_INT64, &last),
                            "'offsets'");
    VTKP_TRY(vtkp_close_cursors(&ends, 1, status));
    if (last < 0 || last > VTKP_LARGEST_ARRAY / 8)
        return VTKP_DAMAGED(call, "the last offset is %" PRId64, last);
    piece->ids[list] = last;
    return VTKP_OK;
}

int vtkp_open_degrees(const struct vtkp_call *call, const struct vtkp_piece *piece,
                      struct vtkp_cursor *degrees)
{
    for (const struct vtkp_map_entry *at = piece->part->arrays.first; at; at = at->next) {
        const struct vtkp_declaration *array = at->value;
        if (at->number == VTKP_CELL_DATA && array->components == 3 &&
            array->roles >> VTKP_ROLE_HIGHER_ORDER_DEGREES & 1)
            return vtkp_open_cursor(call, piece, VTKP_CELL_DATA, at->name, 3 * piece->cells,
                                    degrees);
    }
    return VTKP_OK;
}

const int64_t *vtkp_degrees_at(struct vtkp_cursor *degrees, int64_t cell, int64_t storage[3])
{
    for (int axis = 0; degrees->call && axis < 3; axis++)
        storage[axis] = vtkp_integer_at(degrees, 3 * cell + axis);
    return degrees->call ? storage : NULL;
}

/* Swaps the inner nodes of a hexahedron's last two edges. Without given degrees, all three are
 * taken to be equal. Returns false if the degrees do not fit the number of nodes. */
static bool swap_last_edges(int64_t *nodes, int64_t count, const int64_t *given)
{
    int64_t degrees[3] = { 1, 1, 1 };
    while (!given && degrees[0] < HIGHEST_DEGREE &&
           (degrees[0] + 1) * (degrees[0] + 1) * (degrees[0] + 1) < count)
        degrees[2] = degrees[1] = ++degrees[0];
    for (int axis = 0; given && axis < 3; axis++)
        degrees[axis] = VTKP_MIN(VTKP_MAX(given[axis], 1), HIGHEST_DEGREE);
    if ((degrees[0] + 1) * (degrees[1] + 1) * (degrees[2] + 1) != count)
        return false;
    int64_t inner = degrees[2] - 1;
    int64_t *third = nodes + 8 + 4 * (degrees[0] - 1) + 4 * (degrees[1] - 1) + 2 * inner;
    for (int64_t i = 0; i < inner; i++) {
        int64_t id = third[i];
        third[i] = third[inner + i];
        third[inner + i] = id;
    }
    return true;
}

static bool is_hexahedron(struct vtkp_cursor *types, int64_t cell)
{
    int64_t type = vtkp_integer_at(types, cell);
    return type == VTKP_LAGRANGE_HEXAHEDRON || type == VTKP_BEZIER_HEXAHEDRON;
}

static int reorder(const struct vtkp_call *call, const struct vtkp_piece *piece,
                   struct vtkp_cursor *arrays, int64_t *ids)
{
    VTKP_TRY(vtkp_open_cursor(call, piece, VTKP_CELL_LIST, "offsets", piece->cells, arrays + ENDS));
    VTKP_TRY(vtkp_open_degrees(call, piece, arrays + DEGREES));
    for (int64_t cell = 0, at = 0; cell < piece->cells; cell++) {
        int64_t end = vtkp_integer_at(arrays + ENDS, cell), degrees[3];
        if (end < at || end > piece->ids[0] ||
            (is_hexahedron(arrays + TYPES, cell) &&
             !swap_last_edges(ids + at, end - at,
                              vtkp_degrees_at(arrays + DEGREES, cell, degrees))))
            return VTKP_DAMAGED(
                call, "the nodes of cell %" PRId64 " fit no hexahedron, or its offset is wrong",
                cell);
        at = end;
    }
    return VTKP_OK;
}

/* Leaves `ids` empty if the piece has no such hexahedra. */
static int load_reordered(const struct vtkp_call *call, const struct vtkp_piece *piece,
                          const struct vtkp_stored *connectivity, struct vtkp_cursor *arrays,
                          struct vtkp_buffer *ids)
{
    VTKP_TRY(vtkp_open_cursor(call, piece, VTKP_CELL_LIST, "types", piece->cells, arrays + TYPES));
    int64_t cell = 0, count = piece->ids[0];
    while (cell < piece->cells && !is_hexahedron(arrays + TYPES, cell))
        cell++;
    if (cell == piece->cells)
        return VTKP_OK;
    VTKP_TRY(vtkp_need_values(call, connectivity, count));
    uint64_t size = (uint64_t)count * sizeof(int64_t);
    if (size > SIZE_MAX || !vtkp_buffer_reserve(ids, (size_t)size))
        return VTKP_OUT_OF_MEMORY(call->error);
    ids->size = (size_t)size;
    VTKP_TRY(vtkp_read_values(call, connectivity, 0, count, VTKP_INT64, ids->bytes));
    return reorder(call, piece, arrays, (int64_t *)(void *)ids->bytes);
}

int vtkp_modernise_hexahedra(const struct vtkp_call *call, struct vtkp_piece *piece,
                             struct vtkp_stored *connectivity)
{
    if (!piece->file->has_old_node_order || !piece->has_old_hexahedra)
        return VTKP_OK;
    struct vtkp_cursor arrays[ARRAYS] = { { .call = NULL } };
    struct vtkp_buffer ids = { .allocator = call->allocator };
    int status =
        vtkp_close_cursors(arrays, ARRAYS, load_reordered(call, piece, connectivity, arrays, &ids));
    if (status == VTKP_OK)
        piece->has_old_hexahedra = ids.size > 0;
    if (status == VTKP_OK && ids.size > 0)
        status = vtkp_replace_stored(call, connectivity, VTKP_INT64, &ids);
    vtkp_buffer_free(&ids);
    return status;
}
