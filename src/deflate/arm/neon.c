/* Kernels for NEON on AArch64. */
#include "deflate/kernels.h"

#if VTKP_HAVE_NEON
#include <arm_neon.h>

#include "deflate/lanes.h"

LANE_OP lanes smaller(lanes a, lanes b)
{
    return (lanes)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

LANE_OP uint32_t mask_bits(lane_mask mask)
{
    return vaddvq_u32((uint32x4_t)(mask & (lanes){ 1, 2, 4, 8 }));
}

/* The numbers of a lane's four bytes. */
#define LANE(n) (0x03020100U + (n)*0x04040404U)

LANE_OP void squeeze(uint32_t *to, lanes v, lane_mask mask)
{
    /* For each mask, its lanes from the lowest up. */
    static const uint32_t orders[16][LANES] = {
        { 0 },
        { LANE(0) },
        { LANE(1) },
        { LANE(0), LANE(1) },
        { LANE(2) },
        { LANE(0), LANE(2) },
        { LANE(1), LANE(2) },
        { LANE(0), LANE(1), LANE(2) },
        { LANE(3) },
        { LANE(0), LANE(3) },
        { LANE(1), LANE(3) },
        { LANE(0), LANE(1), LANE(3) },
        { LANE(2), LANE(3) },
        { LANE(0), LANE(2), LANE(3) },
        { LANE(1), LANE(2), LANE(3) },
        { LANE(0), LANE(1), LANE(2), LANE(3) },
    };
    store(to, (lanes)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)load(orders[mask_bits(mask)])));
}

LANE_OP size_t count_chosen(lane_mask mask)
{
    return vaddvq_u32((uint32x4_t)(mask >> 31));
}

LANE_OP size_t count_bits(uint64_t word)
{
    return (size_t)__builtin_popcountll(word);
}

/* Each equal byte gets its own bit, so that three rounds of adding neighbours give a bit mask. */
LANE_OP uint8x16_t weigh_equal_pairs(const uint8_t *a, const uint8_t *b)
{
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    return vpaddq_u8(vandq_u8(vceqq_u8(vld1q_u8(a), vld1q_u8(b)), weights),
                     vandq_u8(vceqq_u8(vld1q_u8(a + 16), vld1q_u8(b + 16)), weights));
}

LANE_OP uint64_t collect_bits(uint8x16_t first, uint8x16_t second)
{
    uint8x16_t fours = vpaddq_u8(first, second);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

LANE_OP uint64_t compare_64(const uint8_t *a, const uint8_t *b)
{
    return collect_bits(weigh_equal_pairs(a, b), weigh_equal_pairs(a + 32, b + 32));
}

LANE_OP uint32_t compare_around(const uint8_t *a, const uint8_t *b)
{
    uint8x16_t pairs = weigh_equal_pairs(a - VTKP_REACH_BACK, b - VTKP_REACH_BACK);
    return (uint32_t)collect_bits(pairs, pairs);
}

LANE_OP uint32_t count_equal(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    uint32_t length = 0;
    for (; length + 64 <= limit; length += 64) {
        uint64_t bits = compare_64(a + length, b + length);
        if (bits != UINT64_MAX)
            return length + vtkp_trailing_zeros(~bits);
    }
    return length + vtkp_count_equal_words(a + length, b + length, limit - length);
}

#include "deflate/stages/bit_lists.h"

#include "deflate/stages/all.h"

/* The most rows of 32 bytes for which a column's sum fits 16 bits. */
enum { ADLER_ROWS = 256 };

LANE_OP uint32x4_t add_weighted(uint32x4_t total, uint16x8_t columns, uint16_t first_weight)
{
    uint16x8_t weights =
        vsubq_u16(vdupq_n_u16(first_weight), (uint16x8_t){ 0, 1, 2, 3, 4, 5, 6, 7 });
    return vmlal_high_u16(vmlal_u16(total, vget_low_u16(columns), vget_low_u16(weights)), columns,
                          weights);
}

KERNEL uint32_t adler32(uint32_t adler, const uint8_t *data, size_t size)
{
    while (size >= 32) {
        size_t rows = VTKP_MIN(size / 32, (size_t)ADLER_ROWS);
        uint32x4_t sums = vdupq_n_u32(0), earlier_sums = sums, dots = sums;
        uint16x8_t columns[4] = { vdupq_n_u16(0), vdupq_n_u16(0), vdupq_n_u16(0), vdupq_n_u16(0) };
        for (size_t row = 0; row < rows; row++, data += 32) {
            uint8x16_t first = vld1q_u8(data), second = vld1q_u8(data + 16);
            earlier_sums = vaddq_u32(earlier_sums, sums);
            sums = vpadalq_u16(sums, vpadalq_u8(vpaddlq_u8(first), second));
            columns[0] = vaddw_u8(columns[0], vget_low_u8(first));
            columns[1] = vaddw_high_u8(columns[1], first);
            columns[2] = vaddw_u8(columns[2], vget_low_u8(second));
            columns[3] = vaddw_high_u8(columns[3], second);
        }
        for (int i = 0; i < 4; i++)
            dots = add_weighted(dots, columns[i], (uint16_t)(32 - 8 * i));
        adler = vtkp_adler32_advance(adler, rows * 32, vaddlvq_u32(sums),
                                     vaddlvq_u32(dots) + 32 * vaddlvq_u32(earlier_sums));
        size -= rows * 32;
    }
    return vtkp_kernels_portable.adler32(adler, data, size);
}

#include "deflate/arm/codewords.h"

#include "deflate/stages/emit.h"

#include "deflate/stages/stored.h"

const struct vtkp_kernels vtkp_kernels_neon = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .copy_with_adler32 = copy_with_adler32,
    .emit = emit,
};
#endif
