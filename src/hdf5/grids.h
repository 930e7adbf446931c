/* Where the pieces of a unit lie within its arrays. */
#ifndef VTKP_HDF5_GRIDS_H
#define VTKP_HDF5_GRIDS_H

#include "hdf5/layout.h"

/* Makes one grid of a unit's pieces, with axes and an origin that VTK can read. */
int vtkp_join_grid(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit,
                   const struct vtkp_bundle *bundle);

/* Makes the boxes of a level in 2-D one cell thick, since VTK takes all AMR in VTKHDF for 3-D. */
int vtkp_thicken_boxes(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *level);

/* Whether the array has the axes of a grid. Any other is a list of tuples. */
bool vtkp_spans_grid(const struct vtkp_h5_array *array);

/* Returns the number of pieces that have a share of the array, on any rank. */
int64_t vtkp_count_shares(const struct vtkp_h5_array *array);

/* Returns the box of a piece's share. In a list, `rows` counts those of the pieces before, and
 * moves on. */
struct vtkp_tuple_box vtkp_box_of_share(const struct vtkp_h5_array *array, int64_t piece,
                                        int64_t *rows);

/* Returns the uncut shape of what all pieces have of the array. */
struct vtkp_shape vtkp_joined_shape(const struct vtkp_h5_array *array);

/* Gives the lengths of a shape's axes without its components, in the form of a box. */
void vtkp_lengths_as_box(const struct vtkp_shape *shape, const int64_t *lengths, int64_t box[3]);

#endif
