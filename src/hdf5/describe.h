/* Writes the script that describes a VTKHDF file or one step, apart from where its chunks lie. */
#ifndef VTKP_HDF5_DESCRIBE_H
#define VTKP_HDF5_DESCRIBE_H

#include "hdf5/layout.h"

/* It runs on rank 0, once all arrays have been placed and prepared. */
int vtkp_describe_layout(struct vtkp_buffer *script, struct vtkp_h5_layout *layout);

/* Describes an empty mesh, which VTK opens without complaint. */
void vtkp_describe_no_steps(struct vtkp_buffer *script);

#endif
