/* The reader's back end for VTKHDF. */
#ifndef VTKP_HDF5_READ_BACKEND_H
#define VTKP_HDF5_READ_BACKEND_H

#include "read/backend.h"

extern const struct vtkp_backend vtkp_h5_backend;

#endif
