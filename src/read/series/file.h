/* The back end for ParaView's .series, which lists the files of steps in JSON. */
#ifndef VTKP_READ_SERIES_FILE_H
#define VTKP_READ_SERIES_FILE_H

#include "read/backend.h"

extern const struct vtkp_backend vtkp_series_backend;

#endif
