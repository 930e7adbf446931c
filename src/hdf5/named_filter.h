/* Declares a filter under a name of our own.
 *
 * HDF5 has no call for that. It stores the name of the plugin that is loaded when the file is
 * flushed, or none, so a file would depend on its surroundings. But a filter that was read from a
 * file keeps its name. So a small file is made in memory, its filter is renamed, and it is read. */
#ifndef VTKP_HDF5_NAMED_FILTER_H
#define VTKP_HDF5_NAMED_FILTER_H

#include "hdf5/objects.h"

/* The name has exactly this size with its NUL. */
enum { VTKP_FILTER_NAME_SIZE = 8 };

/* Returns the properties of a new dataset with that one filter, for H5Pmodify_filter() and
 * H5Pset_chunk() to complete. No plugin is loaded. */
hid_t vtkp_h5_named_filter(struct vtkp_h5 *h5, unsigned number,
                           const char name[VTKP_FILTER_NAME_SIZE]);

#endif
