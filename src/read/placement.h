/* Where a box of a piece's tuples goes in the destination. */
#ifndef VTKP_READ_PLACEMENT_H
#define VTKP_READ_PLACEMENT_H

#include "array/scatter.h"
#include "array/transpose.h"
#include "read/stored.h"

/* The view takes the tuples of the whole array from `first` on. */
struct vtkp_destination {
    struct vtkp_view view;
    int64_t first;
    bool is_in_callers_cache; /* The calling thread has just read it, and no boxes overlap in it. */
};

/* Its upper bounds are excluded, and x comes first. */
struct vtkp_grid_box {
    int64_t low[3], high[3];
};

/* A list of tuples is a box with one row. */
struct vtkp_placement {
    int64_t dims[3];         /* These are the dimensions of the stored array, */
    int64_t low[3], high[3]; /* and this is the box within it, with its upper bounds excluded. */
    int64_t origin[3];       /* The stored array's first tuple has this index in the whole. */
    /* These are the dimensions of the whole. */
    int64_t whole[3];
    int64_t shift; /* It is added to each value. */
};

/* A placement for a destination in which y or z runs faster than x. */
struct vtkp_transposed_placement {
    struct vtkp_transposition transposition;
    int64_t first; /* It is added to the index of a stored value. */
    /* This many values should be transposed together. It is 0 if the box is placed row by row
     * instead. */
    int64_t band_values;
};

/* Plans the transposing of stored values of this type. The box must not be narrowed yet. */
struct vtkp_transposed_placement
vtkp_transposed_placement(const struct vtkp_placement *box,
                          const struct vtkp_destination *destination, int type);

/* Narrows the box to the destination: exactly if it is one row, or else to whole rows or slices.
 * Returns the stored values from its first to its last, which may be none. */
struct vtkp_interval vtkp_narrow(struct vtkp_placement *box,
                                 const struct vtkp_destination *destination);

/* Gives a box of the stored array that holds all that the destination takes of it. */
struct vtkp_grid_box vtkp_box_for_range(const struct vtkp_placement *box,
                                        const struct vtkp_destination *destination);

/* Cuts the box down to `wanted`, which is a box of the whole. From then on, `wanted` counts as the
 * whole. */
VTKP_INLINE void vtkp_clip(struct vtkp_placement *box, const struct vtkp_grid_box *wanted)
{
    for (int axis = 0; axis < 3; axis++) {
        box->origin[axis] -= wanted->low[axis];
        box->whole[axis] = wanted->high[axis] - wanted->low[axis];
        box->low[axis] = VTKP_MAX(box->low[axis], -box->origin[axis]);
        box->high[axis] = VTKP_MIN(box->high[axis], box->whole[axis] - box->origin[axis]);
    }
}

VTKP_INLINE bool vtkp_is_empty_box(const struct vtkp_placement *box)
{
    return box->low[0] >= box->high[0] || box->low[1] >= box->high[1] ||
           box->low[2] >= box->high[2];
}

VTKP_INLINE int64_t vtkp_tuples_in_box(const struct vtkp_placement *box)
{
    return vtkp_is_empty_box(box) ? 0
                                  : (box->high[0] - box->low[0]) * (box->high[1] - box->low[1]) *
                                        (box->high[2] - box->low[2]);
}

/* Gives the index of the first stored value in the box from `value` on, or INT64_MAX if there is
 * none. A tuple has `width` values. */
int64_t vtkp_next_in_box(const struct vtkp_placement *box, int64_t width, int64_t value);

/* Gives the end of the last stored value in the box before `end`. There must be one. */
int64_t vtkp_end_in_box(const struct vtkp_placement *box, int64_t width, int64_t end);

/* Gives the address in the destination of a stored value. Returns NULL unless the box is one row
 * that can be copied there as it is. */
uint8_t *vtkp_target_of(const struct vtkp_placement *box,
                        const struct vtkp_destination *destination, int type, int64_t value);

/* Puts stored values, from index `first` on, where they belong in the destination. Returns false if
 * one does not fit the view's type. */
bool vtkp_place(const struct vtkp_placement *box, const struct vtkp_destination *destination,
                int64_t first, struct vtkp_values values);

#endif
