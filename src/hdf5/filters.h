/* Makes the datasets whose chunks are written directly, with the filters that decode those. */
#ifndef VTKP_HDF5_FILTERS_H
#define VTKP_HDF5_FILTERS_H

#include "hdf5/objects.h"
#include "hdf5/placement.h"

/* Refuses options that HDF5 cannot follow, and supplies the codec that only this add-on links. */
int vtkp_h5_adapt_settings(const struct vtkp_call *call, struct vtkp_settings *settings);

enum vtkp_h5_filter vtkp_h5_filter_of(const struct vtkp_settings *settings);

/* Returns the properties of a new dataset. It is chunked unless the shape has no chunks. */
hid_t vtkp_h5_storage(struct vtkp_h5 *h5, const struct vtkp_h5_placement *placement);

/* Registers the delta filter with HDF5, so that what is written does not depend on
 * HDF5_PLUGIN_PATH, and the host program can read it back. */
herr_t vtkp_h5_register_delta(void);

#endif
