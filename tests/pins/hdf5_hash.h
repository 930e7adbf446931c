/* HDF5's own metadata differs between its versions, so only what vtkpress decides is hashed: names,
 * types, shapes, attributes, filters, the stored bytes of each chunk, and the values. */
#ifndef VTKP_TESTS_PINS_HDF5_HASH_H
#define VTKP_TESTS_PINS_HDF5_HASH_H

#include "pins.h"

/* Hashes the file and removes it. In a .vtkhdf, vtkpress also decides where each chunk lies. */
struct hash take_hdf5_output(const char *path);

#endif
