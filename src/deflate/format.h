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

    /* A codeword is 16 bits: up to 12 bits of the stream at the top, and their count in the low 4.
     * Four codewords and the 7 bits left over from earlier ones always fit one 64-bit word. */
    VTKP_CODEWORD_BITS = 12,
    VTKP_CODEWORD_COUNT_MASK = 15,

    /* The 16 literals with one high nibble form a row. In a flat row all codes have one length, so
     * they are consecutive numbers, and a vector emitter can compute them instead of looking up. */
    VTKP_ROW_BITS = 4,
    VTKP_ROW = 1 << VTKP_ROW_BITS,
    VTKP_ROWS = 256 / VTKP_ROW,
};

VTKP_INLINE uint32_t vtkp_codeword_count(uint32_t codeword)
{
    return codeword & VTKP_CODEWORD_COUNT_MASK;
}

/* The first bit of the stream comes lowest. */
VTKP_INLINE uint32_t vtkp_codeword_bits(uint32_t codeword)
{
    return codeword >> (16 - vtkp_codeword_count(codeword));
}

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
