/* Finds the first cell that is wrong, and says how. Speed does not matter here. */
#include "base/number.h"
#include "dataset/cell_types.h"
#include "dataset/faces.h"

#define REFUSE_CELL(error, ...) VTKP_FAIL(error, VTKP_ERROR_DATA, __VA_ARGS__)

static int check_ids(const struct vtkp_topology *topology, struct vtkp_pager *ids, int64_t begin,
                     int64_t end, struct vtkp_error *error)
{
    for (int64_t i = begin; i < end; i++) {
        int64_t id = vtkp_pager_integer(ids, i);
        if (!vtkp_is_point_id(topology, id))
            return REFUSE_CELL(error,
                               "point id %" PRId64 " is out of range; there are %" PRId64
                               " points, numbered from %d",
                               id, topology->points, topology->cells.first_id);
    }
    return VTKP_OK;
}

static int check_faces(struct vtkp_cell_cursor *cursor, int64_t *position, struct vtkp_error *error)
{
    const struct vtkp_topology *topology = cursor->topology;
    struct vtkp_pager *faces = &cursor->parts[VTKP_FACES];
    if (!topology->faces)
        return REFUSE_CELL(
            error, "a polyhedron needs faces; call vtkp_set_faces() after setting the cells");
    int64_t end = vtkp_skip_polyhedron(faces, *position);
    if (end < 0)
        return REFUSE_CELL(error,
                           "its faces, from position %" PRId64
                           ", are missing, have under 3 points, or run past the end",
                           *position);
    for (int64_t at = *position + 1, face = 0; at < end; face++) {
        int64_t next = at + 1 + vtkp_pager_integer(faces, at);
        VTKP_TRY(vtkp_blame(error, check_ids(topology, faces, at + 1, next, error), "face %" PRId64,
                            face));
        at = next;
    }
    *position = end;
    return VTKP_OK;
}

static int check_cell(struct vtkp_cell_cursor *cursor, int64_t cell, int64_t *face_position,
                      struct vtkp_error *error)
{
    const struct vtkp_topology *topology = cursor->topology;
    int64_t type = vtkp_type_of_cell(cursor, cell), shift = topology->cells.first_offset;
    int64_t begin = vtkp_end_of_cell(cursor, cell - 1), end = vtkp_end_of_cell(cursor, cell);
    int64_t given_end = (int64_t)((uint64_t)end + (uint64_t)shift), storage[3];
    if (!vtkp_is_cell_type(type))
        return REFUSE_CELL(error, "unknown cell type %" PRId64, type);
    if (end < begin)
        return REFUSE_CELL(error, "the offsets decrease, from %" PRId64 " to %" PRId64,
                           begin + shift, given_end);
    if (end > topology->ids)
        return REFUSE_CELL(
            error, "its offset %" PRId64 " lies beyond the %" PRId64 " ids of the connectivity",
            given_end, topology->ids);
    const int64_t *degrees = vtkp_degrees_of_cell(cursor, cell, storage);
    if (!vtkp_cell_has_its_nodes(topology, (int)type, end - begin, degrees))
        return vtkp_refuse_nodes((int)type, end - begin, degrees, error);
    VTKP_TRY(check_ids(topology, &cursor->parts[VTKP_CONNECTIVITY], begin, end, error));
    if (cell + 1 == topology->cells.count && end < topology->ids)
        return REFUSE_CELL(error,
                           "it is the last, but its offset %" PRId64 " leaves %" PRId64
                           " ids of the connectivity unused",
                           given_end, topology->ids - end);
    return type == VTKP_POLYHEDRON ? check_faces(cursor, face_position, error) : VTKP_OK;
}

static int check_cells(struct vtkp_cell_cursor *cursor, struct vtkp_error *error)
{
    const struct vtkp_topology *topology = cursor->topology;
    int64_t face_position = 0;
    for (int64_t cell = 0; cell < topology->cells.count && !topology->cells.is_one_per_point;
         cell++) {
        int status = check_cell(cursor, cell, &face_position, error);
        if (status != VTKP_OK)
            return vtkp_blame(error, status, "cell %" PRId64 "%s", cell,
                              topology->cells.first_id ? " (counted from 0)" : "");
    }
    if (topology->faces && face_position < vtkp_view_values(topology->faces))
        return REFUSE_CELL(error,
                           "the faces have %" PRId64 " values, but the polyhedra use only %" PRId64,
                           vtkp_view_values(topology->faces), face_position);
    return VTKP_OK;
}

int vtkp_find_bad_cell(const struct vtkp_topology *topology, struct vtkp_error *error)
{
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    struct vtkp_error fault;
    fenv_t host; /* degrees may be floats */
    vtkp_enter_default_arithmetic(&host);
    int status = check_cells(&cursor, &fault);
    vtkp_leave_default_arithmetic(&host);
    if (status == VTKP_OK || cursor.error.status != VTKP_OK)
        return VTKP_OK;
    *error = fault;
    return status;
}
