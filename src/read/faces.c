#include "read/faces.h"

#include "read/cells.h"

/* The old layout has only the first three of these arrays, and its IDS also holds the numbers of
 * faces and of their points. */
enum { TYPES, CELL_ENDS, IDS, FACE_ENDS, CELL_FACES, ARRAYS };

/* A face belongs to two cells at most, so sound faces stay well within this multiple of their
 * arrays. */
enum { MOST_GROWTH = 4 };

struct walk {
    const struct vtkp_call *call;
    const struct vtkp_piece *piece;
    struct vtkp_buffer *out; /* The values are only counted if it is NULL. */
    int64_t points;          /* The ids are checked against this, unless it is VTKP_UNKNOWN. */
    int64_t values, old_position;
    bool is_new;
    struct vtkp_cursor arrays[ARRAYS];
};

static int refuse(const struct walk *walk)
{
    return VTKP_DAMAGED(walk->call, "its faces are damaged");
}

static void put(struct walk *walk, int64_t value)
{
    uint8_t *end = vtkp_buffer_reserve(walk->out, sizeof value);
    if (end) {
        memcpy(end, &value, sizeof value);
        walk->out->size += sizeof value;
    }
}

static int begin_polyhedron(struct walk *walk, int64_t faces)
{
    walk->values++;
    if (walk->out)
        put(walk, faces);
    return faces < 1 && walk->points != VTKP_UNKNOWN ? VTKP_DAMAGED(walk->call, "it has no faces")
                                                     : VTKP_OK;
}

static int take_face(struct walk *walk, int64_t face, int64_t begin, int64_t end)
{
    uint64_t shift = (uint64_t)walk->piece->first_point;
    walk->values += 1 + end - begin;
    if (walk->out) {
        put(walk, end - begin);
        for (int64_t i = begin; i < end; i++)
            put(walk, (int64_t)((uint64_t)vtkp_integer_at(walk->arrays + IDS, i) + shift));
    }
    if (walk->points == VTKP_UNKNOWN)
        return VTKP_OK;
    int status = end - begin < 3 ? VTKP_DAMAGED(walk->call, "it has under 3 points")
                                 : vtkp_check_ids(walk->arrays + IDS, begin, end,
                                                  walk->piece->first_point, walk->points);
    return status == VTKP_OK ? status
                             : vtkp_blame(walk->call->error, status, "face %" PRId64, face);
}

static int take_old_polyhedron(struct walk *walk, int64_t cell)
{
    struct vtkp_cursor *ids = walk->arrays + IDS;
    int64_t at = walk->old_position, end = vtkp_integer_at(walk->arrays + CELL_ENDS, cell);
    if (!vtkp_is_range(at + 1, end, ids))
        return refuse(walk);
    int64_t faces = vtkp_integer_at(ids, at++);
    VTKP_TRY(begin_polyhedron(walk, faces));
    for (int64_t face = 0; face < faces; face++) {
        int64_t count = at < end ? vtkp_integer_at(ids, at++) : -1;
        if (count < 0 || count > end - at)
            return refuse(walk);
        VTKP_TRY(take_face(walk, face, at, at + count));
        at += count;
    }
    walk->old_position = end;
    return VTKP_OK;
}

static int take_new_polyhedron(struct walk *walk, int64_t cell)
{
    struct vtkp_cursor *arrays = walk->arrays;
    int64_t first = cell > 0 ? vtkp_integer_at(arrays + CELL_ENDS, cell - 1) : 0;
    int64_t last = vtkp_integer_at(arrays + CELL_ENDS, cell);
    int64_t known_faces = arrays[FACE_ENDS].stored.values;
    int64_t most = MOST_GROWTH * (walk->piece->cells + arrays[IDS].stored.values + known_faces);
    if (!vtkp_is_range(first, last, arrays + CELL_FACES))
        return refuse(walk);
    VTKP_TRY(begin_polyhedron(walk, last - first));
    for (int64_t at = first; at < last; at++) {
        int64_t face = vtkp_integer_at(arrays + CELL_FACES, at);
        if (face < 0 || face >= known_faces)
            return refuse(walk);
        int64_t begin = face > 0 ? vtkp_integer_at(arrays + FACE_ENDS, face - 1) : 0;
        int64_t end = vtkp_integer_at(arrays + FACE_ENDS, face);
        if (!vtkp_is_range(begin, end, arrays + IDS) || walk->values > most)
            return refuse(walk);
        VTKP_TRY(take_face(walk, at - first, begin, end));
    }
    return VTKP_OK;
}

static int open_layout(struct walk *walk)
{
    static const char *const names[][ARRAYS] = {
        { [CELL_ENDS] = "faceoffsets", "faces" },
        { [CELL_ENDS] = "polyhedron_offsets",
          "face_connectivity",
          "face_offsets",
          "polyhedron_to_faces" },
    };
    const struct vtkp_piece *piece = walk->piece;
    bool has_old = vtkp_declared(piece->part, VTKP_CELL_LIST, "faces"),
         has_new = vtkp_declared(piece->part, VTKP_CELL_LIST, "face_connectivity");
    if (!has_old && !has_new)
        return VTKP_DAMAGED(walk->call, VTKP_LACKS_FACES);
    walk->is_new = has_new && !(has_old && piece->file->prefers_old_faces);
    for (int i = CELL_ENDS; i < ARRAYS && names[walk->is_new][i]; i++)
        VTKP_TRY(vtkp_open_cursor(walk->call, piece, VTKP_CELL_LIST, names[walk->is_new][i],
                                  i == CELL_ENDS ? piece->cells : 0, walk->arrays + i));
    return VTKP_OK;
}

static int take_polyhedron(struct walk *walk, int64_t cell)
{
    if (!walk->arrays[CELL_ENDS].call)
        VTKP_TRY(open_layout(walk));
    return walk->is_new ? take_new_polyhedron(walk, cell) : take_old_polyhedron(walk, cell);
}

static int walk_faces(struct walk *walk)
{
    int64_t cells = walk->piece->cells;
    int status = cells > 0 ? vtkp_open_cursor(walk->call, walk->piece, VTKP_CELL_LIST, "types",
                                              cells, walk->arrays + TYPES)
                           : VTKP_OK;
    for (int64_t cell = 0; status == VTKP_OK && cell < cells; cell++) {
        if (vtkp_integer_at(walk->arrays + TYPES, cell) == VTKP_POLYHEDRON)
            status = take_polyhedron(walk, cell);
        if (status != VTKP_OK)
            vtkp_blame(walk->call->error, status, "cell %" PRId64, cell);
    }
    return vtkp_close_cursors(walk->arrays, ARRAYS, status);
}

int vtkp_count_faces(const struct vtkp_call *call, struct vtkp_piece *piece)
{
    struct walk walk = { call, piece, .points = VTKP_UNKNOWN };
    VTKP_TRY(walk_faces(&walk));
    piece->face_values = walk.values;
    return VTKP_OK;
}

int vtkp_open_faces(const struct vtkp_call *call, const struct vtkp_piece *piece,
                    struct vtkp_stored *faces)
{
    struct vtkp_buffer values = { .allocator = call->allocator };
    uint64_t size = (uint64_t)piece->face_values * sizeof(int64_t);
    int status = size <= SIZE_MAX && vtkp_buffer_reserve(&values, (size_t)size)
                     ? walk_faces(&(struct walk){ call, piece, &values, .points = VTKP_UNKNOWN })
                     : VTKP_OUT_OF_MEMORY(call->error);
    if (status == VTKP_OK)
        status = vtkp_replace_stored(call, faces, VTKP_INT64, &values);
    vtkp_buffer_free(&values);
    return status;
}

int vtkp_check_faces(const struct vtkp_call *call, const struct vtkp_piece *piece, int64_t points)
{
    return walk_faces(&(struct walk){ call, piece, .points = points });
}
