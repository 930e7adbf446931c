/* Joins the pieces of a grid, and adapts its origin and flat axes to what VTK can read. */
#ifndef VTKP_HDF5_GRIDS_H
#define VTKP_HDF5_GRIDS_H

#include "hdf5/layout.h"

/* Makes one grid of a unit's pieces, with axes and an origin that VTK can read. */
int vtkp_join_grid(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit,
                   const struct vtkp_bundle *bundle);

/* Makes the boxes of a level in 2-D one cell thick, since VTK takes all AMR in VTKHDF for 3-D. */
int vtkp_thicken_boxes(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *level);

#endif
