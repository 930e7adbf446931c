/* Copies one box of a transposition, through tiles that stay in L1. */
#ifndef VTKP_ARRAY_TILES_H
#define VTKP_ARRAY_TILES_H

#include "array/transpose.h"

/* Longer tuples fill their cache lines by themselves. */
enum { VTKP_LARGEST_ELEMENT = 128 };

struct vtkp_tuple_bounds {
    int64_t low[3], high[3];
};

/* Whether the components of a tuple follow each other in memory. */
VTKP_INLINE bool vtkp_has_packed_tuples(const vtkp_array *array)
{
    return array->components == 1 ||
           (!array->component_data && array->component_stride == vtkp_type_size(array->type));
}

/* Copies the range's part of a box that lies within the range and is not empty. */
void vtkp_copy_tiles(const struct vtkp_transposition *transposition,
                     const struct vtkp_tuple_bounds *box, struct vtkp_packed_range range,
                     bool gathers);

#endif
