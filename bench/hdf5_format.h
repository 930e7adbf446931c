/* Puts a sample into an HDF5 file as the dataset "values", in its own shape. */
#ifndef BENCH_HDF5_FORMAT_H
#define BENCH_HDF5_FORMAT_H

#include "samples.h"

#if VTKP_HAVE_HDF5
#include <hdf5.h>

hid_t create_file(const char *path);

/* Returns the status of vtkp_hdf5_write_array(). */
int write_directly(hid_t file, const struct sample *sample, vtkp_context *context);
void write_through_filters(hid_t file, const struct sample *sample, hid_t properties);
void read_values(hid_t file, const struct sample *destination);

/* Returns properties with the chunks of the file's dataset, and with shuffle and gzip 4. */
hid_t gzip_in_same_chunks(hid_t file);
#endif

#endif
