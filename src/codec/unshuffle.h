/* The reverse of HDF5's shuffle filter. */
#ifndef VTKP_CODEC_UNSHUFFLE_H
#define VTKP_CODEC_UNSHUFFLE_H

#include "base/bits.h"

/* Takes `count` values of 2, 4 or 8 bytes, whose planes of bytes lie `plane_size` apart. */
void vtkp_unshuffle(int value_size, const uint8_t *planes, size_t plane_size, size_t count,
                    uint8_t *values);

#endif
