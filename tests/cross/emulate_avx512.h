/* Included first, this lets the AVX-512 kernels run on any processor with AVX2. SIMDe has most of
 * the instructions; the rest are here. */
#ifndef VTKP_TESTS_EMULATE_AVX512_H
#define VTKP_TESTS_EMULATE_AVX512_H

#include <immintrin.h>
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include "base/bits.h"
#include "base/cpu.h"

#undef VTKP_TARGET_AVX512
#define VTKP_TARGET_AVX512

union parts {
    simde__m512i whole;
    uint8_t u8[64];
    uint32_t u32[16];
    uint64_t u64[8];
};

static inline simde__m512i align_bytes(simde__m512i high, simde__m512i low, int count)
{
    simde__m512i both[2] = { low, high };
    return simde_mm512_loadu_si512((const uint8_t *)both + count);
}

static inline simde__m512i shuffle_words(unsigned mask, simde__m512i v, int order)
{
    union parts in = { v }, out;
    for (int i = 0; i < 16; i++)
        out.u32[i] = mask >> i & 1 ? in.u32[i / 4 * 4 + (order >> i % 4 * 2 & 3)] : 0;
    return out.whole;
}

static inline simde__m512i count_leading_zeros(simde__m512i v)
{
    union parts parts = { v };
    for (int i = 0; i < 16; i++)
        parts.u32[i] = _lzcnt_u32(parts.u32[i]);
    return parts.whole;
}

static inline simde__m512i compress_bytes(simde__m512i rest, uint64_t mask, simde__m512i v)
{
    union parts in = { v }, out = { rest };
    for (int count = 0; mask; mask &= mask - 1)
        out.u8[count++] = in.u8[vtkp_trailing_zeros(mask)];
    return out.whole;
}

static inline simde__m512i widen_bytes(__m256i bytes)
{
    uint8_t in[32];
    uint16_t out[32];
    memcpy(in, &bytes, sizeof in);
    for (int i = 0; i < 32; i++)
        out[i] = in[i];
    return simde_mm512_loadu_si512(out);
}

static inline simde__m512i load_some_bytes(uint64_t mask, const uint8_t *from)
{
    union parts out;
    for (int i = 0; i < 64; i++)
        out.u8[i] = mask >> i & 1 ? from[i] : 0;
    return out.whole;
}

static inline uint64_t add_parts(simde__m512i v, int count)
{
    union parts parts = { v };
    uint64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += count == 8 ? parts.u64[i] : parts.u32[i];
    return sum;
}

#undef _mm512_cvtepu8_epi16
#define _mm512_cvtepu8_epi16 widen_bytes
#undef _mm512_madd_epi16 /* some versions give this alias the wrong parameters */
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_alignr_epi32(high, low, count) align_bytes(high, low, 4 * (count))
#define _mm512_alignr_epi64(high, low, count) align_bytes(high, low, 8 * (count))
#define _mm512_cmplt_epu32_mask(a, b) (simde__mmask16) ~simde_mm512_cmpge_epu32_mask(a, b)
#define _mm512_lzcnt_epi32 count_leading_zeros
#define _mm512_mask_compress_epi8 compress_bytes
#define _mm512_maskz_loadu_epi8 load_some_bytes
#define _mm512_maskz_shuffle_epi32 shuffle_words
#define _mm512_reduce_add_epi32(v) add_parts(v, 16)
#define _mm512_reduce_add_epi64(v) add_parts(v, 8)
#define _mm512_shuffle_epi32(v, order) shuffle_words(0xFFFF, v, order)

#endif
