/* The core knows an HDF5 file when it sees one, but only the add-on can read it. */
#ifndef VTKP_READ_HDF5_FILE_H
#define VTKP_READ_HDF5_FILE_H

#include "read/backend.h"

/* If the file is HDF5, gives it `hdf5_backend`, or fails if that is NULL. Any other file stays as
 * it is. */
int vtkp_notice_hdf5(const struct vtkp_call *call, const struct vtkp_backend *hdf5_backend,
                     struct vtkp_input_file *file);

#endif
