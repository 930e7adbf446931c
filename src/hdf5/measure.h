/* Looks at the values of the arrays that are due, on all ranks. */
#ifndef VTKP_HDF5_MEASURE_H
#define VTKP_HDF5_MEASURE_H

#include "hdf5/layout.h"

/* Sets their ranges, losses and findings, and plans the rounding of their shares. In a step, the
 * geometry and static arrays get digests. */
int vtkp_measure_h5_arrays(struct vtkp_h5_layout *layout);

#endif
