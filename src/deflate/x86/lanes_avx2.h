/* The operations of stages/all.h, 8 lanes wide. */
#ifndef VTKP_DEFLATE_X86_LANES_AVX2_H
#define VTKP_DEFLATE_X86_LANES_AVX2_H

#define KERNEL VTKP_TARGET_AVX2 static
#define LANE_OP VTKP_TARGET_AVX2 VTKP_INLINE

#include "deflate/set_bits.h"
#include "deflate/x86/bytes.h"

enum { LANES = 8 };
typedef uint32_t lanes __attribute__((vector_size(32)));
typedef lanes lane_mask; /* all bits or none */

LANE_OP void store256(void *to, __m256i v)
{
    _mm256_storeu_si256((__m256i *)to, v);
}

LANE_OP lanes splat(uint32_t word)
{
    return (lanes)_mm256_set1_epi32((int)word);
}

LANE_OP lanes load(const uint32_t *from)
{
    return (lanes)load256(from);
}

LANE_OP void store(uint32_t *to, lanes v)
{
    store256(to, (__m256i)v);
}

LANE_OP lanes lane_numbers(void)
{
    return (lanes){ 0, 1, 2, 3, 4, 5, 6, 7 };
}

LANE_OP lanes permute(lanes v, lanes indices)
{
    return (lanes)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)indices);
}

LANE_OP lanes load_words(const uint8_t *from, uint32_t step)
{
    if (step == 4)
        return (lanes)load256(from);
    if (step == 8)
        return (lanes)_mm256_permute4x64_epi64(
            (__m256i)_mm256_shuffle_ps((__m256)load256(from), (__m256)load256(from + 32),
                                       _MM_SHUFFLE(2, 0, 2, 0)),
            _MM_SHUFFLE(3, 1, 2, 0));
    const void *second_half = from + (size_t)4 * step;
    lanes indices = lane_numbers() % 4 * (step * 0x01010101) + 0x03020100;
    return (lanes)_mm256_shuffle_epi8(_mm256_loadu2_m128i(second_half, (const void *)from),
                                      (__m256i)indices);
}

LANE_OP lane_mask equal(lanes a, lanes b)
{
    return (lane_mask)(a == b);
}

LANE_OP lane_mask less(lanes a, lanes b)
{
    return (lane_mask)(a < b);
}

/* Chooses by the top bit of each lane alone. */
LANE_OP lanes choose(lane_mask mask, lanes a, lanes b)
{
    return (lanes)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)mask);
}

LANE_OP lanes larger(lanes a, lanes b)
{
    return (lanes)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

LANE_OP lanes smaller(lanes a, lanes b)
{
    return (lanes)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

LANE_OP uint32_t mask_bits(lane_mask mask)
{
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
}

LANE_OP void squeeze(uint32_t *to, lanes v, lane_mask mask)
{
    __m128i order = _mm_loadu_si128((const void *)vtkp_set_bits[mask_bits(mask)]);
    store(to, permute(v, (lanes)_mm256_cvtepu16_epi32(order)));
}

LANE_OP size_t count_chosen(lane_mask mask)
{
    return (size_t)_mm_popcnt_u64(mask_bits(mask));
}

LANE_OP lanes shift_in(lanes v, lanes before)
{
    __m256i halves_before = _mm256_permute2x128_si256((__m256i)before, (__m256i)v, 0x21);
    return (lanes)_mm256_alignr_epi8((__m256i)v, halves_before, 12);
}

LANE_OP lanes running_max(lanes v)
{
    v = larger(v, (lanes)_mm256_slli_si256((__m256i)v, 4));
    v = larger(v, (lanes)_mm256_slli_si256((__m256i)v, 8));
    return larger(v, permute(v, (lanes){ 0, 0, 0, 0, 3, 3, 3, 3 }));
}

LANE_OP lanes last_lane(lanes v)
{
    return permute(v, splat(7));
}

LANE_OP uint32_t add_lanes(lanes v)
{
    __m128i sums =
        _mm_add_epi32(_mm256_castsi256_si128((__m256i)v), _mm256_extracti128_si256((__m256i)v, 1));
    sums = _mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums));
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_epi64(sums, 32)));
}

/* The conversion is exact, so no rounding mode or trap can affect it. */
LANE_OP lanes float_bits(lanes v)
{
    return (lanes)_mm256_cvtepi32_ps((__m256i)v);
}

LANE_OP lanes floor_log2(lanes v)
{
    return (float_bits(v) >> 23) - 127;
}

LANE_OP lanes look_up(const uint32_t *table, lanes index)
{
    /* Entries 16 apart share a word; the pairs are invariant in any loop around this. */
    lanes first = load(table) | load(table + 16) << 16, second = load(table + 8) | load(table + 24)
                                                                                       << 16;
    return choose(index << 28, permute(second, index), permute(first, index)) >> (index & 16) &
           0xFFFF;
}

LANE_OP uint64_t compare_64(const uint8_t *a, const uint8_t *b)
{
    return equal_bits(a, b) | (uint64_t)equal_bits(a + 32, b + 32) << 32;
}

#endif
