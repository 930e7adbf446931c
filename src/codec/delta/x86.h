/* The few steps that no compiler vectorises by itself. Each has a portable twin among the loops. */
#ifndef VTKP_CODEC_DELTA_X86_H
#define VTKP_CODEC_DELTA_X86_H

#include <immintrin.h>
#include <math.h>

#include "base/cpu.h"
#include "codec/delta/kernels.h"

#define VTKP_AVX2_STEP VTKP_TARGET_AVX2 VTKP_INLINE

/* Turns words of 2 or 4 bytes into their running sums. Returns how many it has done. */
VTKP_AVX2_STEP int64_t vtkp_sum_up_avx2(void *words, int64_t count, int size)
{
    /* Half vectors need no shuffle across their halves, which costs as much as the other half. */
    const __m128i last = size == 2 ? _mm_set1_epi16(0x0F0E) : _mm_set1_epi32(0x0F0E0D0C);
    const int64_t vectors = count * size / (int64_t)sizeof last;
    __m128i carry = _mm_setzero_si128();
#pragma GCC unroll 2
    for (__m128i *at = words, *end = at + vectors; at < end; at++) {
        __m128i sums = _mm_loadu_si128(at);
        if (size == 2) {
            sums = _mm_add_epi16(sums, _mm_slli_si128(sums, 2));
            sums = _mm_add_epi16(sums, _mm_slli_si128(sums, 4));
            sums = _mm_add_epi16(_mm_add_epi16(sums, _mm_slli_si128(sums, 8)), carry);
        } else {
            sums = _mm_add_epi32(sums, _mm_slli_si128(sums, 4));
            sums = _mm_add_epi32(_mm_add_epi32(sums, _mm_slli_si128(sums, 8)), carry);
        }
        _mm_storeu_si128(at, sums);
        carry = _mm_shuffle_epi8(sums, last);
    }
    return vectors * (int64_t)sizeof last / size;
}

/* Returns a bit for each of 64 bytes that equals `byte`. */
VTKP_AVX2_STEP uint64_t vtkp_find_byte_avx2(const uint8_t *bytes, uint8_t byte)
{
    const __m256i *halves = (const void *)bytes, wanted = _mm256_set1_epi8((char)byte);
    uint64_t low =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), wanted));
    uint64_t high =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), wanted));
    return high << 32 | low;
}

/* The conversions make a hole of NaN and of all that is out of range. */
VTKP_AVX2_STEP __m256i vtkp_quantise_eight(int type, const uint8_t *values, double scale,
                                           double shift, bool has_fill, double fill)
{
    if (type == VTKP_FLOAT32) {
        __m256 x = _mm256_loadu_ps((const void *)values);
        if (has_fill)
            x = _mm256_or_ps(x, _mm256_cmp_ps(x, _mm256_set1_ps((float)fill), _CMP_EQ_OQ));
        return _mm256_cvtps_epi32(_mm256_sub_ps(_mm256_mul_ps(x, _mm256_set1_ps((float)scale)),
                                                _mm256_set1_ps((float)shift)));
    }
    __m128i halves[2];
    for (size_t half = 0; half < 2; half++) {
        __m256d x = _mm256_loadu_pd((const void *)(values + half * sizeof x));
        if (has_fill)
            x = _mm256_or_pd(x, _mm256_cmp_pd(x, _mm256_set1_pd(fill), _CMP_EQ_OQ));
        halves[half] = _mm256_cvtpd_epi32(
            _mm256_sub_pd(_mm256_mul_pd(x, _mm256_set1_pd(scale)), _mm256_set1_pd(shift)));
    }
    return _mm256_inserti128_si256(_mm256_castsi128_si256(halves[0]), halves[1], 1);
}

/* Returns how many values it has done. */
VTKP_AVX2_STEP int64_t vtkp_quantise_avx2(int type, const uint8_t *values, int64_t count,
                                          double scale, double shift, double fill, uint32_t *words,
                                          struct vtkp_word_range *range)
{
    enum { LANES = 8 };
    const bool has_fill = !isnan(fill);
    __m256i low = _mm256_set1_epi32(INT32_MAX), high = _mm256_set1_epi32(INT32_MIN);
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __m256i eight = vtkp_quantise_eight(type, values + i * vtkp_type_size(type), scale, shift,
                                            has_fill, fill);
        vtkp_prefetch_ahead(values + i * vtkp_type_size(type));
        vtkp_prefetch_ahead(words + i);
        _mm256_storeu_si256((void *)(words + i), eight);
        low = _mm256_min_epi32(low, eight);
        high = _mm256_max_epi32(high, eight);
    }
    int32_t lows[LANES], highs[LANES];
    _mm256_storeu_si256((void *)lows, low);
    _mm256_storeu_si256((void *)highs, high);
    for (int lane = 0; i > 0 && lane < LANES; lane++)
        *range = (struct vtkp_word_range){ VTKP_MIN(range->low, lows[lane]),
                                           VTKP_MAX(range->high, highs[lane]) };
    return i;
}

#endif
