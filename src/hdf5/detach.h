/* Makes a layout independent of its dataset, so that the background can write it. */
#ifndef VTKP_HDF5_DETACH_H
#define VTKP_HDF5_DETACH_H

#include "hdf5/layout.h"

/* Copies the shares that are to be stored into `copies`, or in mode `borrow` only those that the
 * caller does not own. The arrays have been placed. */
int vtkp_detach_layout(struct vtkp_h5_layout *layout, struct vtkp_buffer *copies);

#endif
