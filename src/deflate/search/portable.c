/* The search's loops for any processor. They define what the others must compute. */
#include "deflate/search/parser.h"
#include "deflate/words.h"

#define LOOP_OP VTKP_INLINE
#define LOOP static

LOOP_OP uint64_t changed_values(const uint8_t *bytes, const uint8_t *peers, uint32_t value_size)
{
    uint64_t changed = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < 64; at += 8) {
        const uint64_t difference = vtkp_load64(bytes + at) ^ vtkp_load64(peers + at);
        const uint64_t low_bits = value_size == 1 ? 0x7F7F7F7F7F7F7F7F : 0x7FFF7FFF7FFF7FFF;
        const uint64_t tops = (((difference & low_bits) + low_bits) | difference) & ~low_bits;
        /* The product moves the top bit of each value into the highest byte. */
        changed |= (value_size == 8 ? difference != 0
                    : value_size == 4
                        ? ((uint32_t)difference != 0) | (uint64_t)(difference >> 32 != 0) << 4
                        : (tops >> (8 * value_size - 1)) * 0x0102040810204080 >> 56)
                   << at;
    }
    return changed;
}

LOOP_OP uint32_t count_ahead(const uint8_t *a, const uint8_t *b)
{
    return vtkp_count_equal_words(a, b, VTKP_COMPARED);
}

LOOP_OP uint32_t count_back(const uint8_t *a, const uint8_t *b)
{
    for (uint32_t length = 0; length < VTKP_COMPARED; length += 8) {
        const uint64_t difference = vtkp_load64(a - 8 - length) ^ vtkp_load64(b - 8 - length);
        if (difference)
            return length + vtkp_trailing_zeros(__builtin_bswap64(difference)) / 8;
    }
    return VTKP_COMPARED;
}

#include "deflate/search/parsing.h"

const vtkp_parse_batch_fn vtkp_parse_batch_portable = parse_batch;
