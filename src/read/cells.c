#include "read/cells.h"

#include "read/queue.h"

enum { ALL = -1, HIGHEST_DEGREE = 1 << 20 };

struct integers {
    int64_t *at;
    int64_t count;
};

static int load_stored(const struct vtkp_call *call, const struct vtkp_stored *stored,
                       int64_t first, int64_t count, struct integers *integers)
{
    if (!vtkp_is_type(stored->type))
        return VTKP_DAMAGED(call, "it must hold numbers, not be of type %s",
                            vtkp_type_name(stored->type));
    count = count == ALL ? stored->values : count;
    VTKP_TRY(vtkp_need_values(call, stored, first + count));
    *integers =
        (struct integers){ vtkp_allocate_zeros(call->allocator, count, sizeof(int64_t)), count };
    return integers->at ? vtkp_read_values(call, stored, first, count, VTKP_INT64, integers->at)
                        : VTKP_OUT_OF_MEMORY(call->error);
}

/* The caller releases the integers whatever the status. */
static int load(const struct vtkp_call *call, const struct vtkp_piece *piece, int place,
                const char *name, int64_t first, int64_t count, struct integers *integers)
{
    const struct vtkp_declaration *array = vtkp_declared(piece->part, place, name);
    if (!array)
        return VTKP_DAMAGED(call, "the array '%s' is missing", name);
    struct vtkp_stored stored;
    int status = vtkp_open_array(call, piece->file, array->handle, false, &stored);
    if (status == VTKP_OK)
        status = load_stored(call, &stored, first, count, integers);
    vtkp_close_stored(call, &stored);
    vtkp_blame(call->error, status, "'%s'", name);
    return status;
}

static int release(const struct vtkp_call *call, struct integers *lists, size_t count, int status)
{
    for (size_t i = 0; i < count; i++)
        vtkp_release(call->allocator, lists[i].at);
    return status;
}

int vtkp_count_ids(const struct vtkp_call *call, struct vtkp_piece *piece, int list)
{
    if (piece->ids[list] != VTKP_UNKNOWN)
        return VTKP_OK;
    struct integers last = { NULL, 0 };
    int status = load(call, piece, VTKP_CELL_LIST + list, "offsets",
                      piece->part->list_cells[list] - 1, 1, &last);
    if (status == VTKP_OK && (last.at[0] < 0 || last.at[0] > VTKP_LARGEST_ARRAY / 8))
        status = VTKP_DAMAGED(call, "the last offset is %" PRId64, last.at[0]);
    if (status == VTKP_OK)
        piece->ids[list] = last.at[0];
    return release(call, &last, 1, status);
}

static void append_integer(struct vtkp_buffer *faces, int64_t value)
{
    vtkp_append(faces, &value, sizeof value);
}

static bool is_range(int64_t begin, int64_t end, const struct integers *within)
{
    return begin >= 0 && begin <= end && end <= within->count;
}

static void append_face(struct vtkp_buffer *faces, const int64_t *ids, int64_t count, int64_t shift)
{
    append_integer(faces, count);
    for (int64_t i = 0; i < count; i++)
        append_integer(faces, (int64_t)((uint64_t)ids[i] + (uint64_t)shift));
}

/* Both return the first cell whose faces are wrong, or the number of cells. */
static int64_t copy_old_faces(const struct integers *types, const struct integers *ends,
                              const struct integers *stream, int64_t shift,
                              struct vtkp_buffer *faces)
{
    for (int64_t cell = 0, at = 0; cell < types->count; cell++) {
        int64_t end = ends->at[cell];
        if (types->at[cell] != VTKP_POLYHEDRON)
            continue;
        if (!is_range(at + 1, end, stream))
            return cell;
        append_integer(faces, stream->at[at]);
        for (int64_t left = stream->at[at++]; left > 0; left--) {
            if (at == end || stream->at[at] < 0 || stream->at[at] >= end - at)
                return cell;
            append_face(faces, stream->at + at + 1, stream->at[at], shift);
            at += 1 + stream->at[at];
        }
        at = end;
    }
    return types->count;
}

static int64_t convert_new_faces(const struct integers *lists, int64_t shift,
                                 struct vtkp_buffer *faces)
{
    const struct integers *types = lists, *cell_ends = lists + 1, *ids = lists + 2,
                          *face_ends = lists + 3, *cell_faces = lists + 4;
    /* A face belongs to two cells at most. Far more would let a small file fill the memory. */
    size_t most = 4 * (size_t)(types->count + ids->count + face_ends->count) * sizeof(int64_t);
    for (int64_t cell = 0, at = 0; cell < types->count; at = cell_ends->at[cell++]) {
        if (!is_range(at, cell_ends->at[cell], cell_faces))
            return cell;
        if (types->at[cell] != VTKP_POLYHEDRON)
            continue;
        append_integer(faces, cell_ends->at[cell] - at);
        for (; at < cell_ends->at[cell]; at++) {
            int64_t face = cell_faces->at[at];
            if (face < 0 || face >= face_ends->count)
                return cell;
            int64_t begin = face > 0 ? face_ends->at[face - 1] : 0;
            if (!is_range(begin, face_ends->at[face], ids) || faces->size > most)
                return cell;
            append_face(faces, ids->at + begin, face_ends->at[face] - begin, shift);
        }
    }
    return types->count;
}

static bool has_type(const struct integers *types, int type, int other_type)
{
    for (int64_t cell = 0; cell < types->count; cell++)
        if (types->at[cell] == type || types->at[cell] == other_type)
            return true;
    return false;
}

static int load_faces(const struct vtkp_call *call, const struct vtkp_piece *piece,
                      struct integers *lists, struct vtkp_buffer *faces)
{
    static const char *const old_names[] = { "faceoffsets", "faces", NULL };
    static const char *const new_names[] = { "polyhedron_offsets", "face_connectivity",
                                             "face_offsets", "polyhedron_to_faces", NULL };
    VTKP_TRY(load(call, piece, VTKP_CELL_LIST, "types", 0, piece->cells, lists));
    if (!has_type(lists, VTKP_POLYHEDRON, VTKP_POLYHEDRON))
        return VTKP_OK;
    bool is_new =
        vtkp_declared(piece->part, VTKP_CELL_LIST, "face_connectivity") &&
        !(piece->file->prefers_old_faces && vtkp_declared(piece->part, VTKP_CELL_LIST, "faces"));
    for (int i = 0; (is_new ? new_names : old_names)[i]; i++)
        VTKP_TRY(load(call, piece, VTKP_CELL_LIST, (is_new ? new_names : old_names)[i], 0,
                      i == 0 ? piece->cells : ALL, lists + 1 + i));
    int64_t cell = is_new ? convert_new_faces(lists, piece->first_point, faces)
                          : copy_old_faces(lists, lists + 1, lists + 2, piece->first_point, faces);
    return cell < piece->cells
               ? VTKP_DAMAGED(call, "the faces of cell %" PRId64 " are damaged", cell)
               : VTKP_OK;
}

int vtkp_open_faces(const struct vtkp_call *call, const struct vtkp_piece *piece,
                    struct vtkp_stored *faces)
{
    struct integers lists[5] = { { NULL, 0 } };
    struct vtkp_buffer values = { .allocator = call->allocator };
    int status = piece->cells > 0 ? load_faces(call, piece, lists, &values) : VTKP_OK;
    if (status == VTKP_OK)
        status = vtkp_replace_stored(call, faces, VTKP_INT64, &values);
    vtkp_buffer_free(&values);
    return release(call, lists, VTKP_COUNT_OF(lists), status);
}

/* Returns false if the degrees do not fit the nodes. */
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

static int reorder(const struct vtkp_call *call, struct vtkp_piece *piece, struct integers *lists,
                   struct vtkp_stored *connectivity)
{
    struct integers *types = lists, *ends = lists + 1, *ids = lists + 2, *degrees = lists + 3;
    VTKP_TRY(load(call, piece, VTKP_CELL_LIST, "types", 0, piece->cells, types));
    piece->has_old_hexahedra = has_type(types, VTKP_LAGRANGE_HEXAHEDRON, VTKP_BEZIER_HEXAHEDRON);
    if (!piece->has_old_hexahedra)
        return VTKP_OK;
    VTKP_TRY(load(call, piece, VTKP_CELL_LIST, "offsets", 0, piece->cells, ends));
    VTKP_TRY(load_stored(call, connectivity, 0, piece->ids[0], ids));
    for (const struct vtkp_map_entry *at = piece->part->arrays.first; at && !degrees->at;
         at = at->next)
        if (at->number == VTKP_CELL_DATA &&
            ((struct vtkp_declaration *)at->value)->roles >> VTKP_ROLE_HIGHER_ORDER_DEGREES & 1)
            VTKP_TRY(load(call, piece, VTKP_CELL_DATA, at->name, 0, 3 * piece->cells, degrees));
    for (int64_t cell = 0, at = 0; cell < piece->cells; at = ends->at[cell++]) {
        bool is_hexahedron = types->at[cell] == VTKP_LAGRANGE_HEXAHEDRON ||
                             types->at[cell] == VTKP_BEZIER_HEXAHEDRON;
        if (!is_range(at, ends->at[cell], ids) ||
            (is_hexahedron && !swap_last_edges(ids->at + at, ends->at[cell] - at,
                                               degrees->at ? degrees->at + 3 * cell : NULL)))
            return VTKP_DAMAGED(
                call, "the nodes of cell %" PRId64 " fit no hexahedron, or its offset is wrong",
                cell);
    }
    size_t size = (size_t)ids->count * sizeof *ids->at;
    struct vtkp_buffer reordered = { call->allocator, (uint8_t *)ids->at, size, size, false };
    ids->at = NULL;
    return vtkp_replace_stored(call, connectivity, VTKP_INT64, &reordered);
}

int vtkp_modernise_hexahedra(const struct vtkp_call *call, struct vtkp_piece *piece,
                             struct vtkp_stored *connectivity)
{
    if (!piece->file->has_old_node_order || !piece->has_old_hexahedra)
        return VTKP_OK;
    struct integers lists[4] = { { NULL, 0 } };
    return release(call, lists, VTKP_COUNT_OF(lists), reorder(call, piece, lists, connectivity));
}
