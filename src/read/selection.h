/* What a read asks for, and which box of each piece's share goes where for it. */
#ifndef VTKP_READ_SELECTION_H
#define VTKP_READ_SELECTION_H

#include "read/placement.h"
#include "read/reader.h"

struct vtkp_selection {
    struct vtkp_item *item; /* It must have been counted. */
    struct vtkp_destination destination;
    /* If it is not NULL, the destination takes this box of the grid, whose indices start at 0. */
    const struct vtkp_grid_box *box;
};

/* Gives the numbers of tuples along x, y and z of the points or cells of a structured dataset. */
void vtkp_grid_of(const vtkp_reader *reader, const struct vtkp_item *item, int64_t dims[3]);

/* Visits the pieces' boxes in the order in which they must be placed, until a visit fails. A visit
 * may change the box, which is not yet narrowed to a range. */
int vtkp_visit_boxes(vtkp_reader *reader, const struct vtkp_selection *selection,
                     int (*visit)(void *state, struct vtkp_placement *box,
                                  struct vtkp_piece *piece),
                     void *state);

bool vtkp_boxes_overlap(const vtkp_reader *reader, const struct vtkp_item *item);

#endif
