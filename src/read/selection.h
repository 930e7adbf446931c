/* What a read asks for, and which box of each piece's share goes where for it. */
#ifndef VTKP_READ_SELECTION_H
#define VTKP_READ_SELECTION_H

#include "read/pieces.h"
#include "read/placement.h"

struct vtkp_selection {
    struct vtkp_item *item; /* It must have been counted. */
    struct vtkp_destination destination;
    /* If it is not NULL, the destination takes this box of the grid, whose indices start at 0. */
    const struct vtkp_grid_box *box;
};

/* Gives the number of the item's points or cells along an axis of an extent. */
VTKP_INLINE int64_t vtkp_tuples_along(const struct vtkp_item *item, const int64_t extent[6],
                                      int64_t axis)
{
    const int64_t points = vtkp_points_along(extent, axis);
    return points - (item->domain == VTKP_OF_CELLS && points > 1);
}

/* Visits the pieces' boxes in the order in which they must be placed, until a visit fails. A visit
 * may change the box, which is not yet narrowed to a range. */
int vtkp_visit_boxes(vtkp_reader *reader, const struct vtkp_selection *selection,
                     int (*visit)(void *state, struct vtkp_placement *box,
                                  struct vtkp_piece *piece),
                     void *state);

/* Tells whether two pieces have values for the same tuple of the item. */
bool vtkp_boxes_overlap(const vtkp_reader *reader, const struct vtkp_item *item);

#endif
