/* Moves a box of a piece's tuples to its place in a destination. */
#ifndef VTKP_READ_PLACEMENT_H
#define VTKP_READ_PLACEMENT_H

#include "read/expand.h"

/* Tuples `first` and on of the whole array go into the view. */
struct vtkp_destination {
    struct vtkp_view view;
    int64_t first;
    struct vtkp_progress *progress; /* or NULL */
};

/* A list of tuples is a box with one row. */
struct vtkp_placement {
    int64_t dims[3];         /* of the stored array */
    int64_t low[3], high[3]; /* the box within it, upper bounds excluded */
    int64_t origin[3];       /* the index in the whole of its tuple 0 */
    int64_t whole[3];
    int64_t shift; /* added to each value */
};

/* Whether the destination may want any of it. */
bool vtkp_is_wanted(struct vtkp_placement placement, const struct vtkp_destination *destination);

int vtkp_place(struct vtkp_stored *stored, struct vtkp_placement placement,
               const struct vtkp_destination *destination);

#endif
