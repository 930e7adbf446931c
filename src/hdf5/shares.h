/* Where the pieces of a unit lie within its arrays. */
#ifndef VTKP_HDF5_SHARES_H
#define VTKP_HDF5_SHARES_H

#include "hdf5/layout.h"

/* Whether the array has the axes of a grid. Any other is a list of tuples. */
bool vtkp_spans_grid(const struct vtkp_h5_array *array);

/* Returns the number of pieces that have a share of the array, on any rank. */
int64_t vtkp_count_shares(const struct vtkp_h5_array *array);

/* Returns the box that a piece's share takes in the joined array. For a list, `*rows` is the number
 * of rows before the piece, and is advanced past it. A grid does not use it. */
struct vtkp_tuple_box vtkp_box_of_share(const struct vtkp_h5_array *array, int64_t piece,
                                        int64_t *rows);

/* Returns the uncut shape of what all pieces have of the array. */
struct vtkp_shape vtkp_joined_shape(const struct vtkp_h5_array *array);

/* Gives the lengths of a shape's axes without its components, in the form of a box. */
void vtkp_lengths_as_box(const struct vtkp_shape *shape, const int64_t *lengths, int64_t box[3]);

#endif
