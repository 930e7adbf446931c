/* Decides where the arrays go in their datasets, and what an earlier step has stored already.
 *
 * A chunk is never written twice. So each step starts a new one in every dataset that it adds to,
 * and VTK's offsets in time skip the rest of the one before. */
#ifndef VTKP_HDF5_PLACE_H
#define VTKP_HDF5_PLACE_H

#include "hdf5/layout.h"

/* Sets the placement of each array that is due, on all ranks. The arrays must have been measured.
 * The first call also sets the states of the units, so all the geometry must be due in it. */
int vtkp_place_h5_arrays(struct vtkp_h5_layout *layout);

/* Returns the number of partitions that the file lists for a mesh. */
int64_t vtkp_listed_parts(const struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit);

/* Returns a digest of what all steps of a series must share: their blocks, or their levels. */
struct vtkp_digest vtkp_digest_of_tree(const struct vtkp_h5_layout *layout);

/* The path of the note in which a series stores that digest. */
#define VTKP_H5_TREE_NOTE "/"

#endif
