/* The byte operations of stages/all.h that AVX2 and AVX-512 share. */
#ifndef VTKP_DEFLATE_X86_BYTES_H
#define VTKP_DEFLATE_X86_BYTES_H

#include <immintrin.h>

#include "deflate/words.h"

/* A loop that is kept apart, so that it has all registers to itself. */
#define STEP KERNEL __attribute__((noinline))

LANE_OP __m256i load256(const void *from)
{
    return _mm256_loadu_si256((const __m256i *)from);
}

LANE_OP void copy_piece(void *to, const void *from, size_t size)
{
    if (size < 32)
        memcpy(to, from, size);
    for (size_t i = 0; i < size / 32; i++)
        _mm256_storeu_si256((__m256i *)to + i, load256((const __m256i *)from + i));
}

LANE_OP size_t count_bits(uint64_t word)
{
    return (size_t)_mm_popcnt_u64(word);
}

LANE_OP uint32_t lowest_bit(uint64_t word)
{
    return (uint32_t)_tzcnt_u64(word);
}

LANE_OP uint32_t equal_bits(const uint8_t *a, const uint8_t *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load256(a), load256(b)));
}

LANE_OP uint32_t compare_around(const uint8_t *a, const uint8_t *b)
{
    return equal_bits(a - VTKP_REACH_BACK, b - VTKP_REACH_BACK);
}

LANE_OP uint32_t count_equal(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    size_t length = 0;
    for (; length + 64 <= limit; length += 64) {
        uint64_t bits = equal_bits(a + length, b + length) |
                        (uint64_t)equal_bits(a + length + 32, b + length + 32) << 32;
        if (bits != UINT64_MAX)
            return (uint32_t)length + vtkp_trailing_zeros(~bits);
    }
    return (uint32_t)length +
           vtkp_count_equal_words(a + length, b + length, limit - (uint32_t)length);
}

#endif
