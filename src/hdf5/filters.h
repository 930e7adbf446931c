/* Makes the datasets whose chunks are written directly, with the filters that decode those. */
#ifndef VTKP_HDF5_FILTERS_H
#define VTKP_HDF5_FILTERS_H

#include "hdf5/objects.h"

/* Refuses options that HDF5 cannot follow, and supplies the codec that only this add-on links. */
int vtkp_h5_adapt_settings(const struct vtkp_call *call, struct vtkp_settings *settings);

/* Returns an id to close. The rounding is that of the array's plan. */
hid_t vtkp_h5_chunked(struct vtkp_h5 *h5, hid_t parent, const char *name,
                      const struct vtkp_shape *shape, const struct vtkp_settings *settings,
                      const struct vtkp_rounding *rounding);

#endif
