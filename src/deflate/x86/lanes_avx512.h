/* The operations of stages/all.h, 16 lanes wide. */
#ifndef VTKP_DEFLATE_X86_LANES_AVX512_H
#define VTKP_DEFLATE_X86_LANES_AVX512_H

#define KERNEL VTKP_TARGET_AVX512 static
#define LANE_OP VTKP_TARGET_AVX512 VTKP_INLINE

#include "deflate/x86/bytes.h"

enum { LANES = 16 };
typedef uint32_t lanes __attribute__((vector_size(64)));
typedef __mmask16 lane_mask;

LANE_OP __m512i load512(const void *from)
{
    return _mm512_loadu_si512(from);
}

LANE_OP lanes splat(uint32_t word)
{
    return (lanes)_mm512_set1_epi32((int)word);
}

LANE_OP lanes load(const uint32_t *from)
{
    return (lanes)load512(from);
}

LANE_OP void store(uint32_t *to, lanes v)
{
    _mm512_storeu_si512(to, (__m512i)v);
}

LANE_OP lanes lane_numbers(void)
{
    return (lanes){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
}

LANE_OP lanes load_words(const uint8_t *from, uint32_t step)
{
    if (step == 4)
        return (lanes)load512(from);
    if (step == 8)
        return (lanes)_mm512_permutex2var_epi32(load512(from), (__m512i)(lane_numbers() * 2),
                                                load512(from + 64));
    lanes indices = lane_numbers() * (step * 0x01010101) + 0x03020100;
    return (lanes)_mm512_permutexvar_epi8((__m512i)indices, load512(from));
}

LANE_OP lane_mask equal(lanes a, lanes b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

LANE_OP lane_mask less(lanes a, lanes b)
{
    return _mm512_cmplt_epu32_mask((__m512i)a, (__m512i)b);
}

LANE_OP lanes choose(lane_mask mask, lanes a, lanes b)
{
    return (lanes)_mm512_mask_blend_epi32(mask, (__m512i)b, (__m512i)a);
}

LANE_OP lanes larger(lanes a, lanes b)
{
    return (lanes)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

LANE_OP lanes smaller(lanes a, lanes b)
{
    return (lanes)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

/* Compressing straight into memory is microcoded on Zen 4. */
LANE_OP void squeeze(uint32_t *to, lanes v, lane_mask mask)
{
    store(to, (lanes)_mm512_mask_compress_epi32((__m512i)v, mask, (__m512i)v));
}

LANE_OP size_t count_chosen(lane_mask mask)
{
    return (size_t)_mm_popcnt_u64(mask);
}

LANE_OP lanes shift_in(lanes v, lanes before)
{
    return (lanes)_mm512_alignr_epi32((__m512i)v, (__m512i)before, 15);
}

LANE_OP lanes running_max(lanes v)
{
    const __m512i zero = _mm512_setzero_si512();
    v = larger(v, (lanes)_mm512_slli_epi64((__m512i)v, 32));
    v = larger(v, (lanes)_mm512_maskz_shuffle_epi32(0xCCCC, (__m512i)v, _MM_PERM_BBBB));
    __m512i ends = _mm512_shuffle_epi32((__m512i)v, _MM_PERM_DDDD);
    ends =
        _mm512_max_epu32(_mm512_alignr_epi32(ends, zero, 12), _mm512_alignr_epi32(ends, zero, 8));
    return larger(larger(v, (lanes)ends), (lanes)_mm512_alignr_epi32(ends, zero, 8));
}

LANE_OP lanes last_lane(lanes v)
{
    return (lanes)_mm512_permutexvar_epi32((__m512i)splat(15), (__m512i)v);
}

LANE_OP uint32_t add_lanes(lanes v)
{
    return (uint32_t)_mm512_reduce_add_epi32((__m512i)v);
}

/* The conversion is exact, so no rounding mode or trap can affect it. */
LANE_OP lanes float_bits(lanes v)
{
    typedef int32_t integers __attribute__((vector_size(64)));
    typedef float floats __attribute__((vector_size(64)));
    return (lanes) __builtin_convertvector((integers)v, floats);
}

LANE_OP lanes floor_log2(lanes v)
{
    return 31 - (lanes)_mm512_lzcnt_epi32((__m512i)v);
}

LANE_OP lanes look_up(const uint32_t *table, lanes index)
{
    return (lanes)_mm512_permutex2var_epi32(load512(table), (__m512i)index, load512(table + 16));
}

LANE_OP __m512i byte_numbers(void)
{
    return _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                            0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                            0x0F0E0D0C0B0A0908, 0x0706050403020100);
}

LANE_OP uint16_t *list_few_bits(uint64_t bits, uint16_t offset, uint16_t *list)
{
    __m512i numbers = _mm512_mask_compress_epi8(byte_numbers(), bits, byte_numbers());
    numbers = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(numbers));
    _mm512_storeu_si512(list, _mm512_add_epi16(numbers, _mm512_set1_epi16((short)offset)));
    return list + count_bits(bits);
}

LANE_OP uint16_t *list_many_bits(const uint8_t *bits, size_t size, uint16_t *list)
{
    const uint64_t stride = ((uint64_t)1 << VTKP_RUN_STRIDE) - 1;
    for (size_t at = 0; at < size; at += VTKP_RUN_STRIDE / 8)
        list = list_few_bits(vtkp_load64(bits + at) & stride, (uint16_t)(8 * at), list);
    return list;
}

LANE_OP uint64_t compare_64(const uint8_t *a, const uint8_t *b)
{
    return _mm512_cmpeq_epi8_mask(load512(a), load512(b));
}

#endif
