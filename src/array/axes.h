/* Describes the memory of a view by other axes. */
#ifndef VTKP_ARRAY_AXES_H
#define VTKP_ARRAY_AXES_H

#include "array/view.h"

/* Both return a view that borrows from the given one, and may lack its padding. */

/* The result has the same values in the order in which they lie in memory, or as near to it as a
 * view can. */
struct vtkp_view vtkp_in_memory_order(const struct vtkp_view *view);

/* `copy` has the view's values, packed in memory order. The result describes that copy, and gives
 * the values in the view's own order again. */
struct vtkp_view vtkp_view_of_sorted_copy(const struct vtkp_view *view, int type, const void *copy);

/* Gives the view's tuples these extents. Returns false if no strides can. */
bool vtkp_reshape(const struct vtkp_view *view, const int64_t extent[3], vtkp_array *reshaped);

#endif
