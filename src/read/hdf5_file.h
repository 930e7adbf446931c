/* The core knows an HDF5 file when it sees one, but only the add-on can read it. */
#ifndef VTKP_READ_HDF5_FILE_H
#define VTKP_READ_HDF5_FILE_H

#include "read/backend.h"

/* Gives the file the add-on's back end if it is HDF5, and fails if that is NULL. */
int vtkp_notice_hdf5(const struct vtkp_call *call, const struct vtkp_backend *hdf5_backend,
                     struct vtkp_input_file *file);

#endif
