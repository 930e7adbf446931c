/* A box of a piece's array, and where it lies in a dataset. */
#ifndef VTKP_HDF5_READ_SLAB_H
#define VTKP_HDF5_READ_SLAB_H

#include "hdf5/read/dataset.h"

/* An array's directions, fastest first: its component, and then x, y and z. A list has only x. */
enum { VTKP_H5_COMPONENT, VTKP_H5_X, VTKP_H5_DIRECTIONS = 4, VTKP_H5_NO_AXIS = -1 };

struct vtkp_h5_slab {
    struct vtkp_h5_dataset *dataset;
    /* A direction in which the box is one thick needs no axis of the dataset. */
    int axis[VTKP_H5_DIRECTIONS];
    /* The array's index 0 lies at this place in the dataset. Along an axis that belongs to no
     * direction, such as that of the steps, the whole box lies there. */
    int64_t origin[VTKP_H5_MOST_AXES];
    int64_t low[VTKP_H5_DIRECTIONS], high[VTKP_H5_DIRECTIONS]; /* The second is excluded. */
};

VTKP_INLINE int64_t vtkp_h5_slab_values(const struct vtkp_h5_slab *slab)
{
    int64_t values = 1;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++)
        values *= slab->high[direction] - slab->low[direction];
    return values;
}

/* Gives the box in the dataset's own axes. */
VTKP_INLINE void vtkp_h5_bounds(const struct vtkp_h5_slab *slab, int64_t start[VTKP_H5_MOST_AXES],
                                int64_t count[VTKP_H5_MOST_AXES])
{
    for (int axis = 0; axis < VTKP_H5_MOST_AXES; axis++) {
        start[axis] = slab->origin[axis];
        count[axis] = 1;
    }
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        const int axis = slab->axis[direction];
        if (axis == VTKP_H5_NO_AXIS)
            continue;
        start[axis] += slab->low[direction];
        count[axis] = slab->high[direction] - slab->low[direction];
    }
}

/* Gives the end of the `chunks` chunks that start with the one in which `index` lies, or else the
 * end of the box. */
VTKP_INLINE int64_t vtkp_h5_chunks_end(const struct vtkp_h5_slab *slab, int direction,
                                       int64_t index, int64_t chunks)
{
    const int axis = slab->axis[direction];
    if (axis == VTKP_H5_NO_AXIS)
        return slab->high[direction];
    const int64_t length = slab->dataset->chunk[axis], origin = slab->origin[axis];
    return VTKP_MIN(((origin + index) / length + chunks) * length - origin, slab->high[direction]);
}

/* The box must not be empty. */
VTKP_INLINE int64_t vtkp_h5_chunks_along(const struct vtkp_h5_slab *slab, int direction)
{
    const int axis = slab->axis[direction];
    if (axis == VTKP_H5_NO_AXIS)
        return 1;
    const int64_t length = slab->dataset->chunk[axis], origin = slab->origin[axis];
    return (origin + slab->high[direction] - 1) / length -
           (origin + slab->low[direction]) / length + 1;
}

VTKP_INLINE int64_t vtkp_h5_slab_chunks(const struct vtkp_h5_slab *slab)
{
    int64_t chunks = 1;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++)
        chunks *= vtkp_h5_chunks_along(slab, direction);
    return chunks;
}

#endif
