/* Lets the ranks tell each other of their pieces and arrays, so that all have the same layout. */
#ifndef VTKP_HDF5_MAKE_LAYOUT_H
#define VTKP_HDF5_MAKE_LAYOUT_H

#include "hdf5/layout.h"

/* It is collective, and the census must have found the ranks' bundles alike. `step` is NULL for a
 * file without steps. Free the layout whatever the status. */
int vtkp_make_layout(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle,
                     struct vtkp_h5_ranks ranks, const struct vtkp_h5_step *step);

#endif
