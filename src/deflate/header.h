/* What RFC 1951 fixes about the header of a block, for the encoder and the decoder. */
#ifndef VTKP_DEFLATE_HEADER_H
#define VTKP_DEFLATE_HEADER_H

#include "deflate/format.h"

enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };

/* The header's own alphabet: the lengths 0 to 15, and three kinds of repeat. */
enum {
    REPEAT_PREVIOUS = 16,
    REPEAT_FEW_ZEROS = 17,
    REPEAT_MANY_ZEROS = 18,
    HEADER_SYMBOLS = 19,
    HEADER_MAX_BITS = 7,
    LONGEST_REPEAT = 138,
    MOST_LENGTHS = VTKP_LITLEN_SYMBOLS + VTKP_DISTANCE_SYMBOLS,
};

static const uint8_t header_order[HEADER_SYMBOLS] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                      11, 4,  12, 3, 13, 2, 14, 1, 15 };

#endif
