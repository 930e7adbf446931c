/* One thread's access to the values of a list of cells, wherever they come from. */
#ifndef VTKP_DATASET_CELL_CURSOR_H
#define VTKP_DATASET_CELL_CURSOR_H

#include "dataset/topology.h"

/* It must stay where it is. */
struct vtkp_cell_cursor {
    const struct vtkp_topology *topology;
    struct vtkp_error error; /* If a callback has failed, what was read since means nothing. */
    struct vtkp_pager parts[VTKP_FACES + 1], degrees;
};

void vtkp_start_cell_cursor(struct vtkp_cell_cursor *cursor, const struct vtkp_topology *topology);

/* Passes the cursor's failure on to `error`, which may be NULL. */
int vtkp_cell_cursor_status(const struct vtkp_cell_cursor *cursor, struct vtkp_error *error);

/* Ends a fetch: returns `values`, or NULL if the cursor has failed. */
VTKP_INLINE const uint8_t *vtkp_fetched_cells(const struct vtkp_cell_cursor *cursor,
                                              const struct vtkp_source *source,
                                              const uint8_t *values)
{
    return vtkp_cell_cursor_status(cursor, source->error) == VTKP_OK ? values : NULL;
}

VTKP_INLINE int64_t vtkp_type_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell)
{
    return cursor->topology->types ? vtkp_pager_integer(&cursor->parts[VTKP_TYPES], cell)
                                   : cursor->topology->cells.type;
}

/* Returns where a cell ends in the connectivity, counted from 0. Cell -1 ends at 0. */
VTKP_INLINE int64_t vtkp_end_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell)
{
    const struct vtkp_cell_list *cells = &cursor->topology->cells;
    if (!cells->has_offsets || cell < 0)
        return (cell + 1) * cells->nodes;
    uint64_t offset =
        (uint64_t)vtkp_pager_integer(&cursor->parts[VTKP_OFFSETS], cell + cells->leading_offsets);
    return (int64_t)(offset - (uint64_t)cells->first_offset);
}

/* Returns `degrees`, filled in, or NULL if the mesh has none. */
const int64_t *vtkp_degrees_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell,
                                    int64_t degrees[3]);

#endif
