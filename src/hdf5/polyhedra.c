#include "hdf5/polyhedra.h"

#include "dataset/faces.h"

/* A fetch starts at the mark before its first value, so it walks at most this many cells in
 * vain. */
enum { CELLS_PER_MARK = 64 };

/* The values that a fetch wants of one array. */
struct wanted {
    enum vtkp_face_array array;
    int64_t first, end;
    int size;
    uint8_t *to;
};

static void offer(const struct wanted *wanted, enum vtkp_face_array array, int64_t index,
                  int64_t value)
{
    if (wanted->array == array && index >= wanted->first && index < wanted->end)
        vtkp_store_integer(wanted->to + (index - wanted->first) * wanted->size, wanted->size,
                           (uint64_t)value);
}

/* Moves the mark past one cell, whose counts are sound. Returns false for a wrong point id, or if
 * the cursor has failed. */
static bool pass_cell(struct vtkp_cell_cursor *cursor, struct vtkp_face_mark *mark,
                      const struct wanted *wanted)
{
    const struct vtkp_topology *topology = cursor->topology;
    struct vtkp_pager *stream = &cursor->parts[VTKP_FACES];
    const bool is_polyhedron = vtkp_type_of_cell(cursor, mark->cells) == VTKP_POLYHEDRON;
    for (int64_t faces = is_polyhedron ? vtkp_pager_integer(stream, mark->position++) : 0;
         faces > 0; faces--) {
        const int64_t points = vtkp_pager_integer(stream, mark->position++);
        for (int64_t i = 0; wanted->array == VTKP_FACE_POINTS && i < points; i++) {
            const int64_t id = vtkp_pager_integer(stream, mark->position + i);
            if (!vtkp_is_point_id(topology, id))
                return false;
            offer(wanted, VTKP_FACE_POINTS, mark->ids + i, id - topology->cells.first_id);
        }
        mark->position += points;
        mark->ids += points;
        offer(wanted, VTKP_FACE_ENDS, mark->faces++, mark->ids);
    }
    offer(wanted, VTKP_ENDS_OF_CELLS, mark->cells++, mark->faces);
    return cursor->error.status == VTKP_OK;
}

int vtkp_mark_polyhedra(struct vtkp_polyhedra *polyhedra, const struct vtkp_topology *topology,
                        const struct vtkp_call *call)
{
    const int64_t cells = topology->cells.count;
    struct vtkp_face_mark *mark = &polyhedra->end;
    polyhedra->topology = topology;
    polyhedra->marks = vtkp_allocate_zeros(call->allocator, vtkp_divide_up(cells, CELLS_PER_MARK),
                                           sizeof *polyhedra->marks);
    if (!polyhedra->marks)
        return VTKP_OUT_OF_MEMORY(call->error);
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    while (mark->cells < cells &&
           (vtkp_type_of_cell(&cursor, mark->cells) != VTKP_POLYHEDRON ||
            vtkp_skip_polyhedron(&cursor.parts[VTKP_FACES], mark->position) >= 0)) {
        if (mark->cells % CELLS_PER_MARK == 0)
            polyhedra->marks[mark->cells / CELLS_PER_MARK] = *mark;
        pass_cell(&cursor, mark, &(struct wanted){ .array = VTKP_FACE_ARRAYS });
    }
    VTKP_TRY(vtkp_cell_cursor_status(&cursor, call->error));
    if (mark->cells < cells || mark->position != vtkp_view_values(topology->faces))
        return VTKP_FAIL(call->error, VTKP_ERROR_DATA, "the faces do not match the cells");
    return VTKP_OK;
}

static int64_t values_before(const struct vtkp_face_mark *mark, enum vtkp_face_array array)
{
    return array == VTKP_FACE_POINTS     ? mark->ids
           : array == VTKP_ENDS_OF_CELLS ? mark->cells
                                         : mark->faces;
}

static const uint8_t *walk(const struct vtkp_source *source, enum vtkp_face_array array,
                           int64_t first, int64_t count, uint8_t *scratch)
{
    const struct vtkp_polyhedra *polyhedra = source->state;
    const struct wanted wanted = { array, first, first + count, vtkp_type_size(source->type),
                                   scratch };
    int64_t low = 0;
    for (int64_t high = vtkp_divide_up(polyhedra->end.cells, CELLS_PER_MARK); high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        *(values_before(&polyhedra->marks[middle], array) <= first ? &low : &high) = middle;
    }
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, polyhedra->topology);
    for (struct vtkp_face_mark mark = polyhedra->marks[low];
         values_before(&mark, array) < wanted.end;)
        if (!pass_cell(&cursor, &mark, &wanted))
            return vtkp_fetched_cells(&cursor, source, NULL);
    return scratch;
}

static const uint8_t *fetch_face_points(const struct vtkp_source *source, int64_t first,
                                        int64_t count, uint8_t *scratch)
{
    return walk(source, VTKP_FACE_POINTS, first, count, scratch);
}

static const uint8_t *fetch_face_ends(const struct vtkp_source *source, int64_t first,
                                      int64_t count, uint8_t *scratch)
{
    return walk(source, VTKP_FACE_ENDS, first, count, scratch);
}

static const uint8_t *fetch_ends_of_cells(const struct vtkp_source *source, int64_t first,
                                          int64_t count, uint8_t *scratch)
{
    return walk(source, VTKP_ENDS_OF_CELLS, first, count, scratch);
}

static const uint8_t *fetch_faces_of_cells(const struct vtkp_source *source, int64_t first,
                                           int64_t count, uint8_t *scratch)
{
    const int size = vtkp_type_size(source->type);
    for (int64_t i = 0; i < count; i++)
        vtkp_store_integer(scratch + i * size, size, (uint64_t)(first + i));
    return scratch;
}

struct vtkp_source vtkp_polyhedra_source(const struct vtkp_polyhedra *polyhedra,
                                         enum vtkp_face_array array, int type)
{
    return (struct vtkp_source){ type, 1, values_before(&polyhedra->end, array), polyhedra,
                                 .fetch = array == VTKP_FACE_POINTS      ? fetch_face_points
                                          : array == VTKP_FACE_ENDS      ? fetch_face_ends
                                          : array == VTKP_FACES_OF_CELLS ? fetch_faces_of_cells
                                                                         : fetch_ends_of_cells };
}
