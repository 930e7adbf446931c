/* Tables that turn a mask into a list without a branch. */
#ifndef VTKP_DEFLATE_SET_BITS_H
#define VTKP_DEFLATE_SET_BITS_H

#include <stdint.h>

/* For each byte, the numbers of its set bits from the lowest up, and how many there are. */
extern const uint16_t vtkp_set_bits[256][8];
extern const uint8_t vtkp_set_bit_counts[256];

#endif
