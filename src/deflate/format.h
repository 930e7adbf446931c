/* The constants of RFC 1950 and 1951, and the limits that this encoder adds. */
#ifndef VTKP_DEFLATE_FORMAT_H
#define VTKP_DEFLATE_FORMAT_H

#include "base/bits.h"

enum {
    VTKP_WINDOW = 32768,
    VTKP_MIN_MATCH = 3,
    VTKP_MAX_MATCH = 258,
    VTKP_END_OF_BLOCK = 256,
    VTKP_FIRST_LENGTH_SYMBOL = 257,
    VTKP_LITLEN_SYMBOLS = 286,
    VTKP_DISTANCE_SYMBOLS = 30,
    VTKP_MAX_STORED = 65535,
    VTKP_ADLER_MODULUS = 65521,

    /* A slot is 16 bits: up to 12 bits of the stream above a 4-bit count of them. Four slots and
     * the 7 bits left over from earlier ones always fit one 64-bit word. */
    VTKP_SLOT_BITS = 12,
    VTKP_SLOT_SHIFT = 4,
    VTKP_SLOT_COUNT_MASK = 15,
};

VTKP_INLINE uint32_t vtkp_distance_extra_bits(uint32_t symbol)
{
    return symbol < 2 ? 0 : symbol / 2 - 1;
}

VTKP_INLINE uint32_t vtkp_length_extra_bits(uint32_t symbol)
{
    uint32_t index = symbol - VTKP_FIRST_LENGTH_SYMBOL;
    return index < 4 || symbol == VTKP_LITLEN_SYMBOLS - 1 ? 0 : index / 4 - 1;
}

#endif
