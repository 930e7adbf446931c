/* Compares bytes a word at a time: the portable kernel, and the tail of the vector ones. */
#ifndef VTKP_DEFLATE_WORDS_H
#define VTKP_DEFLATE_WORDS_H

#include "base/bits.h"

/* Counts equal leading bytes, up to `limit`. */
VTKP_INLINE uint32_t vtkp_count_equal_words(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    uint32_t length = 0;
    for (; length + 8 <= limit; length += 8) {
        uint64_t difference = vtkp_load64(a + length) ^ vtkp_load64(b + length);
        if (difference)
            return length + vtkp_trailing_zeros(difference) / 8;
    }
    while (length < limit && a[length] == b[length])
        length++;
    return length;
}

#endif
