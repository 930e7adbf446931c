#include "dataset/faces.h"

/* To reach its first cell, a block walks past fewer cells than this. Each mark takes 8 bytes. */
enum { CELLS_PER_MARK = 256 };

int64_t vtkp_skip_polyhedron(struct vtkp_pager *faces, int64_t position)
{
    int64_t end = vtkp_view_values(faces->view);
    int64_t count = position < end ? vtkp_pager_integer(faces, position++) : 0;
    if (count < 1)
        return -1;
    for (; count > 0; count--) {
        int64_t points = position < end ? vtkp_pager_integer(faces, position++) : 0;
        if (points < 3 || points > end - position)
            return -1;
        position += points;
    }
    return position;
}

int vtkp_mark_faces(struct vtkp_topology *topology, const struct vtkp_allocator *allocator,
                    struct vtkp_error *error)
{
    int64_t cells = topology->cells.count, position = 0;
    topology->face_marks =
        vtkp_allocate_zeros(allocator, vtkp_divide_up(cells, CELLS_PER_MARK), sizeof(int64_t));
    if (!topology->face_marks)
        return VTKP_OUT_OF_MEMORY(error);
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    for (int64_t cell = 0; cell < cells && position >= 0; cell++) {
        if (cell % CELLS_PER_MARK == 0)
            topology->face_marks[cell / CELLS_PER_MARK] = position;
        if (vtkp_type_of_cell(&cursor, cell) == VTKP_POLYHEDRON)
            position = vtkp_skip_polyhedron(&cursor.parts[VTKP_FACES], position);
    }
    VTKP_TRY(vtkp_cell_cursor_status(&cursor, error));
    if (position != vtkp_view_values(topology->faces))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the faces do not match the cells");
    return VTKP_OK;
}

static int64_t mark_before(const struct vtkp_topology *topology, int64_t position)
{
    const int64_t marks = vtkp_divide_up(topology->cells.count, CELLS_PER_MARK);
    return topology->face_marks[vtkp_last_at_most(topology->face_marks, marks, position)];
}

/* Tells counts from ids as the faces go by. */
struct walk {
    int64_t next_count; /* its position */
    int64_t faces_left;
};

static void pass_count(struct walk *walk, int64_t count)
{
    walk->next_count += walk->faces_left > 0 ? 1 + count : 1;
    walk->faces_left = walk->faces_left > 0 ? walk->faces_left - 1 : count;
}

const uint8_t *vtkp_fetch_faces(const struct vtkp_source *source, int64_t first, int64_t count,
                                uint8_t *scratch)
{
    enum { BATCH = 512 };
    const struct vtkp_topology *topology = source->state;
    int size = vtkp_type_size(source->type);
    uint64_t first_id = (uint64_t)topology->cells.first_id, signs = 0;
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    struct vtkp_pager *faces = &cursor.parts[VTKP_FACES];
    struct walk walk = { mark_before(topology, first), 0 };
    while (walk.next_count < first)
        pass_count(&walk, vtkp_pager_integer(faces, walk.next_count));

    for (int64_t at = first; at < first + count; at += BATCH) {
        int64_t values[BATCH], batch = VTKP_MIN(first + count - at, (int64_t)BATCH);
        int64_t counts[BATCH], places[BATCH], found = 0;
        vtkp_pager_integers(faces, at, batch, values);
        /* Each count is replaced by a valid id for a moment, so that one plain loop checks all
         * values. */
        for (; walk.next_count < at + batch; found++) {
            places[found] = walk.next_count - at;
            counts[found] = values[places[found]];
            values[places[found]] = (int64_t)first_id;
            pass_count(&walk, counts[found]);
        }
        for (int64_t i = 0; i < batch; i++) {
            uint64_t id = (uint64_t)values[i] - first_id;
            signs |= id | ((uint64_t)topology->points - 1 - id);
            values[i] = (int64_t)id;
        }
        for (int64_t i = 0; i < found; i++)
            values[places[i]] = counts[i];
        vtkp_store_integers(scratch + (at - first) * size, size, values, batch);
    }
    return vtkp_fetched_cells(&cursor, source, signs >> 63 ? NULL : scratch);
}

const uint8_t *vtkp_fetch_face_offsets(const struct vtkp_source *source, int64_t first,
                                       int64_t count, uint8_t *scratch)
{
    const struct vtkp_topology *topology = source->state;
    int size = vtkp_type_size(source->type);
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    int64_t position = topology->face_marks[first / CELLS_PER_MARK];
    for (int64_t cell = first - first % CELLS_PER_MARK; cell < first + count; cell++) {
        bool is_polyhedron = vtkp_type_of_cell(&cursor, cell) == VTKP_POLYHEDRON;
        if (is_polyhedron)
            position = vtkp_skip_polyhedron(&cursor.parts[VTKP_FACES], position);
        if (cell >= first)
            vtkp_store_integer(scratch + (cell - first) * size, size,
                               is_polyhedron ? (uint64_t)position : UINT64_MAX);
    }
    return vtkp_fetched_cells(&cursor, source, scratch);
}

const uint8_t *vtkp_fetch_placeholder_faces(const struct vtkp_source *source, int64_t first,
                                            int64_t count, uint8_t *scratch)
{
    (void)first;
    return memset(scratch, 0, (size_t)(count * vtkp_type_size(source->type)));
}

const uint8_t *vtkp_fetch_placeholder_face_offsets(const struct vtkp_source *source, int64_t first,
                                                   int64_t count, uint8_t *scratch)
{
    int size = vtkp_type_size(source->type);
    memset(scratch, -1, (size_t)(count * size));
    if (first == 0)
        vtkp_store_integer(scratch, size, 1);
    return scratch;
}
