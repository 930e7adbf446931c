/* The layouts of VTKHDF's kinds. Each function fills in the leaf's file, whose kind is set. */
#ifndef VTKP_HDF5_READ_KINDS_H
#define VTKP_HDF5_READ_KINDS_H

#include "hdf5/read/piece.h"

/* Describes an UnstructuredGrid or PolyData. */
void vtkp_h5_describe_mesh(struct vtkp_h5_leaf *leaf);

/* Describes an image, a rectilinear grid or a structured grid. */
void vtkp_h5_describe_grid(const struct vtkp_h5_leaf *leaf);

/* AMR is a multiblock: each level is a block, which holds its boxes as images. */
void vtkp_h5_describe_amr(const struct vtkp_h5_leaf *leaf);
void vtkp_h5_describe_amr_box(const struct vtkp_h5_leaf *leaf, const struct vtkp_h5_node *node);

#endif
