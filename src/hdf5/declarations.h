/* The kind and the arrays of a node, in the form of a script's arguments.
 *
 * The first rank that has a piece of the node declares them, since the others may have none. If no
 * rank has one at some step, the series recalls them. */
#ifndef VTKP_HDF5_DECLARATIONS_H
#define VTKP_HDF5_DECLARATIONS_H

#include "hdf5/layout.h"

/* Refuses an array of the document that VTKHDF cannot hold. */
int vtkp_check_h5_arrays(const struct vtkp_h5_layout *layout, const struct vtkp_document *document);

/* Appends the document's kind, frame and arrays to the script. The arrays of the cells are left
 * out, because they follow from the kind. */
void vtkp_declare_document(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                           const struct vtkp_document *document);

/* Sets the kind and the frame of a unit that has its declarations and `has_faces`. Returns the
 * number of its arrays. */
int64_t vtkp_take_kind(struct vtkp_h5_unit *unit);

/* Fills in the unit's arrays, and gives them the shares of this rank's pieces. */
int vtkp_list_h5_arrays(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit,
                        const struct vtkp_bundle *bundle);

#endif
