#include "read/cells.h"

#include "read/catalog.h"
#include "read/expand.h"

enum { ALL = -1, HIGHEST_DEGREE = 1 << 20 };

struct integers {
    int64_t *at;
    int64_t count;
};

static int load_stored(struct vtkp_stored *stored, int64_t first, int64_t count,
                       struct integers *integers)
{
    count = count == ALL ? stored->values : count;
    VTKP_TRY(vtkp_need_values(stored, first + count));
    integers->at = vtkp_allocate_zeros(&stored->context->allocator, count, sizeof *integers->at);
    if (!integers->at)
        return VTKP_OUT_OF_MEMORY(&stored->context->error);
    integers->count = count;
    return vtkp_expand_integers(stored, first, count, integers->at);
}

/* Release the integers whatever the status. */
static int load(const struct vtkp_piece *piece, const struct vtkp_node *element, const char *name,
                int64_t first, int64_t count, struct integers *integers)
{
    struct vtkp_error *error = &piece->file->context->error;
    const struct vtkp_node *array = vtkp_array_named(element, name);
    if (!array)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the array '%s' is missing", name);
    struct vtkp_stored stored;
    int status = vtkp_open_stored(piece->file, array, &stored);
    if (status == VTKP_OK)
        status = load_stored(&stored, first, count, integers);
    vtkp_close_stored(&stored);
    vtkp_blame(error, status, "'%s'", name);
    return status;
}

static void release(const vtkp_reader *reader, struct integers *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vtkp_release(&reader->context->allocator, lists[i].at);
}

int vtkp_count_ids(const vtkp_reader *reader, struct vtkp_piece *piece, int list)
{
    if (piece->list_cells[list] == 0)
        piece->ids[list] = 0;
    if (piece->ids[list] != VTKP_UNKNOWN)
        return VTKP_OK;
    struct integers last = { NULL, 0 };
    int status = load(piece, vtkp_cells_element(reader, piece, list), "offsets",
                      piece->list_cells[list] - 1, 1, &last);
    if (status == VTKP_OK && (last.at[0] < 0 || last.at[0] > VTKP_LARGEST_ARRAY / 8))
        status = VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA, "the last offset is %" PRId64,
                           last.at[0]);
    if (status == VTKP_OK)
        piece->ids[list] = last.at[0];
    release(reader, &last, 1);
    return status;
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

static int load_faces(const vtkp_reader *reader, const struct vtkp_piece *piece, int64_t shift,
                      struct integers *lists, struct vtkp_buffer *faces)
{
    static const char *const old_names[] = { "faceoffsets", "faces", NULL };
    static const char *const new_names[] = { "polyhedron_offsets", "face_connectivity",
                                             "face_offsets", "polyhedron_to_faces", NULL };
    const struct vtkp_node *element = vtkp_cells_element(reader, piece, 0);
    VTKP_TRY(load(piece, element, "types", 0, piece->cells, lists));
    if (!has_type(lists, VTKP_POLYHEDRON, VTKP_POLYHEDRON))
        return VTKP_OK;
    bool is_new = vtkp_array_named(element, "face_connectivity") &&
                  (piece->file->version >= 203 || !vtkp_array_named(element, "faces"));
    for (int i = 0; (is_new ? new_names : old_names)[i]; i++)
        VTKP_TRY(load(piece, element, (is_new ? new_names : old_names)[i], 0,
                      i == 0 ? piece->cells : ALL, lists + 1 + i));
    int64_t cell = is_new ? convert_new_faces(lists, shift, faces)
                          : copy_old_faces(lists, lists + 1, lists + 2, shift, faces);
    if (cell < piece->cells)
        return VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA,
                         "the faces of cell %" PRId64 " are damaged", cell);
    return vtkp_buffer_status(faces, &reader->context->error);
}

int vtkp_gather_faces(const vtkp_reader *reader, const struct vtkp_piece *piece, int64_t shift,
                      struct vtkp_buffer *faces)
{
    struct integers lists[5] = { { NULL, 0 } };
    int status = piece->cells > 0 ? load_faces(reader, piece, shift, lists, faces) : VTKP_OK;
    release(reader, lists, VTKP_COUNT_OF(lists));
    return status;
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

static int reorder(const vtkp_reader *reader, struct vtkp_piece *piece, struct integers *lists,
                   struct vtkp_stored *connectivity)
{
    struct integers *types = lists, *ends = lists + 1, *ids = lists + 2, *degrees = lists + 3;
    const struct vtkp_node *element = vtkp_cells_element(reader, piece, 0),
                           *cell_data = vtkp_child(piece->node, "CellData");
    const char *degrees_name = vtkp_attribute(cell_data, "HigherOrderDegrees");
    VTKP_TRY(load(piece, element, "types", 0, piece->cells, types));
    piece->has_old_hexahedra = has_type(types, VTKP_LAGRANGE_HEXAHEDRON, VTKP_BEZIER_HEXAHEDRON);
    if (!piece->has_old_hexahedra)
        return VTKP_OK;
    VTKP_TRY(load(piece, element, "offsets", 0, piece->cells, ends));
    VTKP_TRY(load_stored(connectivity, 0, piece->ids[0], ids));
    if (degrees_name && vtkp_array_named(cell_data, degrees_name))
        VTKP_TRY(load(piece, cell_data, degrees_name, 0, 3 * piece->cells, degrees));
    for (int64_t cell = 0, at = 0; cell < piece->cells; at = ends->at[cell++]) {
        bool is_hexahedron = types->at[cell] == VTKP_LAGRANGE_HEXAHEDRON ||
                             types->at[cell] == VTKP_BEZIER_HEXAHEDRON;
        if (!is_range(at, ends->at[cell], ids) ||
            (is_hexahedron && !swap_last_edges(ids->at + at, ends->at[cell] - at,
                                               degrees->at ? degrees->at + 3 * cell : NULL)))
            return VTKP_FAIL(
                &reader->context->error, VTKP_ERROR_DATA,
                "the nodes of cell %" PRId64 " fit no hexahedron, or its offset is wrong", cell);
    }
    size_t size = (size_t)ids->count * sizeof *ids->at;
    struct vtkp_buffer reordered = { &reader->context->allocator, (uint8_t *)ids->at, size, size,
                                     false };
    ids->at = NULL;
    return vtkp_replace_stored(connectivity, VTKP_INT64, &reordered);
}

int vtkp_modernise_hexahedra(const vtkp_reader *reader, struct vtkp_piece *piece,
                             struct vtkp_stored *connectivity)
{
    if (piece->file->version >= 201 || reader->kind->cell_lists != 1 || !piece->has_old_hexahedra)
        return VTKP_OK;
    struct integers lists[4] = { { NULL, 0 } };
    int status = reorder(reader, piece, lists, connectivity);
    release(reader, lists, VTKP_COUNT_OF(lists));
    return status;
}
