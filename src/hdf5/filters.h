/* Declares the filters of datasets whose chunks are written directly. */
#ifndef VTKP_HDF5_FILTERS_H
#define VTKP_HDF5_FILTERS_H

#include <vtkpress/hdf5.h>

#include "block/entry.h"

/* Refuses options that HDF5 cannot follow. */
int vtkp_h5_check_settings(const struct vtkp_call *call, const struct vtkp_settings *settings);

/* Adds the filters that decode the shape's chunks to the properties of a new dataset. `max_error`
 * is 0 for an array without an absolute or relative bound. Returns a negative number on failure. */
herr_t vtkp_h5_declare_filters(hid_t properties, const struct vtkp_method *method,
                               const struct vtkp_shape *shape, double max_error);

#endif
