/* Declares the filters of datasets whose chunks are written directly. */
#ifndef VTKP_HDF5_FILTERS_H
#define VTKP_HDF5_FILTERS_H

#include <vtkpress/hdf5.h>

/* Registers the delta filter with HDF5, and adds it to the properties of a new dataset. So the file
 * does not depend on HDF5_PLUGIN_PATH, and the host can read what it wrote. The filter takes its
 * parameters from the dataset. They ask for exact values, so that a later write or copy adds no
 * error to the one that is recorded. Returns a negative number if HDF5 fails. */
herr_t vtkp_h5_declare_delta(hid_t properties);

#endif
