/* Opens an array of a legacy file, however it is encoded. */
#ifndef VTKP_READ_LEGACY_ARRAY_H
#define VTKP_READ_LEGACY_ARRAY_H

#include "read/legacy/file.h"

/* This is the back end's `open_array`. */
int vtkp_open_legacy_array(const struct vtkp_call *call, const struct vtkp_input_file *file,
                           const void *handle, bool only_measures, struct vtkp_stored *stored);

#endif
