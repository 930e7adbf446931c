/* Small residuals share a byte, as heads of 1, 2, 4 or 8 bits. Deflate then has fewer symbols to
 * code, sees neighbours together, and can spend less than a bit on each. A head of all ones is an
 * escape: the rest of that residual is in the list of overflows. */
#ifndef VTKP_CODEC_DELTA_HEADS_H
#define VTKP_CODEC_DELTA_HEADS_H

#include "base/bits.h"

/* A batch stays in L1 through all its steps. Escapes are sought in groups, so the heads have a
 * group of zeros after their end. */
enum { VTKP_HEAD_BATCH = 2048, VTKP_HEAD_GROUP = 64 };

VTKP_INLINE int64_t vtkp_head_bytes(int64_t count, int bits)
{
    return (count * bits + 7) / 8;
}

VTKP_INLINE void vtkp_pair_up(const uint8_t *from, int64_t pairs, int bits, uint8_t *restrict to)
{
    for (int64_t i = 0; i < pairs; i++) {
        uint16_t pair;
        memcpy(&pair, from + 2 * i, sizeof pair);
        pair = VTKP_BIG_ENDIAN ? __builtin_bswap16(pair) : pair;
        to[i] = (uint8_t)(pair | pair >> (8 - bits));
    }
}

VTKP_INLINE void vtkp_part_pairs(const uint8_t *from, int64_t pairs, int bits, uint8_t *restrict to)
{
    for (int64_t i = 0; i < pairs; i++) {
        to[2 * i] = (uint8_t)(from[i] & ((1 << bits) - 1));
        to[2 * i + 1] = (uint8_t)(from[i] >> bits);
    }
}

/* Packs a batch of one head per byte, which has zeros up to a multiple of 8 and is used up. */
VTKP_INLINE void vtkp_pack_heads(uint8_t *loose, int64_t count, int bits, uint8_t *heads)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t pairs[VTKP_HEAD_BATCH / 2];
    const int64_t size = vtkp_head_bytes(count, bits);
    if (bits == 1) {
        vtkp_pair_up(loose, 4 * size, 1, pairs);
        vtkp_pair_up(pairs, 2 * size, 2, loose);
    } else if (bits == 2) {
        vtkp_pair_up(loose, 2 * size, 2, pairs);
    }
    if (bits == 8)
        memcpy(heads, loose, (size_t)size);
    else
        vtkp_pair_up(bits == 2 ? pairs : loose, size, 4, heads);
}

/* Returns a batch of one head per byte, for which it may use `loose`. */
VTKP_INLINE const uint8_t *vtkp_unpack_heads(const uint8_t *heads, int64_t count, int bits,
                                             uint8_t *loose)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t pairs[VTKP_HEAD_BATCH / 2];
    const int64_t size = vtkp_head_bytes(count, bits);
    if (bits == 8)
        return heads;
    vtkp_part_pairs(heads, size, 4, bits == 2 ? pairs : loose);
    if (bits == 1) {
        vtkp_part_pairs(loose, 2 * size, 2, pairs);
        vtkp_part_pairs(pairs, 4 * size, 1, loose);
    } else if (bits == 2) {
        vtkp_part_pairs(pairs, 2 * size, 2, loose);
    }
    return loose;
}

/* Returns a word with the lowest bit of each escape in it. */
VTKP_INLINE uint64_t vtkp_escapes_in(const uint8_t *heads, int bits)
{
    uint64_t word = vtkp_load64(heads);
    word &= word >> (bits > 1 ? 1 : 0);
    word &= word >> (bits > 2 ? 2 : 0);
    word &= word >> (bits > 4 ? 4 : 0);
    return word & UINT64_MAX / ((1U << bits) - 1);
}

/* Returns a bit for each of VTKP_HEAD_GROUP bytes that equals `byte`. */
VTKP_INLINE uint64_t vtkp_find_byte(const uint8_t *bytes, uint8_t byte)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t found = 0;
    for (int at = 0; at < VTKP_HEAD_GROUP; at += 8) {
        uint64_t zeros = vtkp_load64(bytes + at) ^ ones * byte;
        zeros = ~(((zeros & ones * 127) + ones * 127) | zeros) >> 7 & ones;
        /* The product gathers the lowest bit of every byte in the top one. */
        found |= zeros * 0x0102040810204080 >> 56 << at;
    }
    return found;
}

#endif
