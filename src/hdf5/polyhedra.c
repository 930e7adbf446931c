#include "hdf5/polyhedra.h"

#include "dataset/faces.h"

/* A fetch walks this many cells in vain at most. */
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

/* Moves the mark past one cell, whose counts are sound. Returns false for a wrong point id. */
static bool pass_cell(const struct vtkp_topology *topology, struct vtkp_face_mark *mark,
                      const struct wanted *wanted)
{
    const bool is_polyhedron = vtkp_type_of_cell(topology, mark->cells) == VTKP_POLYHEDRON;
    for (int64_t faces = is_polyhedron ? vtkp_view_integer(topology->faces, mark->position++) : 0;
         faces > 0; faces--) {
        const int64_t points = vtkp_view_integer(topology->faces, mark->position++);
        for (int64_t i = 0; wanted->array == VTKP_FACE_POINTS && i < points; i++) {
            const int64_t id = vtkp_view_integer(topology->faces, mark->position + i);
            if (!vtkp_is_point_id(topology, id))
                return false;
            offer(wanted, VTKP_FACE_POINTS, mark->ids + i, id - topology->cells.first_id);
        }
        mark->position += points;
        mark->ids += points;
        offer(wanted, VTKP_FACE_ENDS, mark->faces++, mark->ids);
    }
    offer(wanted, VTKP_ENDS_OF_CELLS, mark->cells++, mark->faces);
    return true;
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
    while (mark->cells < cells && (vtkp_type_of_cell(topology, mark->cells) != VTKP_POLYHEDRON ||
                                   vtkp_skip_polyhedron(topology->faces, mark->position) >= 0)) {
        if (mark->cells % CELLS_PER_MARK == 0)
            polyhedra->marks[mark->cells / CELLS_PER_MARK] = *mark;
        pass_cell(topology, mark, &(struct wanted){ .array = VTKP_FACE_ARRAYS });
    }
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
    for (struct vtkp_face_mark mark = polyhedra->marks[low];
         values_before(&mark, array) < wanted.end;)
        if (!pass_cell(polyhedra->topology, &mark, &wanted))
            return NULL;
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
