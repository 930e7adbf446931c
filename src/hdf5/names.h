/* The names in a VTKHDF file that both the writer and the reader need. */
#ifndef VTKP_HDF5_NAMES_H
#define VTKP_HDF5_NAMES_H

#include "dataset/dataset.h"

#define VTKP_H5_ROOT "/VTKHDF"

/* In a series of vtkpress, this follows the superblock. */
#define VTKP_H5_SERIES_MARK "vtkpress steps"

/* An attribute with this name, followed by a number, names that component of its array. */
#define VTKP_H5_COMPONENT_NAME "ComponentName"

/* The groups of PolyData, in the order of its lists of cells. */
extern const char *const vtkp_h5_list_names[VTKP_MOST_CELL_LISTS];

/* The coordinates of a rectilinear grid along each axis, and their offsets in a series. */
extern const char *const vtkp_h5_coordinate_names[3];
extern const char *const vtkp_h5_coordinate_offset_names[3];

#endif
