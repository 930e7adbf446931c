/* Keeps an error bound however often a chunk is encoded.
 *
 * For each write into a part of a chunk, HDF5 decodes the chunk and has it encoded again, so errors
 * would add up. Values therefore go to the nearest point of a lattice that the bound alone fixes,
 * their anchor, and the codec moves them no further. An anchor is its own anchor. */
#ifndef VTKP_FILTER_ANCHOR_H
#define VTKP_FILTER_ANCHOR_H

#include "codec/chunk.h"

VTKP_INLINE double vtkp_load_float_le(const uint8_t *from, int size)
{
    uint8_t bytes[8] = { 0 };
    memcpy(bytes, from, (size_t)size);
    uint64_t bits = vtkp_load64(bytes);
    return size == 8 ? VTKP_LOAD_AS(double, &bits)
                     : (double)VTKP_LOAD_AS(float, &(uint32_t){ (uint32_t)bits });
}

/* Moves little-endian floats to their anchors, and gives the chunk their spacing in place of its
 * bound. */
void vtkp_anchor_values(struct vtkp_chunk *chunk, uint8_t *values);

#endif
