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

/* Packs a batch of one head per byte, which has zeros up to a multiple of 8 and is used up. */
void vtkp_pack_heads(int cpu, uint8_t *loose, int64_t count, int bits, uint8_t *heads);

/* Returns a batch of one head per byte, for which it may use `loose`. */
const uint8_t *vtkp_unpack_heads(int cpu, const uint8_t *heads, int64_t count, int bits,
                                 uint8_t *loose);

int64_t vtkp_count_escapes(int cpu, const uint8_t *heads, int64_t count, int bits);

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
