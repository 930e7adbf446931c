/* The search's loops with AVX2, which also serve processors with AVX-512. */
#include "deflate/search/parser.h"

#if VTKP_HAVE_X86
#include <immintrin.h>

#define LOOP_OP VTKP_INLINE VTKP_TARGET_AVX2
#define LOOP static VTKP_TARGET_AVX2

/* Gives a bit for each of 32 bytes, which is set if it is part of a value that differs. */
LOOP_OP uint32_t differing(const uint8_t *a, const uint8_t *b, uint32_t value_size)
{
    const __m256i x = _mm256_loadu_si256((const void *)a), y = _mm256_loadu_si256((const void *)b);
    return ~(uint32_t)_mm256_movemask_epi8(value_size == 1   ? _mm256_cmpeq_epi8(x, y)
                                           : value_size == 2 ? _mm256_cmpeq_epi16(x, y)
                                           : value_size == 4 ? _mm256_cmpeq_epi32(x, y)
                                                             : _mm256_cmpeq_epi64(x, y));
}

LOOP_OP uint64_t changed_values(const uint8_t *bytes, const uint8_t *peers, uint32_t value_size)
{
    const uint64_t first_bytes = UINT64_MAX / ((1U << value_size) - 1);
    return (differing(bytes, peers, value_size) |
            (uint64_t)differing(bytes + 32, peers + 32, value_size) << 32) &
           first_bytes;
}

LOOP_OP uint32_t count_ahead(const uint8_t *a, const uint8_t *b)
{
    return _tzcnt_u32(differing(a, b, 1));
}

LOOP_OP uint32_t count_back(const uint8_t *a, const uint8_t *b)
{
    return _lzcnt_u32(differing(a - VTKP_COMPARED, b - VTKP_COMPARED, 1));
}

#include "deflate/search/parsing.h"

const vtkp_parse_batch_fn vtkp_parse_batch_avx2 = parse_batch;
#endif
