/* What has to be worked out from a piece's cells: the number of ids, and the order of nodes. */
#ifndef VTKP_READ_CELLS_H
#define VTKP_READ_CELLS_H

#include "read/cursor.h"

/* Sets piece->ids[list], which is the last offset. */
int vtkp_count_ids(const struct vtkp_call *call, struct vtkp_piece *piece, int list);

/* Fails unless the ids from `begin` up to `end`, shifted by `first_point`, are below `points`. */
VTKP_INLINE int vtkp_check_ids(struct vtkp_cursor *ids, int64_t begin, int64_t end,
                               int64_t first_point, int64_t points)
{
    for (int64_t i = begin; i < end; i++) {
        uint64_t id = (uint64_t)vtkp_integer_at(ids, i) + (uint64_t)first_point;
        if (VTKP_RARELY(id >= (uint64_t)points))
            return VTKP_DAMAGED(ids->call,
                                "point id %" PRId64 " is out of range; there are %" PRId64
                                " points, numbered from 0",
                                (int64_t)id, points);
    }
    return VTKP_OK;
}

/* Opens the degrees of the piece's cells, or leaves the cursor closed if it has none. */
int vtkp_open_degrees(const struct vtkp_call *call, const struct vtkp_piece *piece,
                      struct vtkp_cursor *degrees);

/* Puts the three degrees of a cell into `storage` and returns that, or returns NULL if the cursor
 * is closed. */
const int64_t *vtkp_degrees_at(struct vtkp_cursor *degrees, int64_t cell, int64_t storage[3]);

/* If the piece has higher-order hexahedra in the old order, replaces its connectivity by one in
 * today's order. */
int vtkp_modernise_hexahedra(const struct vtkp_call *call, struct vtkp_piece *piece,
                             struct vtkp_stored *connectivity);

#endif
