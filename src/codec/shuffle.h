/* HDF5's shuffle filter: all first bytes of the values, then all second bytes, and so on. */
#ifndef VTKP_CODEC_SHUFFLE_H
#define VTKP_CODEC_SHUFFLE_H

#include "base/bits.h"

/* `value_size` is 2, 4 or 8. */
void vtkp_shuffle(int cpu, int value_size, const uint8_t *values, size_t count, uint8_t *planes);

#endif
