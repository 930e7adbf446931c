/* All of a VTKHDF file but its chunks. */
#ifndef VTKP_HDF5_SKELETON_H
#define VTKP_HDF5_SKELETON_H

#include "hdf5/driver.h"
#include "hdf5/piece.h"

/* `records` has those of all pieces in turn. The first is the document's, and the only one with
 * field data. The driver comes with its tail's allocator and position. */
int vtkp_build_skeleton(const struct vtkp_document *document, const uint8_t *records,
                        int64_t pieces, struct vtkp_h5_driver *driver);

/* Refuses an image that VTK could not read. */
int vtkp_check_whole_extent(const vtkp_dataset *dataset, const int64_t whole[6],
                            struct vtkp_error *error);

#endif
