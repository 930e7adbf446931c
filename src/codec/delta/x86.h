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

/* Both return a bit for each of 64 bytes that equals `byte`. */
VTKP_AVX2_STEP uint64_t vtkp_find_in_pair(__m256i first, __m256i second, uint8_t byte)
{
    const __m256i wanted = _mm256_set1_epi8((char)byte);
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(first, wanted));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(second, wanted));
    return high << 32 | low;
}

VTKP_AVX2_STEP uint64_t vtkp_find_byte_avx2(const uint8_t *bytes, uint8_t byte)
{
    const __m256i *halves = (const void *)bytes;
    return vtkp_find_in_pair(_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1), byte);
}

/* Returns 32 residuals of 2 or 4 bytes as bytes, none above `most`. */
VTKP_AVX2_STEP __m256i vtkp_clamp_to_bytes(const __m256i *residuals, int size, int most)
{
    __m256i parts[4];
    for (int i = 0; i < size; i++)
        parts[i] = size == 2 ? _mm256_min_epu16(_mm256_loadu_si256(residuals + i),
                                                _mm256_set1_epi16((short)most))
                             : _mm256_min_epu32(_mm256_loadu_si256(residuals + i),
                                                _mm256_set1_epi32(most));
    if (size == 2)
        return _mm256_permute4x64_epi64(_mm256_packus_epi16(parts[0], parts[1]),
                                        _MM_SHUFFLE(3, 1, 2, 0));
    return _mm256_permutevar8x32_epi32(_mm256_packus_epi16(_mm256_packus_epi32(parts[0], parts[1]),
                                                           _mm256_packus_epi32(parts[2], parts[3])),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* Joins the neighbours among 64 heads of `bits` bits, which have a byte each. */
VTKP_AVX2_STEP __m256i vtkp_pair_heads(__m256i first, __m256i second, int bits)
{
    const __m256i weights = _mm256_set1_epi16((short)(1 | 256 << bits));
    return _mm256_permute4x64_epi64(_mm256_packus_epi16(_mm256_maddubs_epi16(first, weights),
                                                        _mm256_maddubs_epi16(second, weights)),
                                    _MM_SHUFFLE(3, 1, 2, 0));
}

/* Stores the packed heads of 64 residuals of 2 or 4 bytes, and returns a bit for each escape. */
VTKP_AVX2_STEP uint64_t vtkp_make_heads_avx2(const void *residuals, int size, int bits,
                                             uint8_t *heads)
{
    const int escape = (1 << bits) - 1;
    const __m256i first = vtkp_clamp_to_bytes(residuals, size, escape);
    const __m256i second = vtkp_clamp_to_bytes((const __m256i *)residuals + size, size, escape);
    const uint64_t escapes = vtkp_find_in_pair(first, second, (uint8_t)escape);
    if (bits == 1) {
        vtkp_store64(heads, escapes);
    } else if (bits == 2) {
        const __m256i fours =
            _mm256_maddubs_epi16(vtkp_pair_heads(first, second, 2), _mm256_set1_epi16(0x1001));
        _mm_storeu_si128((void *)heads, _mm_packus_epi16(_mm256_castsi256_si128(fours),
                                                         _mm256_extracti128_si256(fours, 1)));
    } else if (bits == 4) {
        _mm256_storeu_si256((void *)heads, vtkp_pair_heads(first, second, 4));
    } else {
        _mm256_storeu_si256((void *)heads, first);
        _mm256_storeu_si256((void *)(heads + sizeof first), second);
    }
    return escapes;
}

/* Returns the sum of the bit lengths of a span's zigzagged words, which have 2 or 4 bytes. */
VTKP_AVX2_STEP int32_t vtkp_price_span_avx2(const void *span, int size)
{
    const __m256i zero = _mm256_setzero_si256(), nibble = _mm256_set1_epi8(15);
    const __m256i of_low =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4));
    const __m256i of_high =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8));
    const __m256i bits_below = _mm256_set1_epi32(size == 2 ? 0x08000800 : 0x18100800);
    __m256i sums = zero;
    for (const __m256i *at = span, *end = at + VTKP_SPAN * size / 32; at < end; at++) {
        __m256i x = _mm256_loadu_si256(at);
        x = size == 2 ? _mm256_xor_si256(_mm256_add_epi16(x, x), _mm256_srai_epi16(x, 15))
                      : _mm256_xor_si256(_mm256_add_epi32(x, x), _mm256_srai_epi32(x, 31));
        /* Each byte gets the length that the word would have without the others. */
        x = _mm256_max_epu8(
            _mm256_shuffle_epi8(of_low, _mm256_and_si256(x, nibble)),
            _mm256_shuffle_epi8(of_high, _mm256_and_si256(_mm256_srli_epi16(x, 4), nibble)));
        x = _mm256_add_epi8(x, _mm256_sign_epi8(bits_below, x));
        if (size == 4)
            x = _mm256_max_epu8(x, _mm256_srli_epi32(x, 16));
        sums = _mm256_add_epi8(sums, _mm256_max_epu8(x, _mm256_srli_epi16(x, 8)));
    }
    sums = _mm256_and_si256(sums, _mm256_set1_epi32(size == 2 ? 0x00FF00FF : 0xFF));
    const __m128i halves =
        _mm_sad_epu8(_mm_add_epi8(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1)),
                     _mm_setzero_si128());
    return _mm_cvtsi128_si32(_mm_add_epi32(halves, _mm_srli_si128(halves, 8)));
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

/* Does the same for words of 2 bytes. */
VTKP_AVX2_STEP int64_t vtkp_quantise_short_avx2(int type, const uint8_t *values, int64_t count,
                                                double scale, double shift, double fill,
                                                int64_t origin, uint16_t *words,
                                                struct vtkp_word_range *range)
{
    enum { LANES = 16 };
    const int64_t size = vtkp_type_size(type);
    const bool has_fill = !isnan(fill);
    const __m256i origins = _mm256_set1_epi32((int32_t)origin);
    __m256i low = _mm256_set1_epi16(INT16_MAX), high = _mm256_set1_epi16(INT16_MIN);
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES, values += LANES * size) {
        for (int64_t at = 0; at < LANES * size; at += VTKP_CACHE_LINE)
            vtkp_prefetch_ahead(values + at);
        vtkp_prefetch_ahead(words + i);
        __m256i first = vtkp_quantise_eight(type, values, scale, shift, has_fill, fill);
        __m256i second = vtkp_quantise_eight(type, values + 8 * size, scale, shift, has_fill, fill);
        __m256i both =
            _mm256_packs_epi32(_mm256_sub_epi32(first, origins), _mm256_sub_epi32(second, origins));
        _mm256_storeu_si256((void *)(words + i),
                            _mm256_permute4x64_epi64(both, _MM_SHUFFLE(3, 1, 2, 0)));
        low = _mm256_min_epi16(low, both);
        high = _mm256_max_epi16(high, both);
    }
    int16_t lows[LANES], highs[LANES], least = INT16_MAX, most = INT16_MIN;
    _mm256_storeu_si256((void *)lows, low);
    _mm256_storeu_si256((void *)highs, high);
    for (int lane = 0; lane < LANES; lane++) {
        least = VTKP_MIN(least, lows[lane]);
        most = VTKP_MAX(most, highs[lane]);
    }
    *range = (struct vtkp_word_range){ VTKP_MIN(range->low, least), VTKP_MAX(range->high, most) };
    return i;
}

#endif
