/* The chunks of a dataset that joins several pieces, or grows from step to step. */
#ifndef VTKP_HDF5_CUTS_H
#define VTKP_HDF5_CUTS_H

#include "hdf5/layout.h"

/* Chooses the chunks of `shape`, which is that of the array joined over all its pieces. */
void vtkp_cut_joined(const struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                     struct vtkp_shape *shape);

#endif
