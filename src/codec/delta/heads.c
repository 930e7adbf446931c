#include "codec/delta/heads.h"

#include <vtkpress/vtkpress.h>

#include "base/cpu.h"

VTKP_INLINE void pair_up(const uint8_t *from, int64_t pairs, int bits, uint8_t *restrict to)
{
    for (int64_t i = 0; i < pairs; i++) {
        uint16_t pair;
        memcpy(&pair, from + 2 * i, sizeof pair);
        pair = VTKP_BIG_ENDIAN ? __builtin_bswap16(pair) : pair;
        to[i] = (uint8_t)(pair | pair >> (8 - bits));
    }
}

VTKP_INLINE void part_pairs(const uint8_t *from, int64_t pairs, int bits, uint8_t *restrict to)
{
    for (int64_t i = 0; i < pairs; i++) {
        to[2 * i] = (uint8_t)(from[i] & ((1 << bits) - 1));
        to[2 * i + 1] = (uint8_t)(from[i] >> bits);
    }
}

VTKP_INLINE void pack_heads(uint8_t *loose, int64_t count, int bits, uint8_t *heads)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t pairs[VTKP_HEAD_BATCH / 2];
    const int64_t size = vtkp_head_bytes(count, bits);
    if (bits == 1) {
        pair_up(loose, 4 * size, 1, pairs);
        pair_up(pairs, 2 * size, 2, loose);
    } else if (bits == 2) {
        pair_up(loose, 2 * size, 2, pairs);
    }
    if (bits == 8)
        memcpy(heads, loose, (size_t)size);
    else
        pair_up(bits == 2 ? pairs : loose, size, 4, heads);
}

VTKP_INLINE const uint8_t *unpack_heads(const uint8_t *heads, int64_t count, int bits,
                                        uint8_t *loose)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t pairs[VTKP_HEAD_BATCH / 2];
    const int64_t size = vtkp_head_bytes(count, bits);
    if (bits == 8 || size <= 0)
        return heads;
    part_pairs(heads, size, 4, bits == 2 ? pairs : loose);
    if (bits == 1) {
        part_pairs(loose, 2 * size, 2, pairs);
        part_pairs(pairs, 4 * size, 1, loose);
    } else if (bits == 2) {
        part_pairs(pairs, 2 * size, 2, loose);
    }
    return loose;
}

/* Returns a word with the lowest bit of each escape in it. */
VTKP_INLINE uint64_t escapes_in(const uint8_t *heads, int bits)
{
    uint64_t word = vtkp_load64(heads);
    word &= word >> (bits > 1 ? 1 : 0);
    word &= word >> (bits > 2 ? 2 : 0);
    word &= word >> (bits > 4 ? 4 : 0);
    return word & UINT64_MAX / ((1U << bits) - 1);
}

VTKP_INLINE int64_t count_escapes_of(const uint8_t *heads, int64_t count, int bits)
{
    int64_t escapes = 0;
    for (int64_t at = 0; at < vtkp_head_bytes(count, bits); at += 8)
        escapes += __builtin_popcountll(escapes_in(heads + at, bits));
    return escapes;
}

VTKP_INLINE int64_t count_escapes(const uint8_t *heads, int64_t count, int bits)
{
    return bits == 1   ? count_escapes_of(heads, count, 1)
           : bits == 2 ? count_escapes_of(heads, count, 2)
           : bits == 4 ? count_escapes_of(heads, count, 4)
                       : count_escapes_of(heads, count, 8);
}

#if VTKP_HAVE_X86
VTKP_TARGET_AVX2 static void pack_heads_avx2(uint8_t *loose, int64_t count, int bits,
                                             uint8_t *heads)
{
    pack_heads(loose, count, bits, heads);
}

VTKP_TARGET_AVX2 static const uint8_t *unpack_heads_avx2(const uint8_t *heads, int64_t count,
                                                         int bits, uint8_t *loose)
{
    return unpack_heads(heads, count, bits, loose);
}

VTKP_TARGET_AVX2 static int64_t count_escapes_avx2(const uint8_t *heads, int64_t count, int bits)
{
    return count_escapes(heads, count, bits);
}

#define ON_PATH(cpu, function, ...)                                                                \
    ((cpu) != VTKP_CPU_PORTABLE ? function##_avx2(__VA_ARGS__) : function(__VA_ARGS__))
#else
#define ON_PATH(cpu, function, ...) ((void)(cpu), function(__VA_ARGS__))
#endif

void vtkp_pack_heads(int cpu, uint8_t *loose, int64_t count, int bits, uint8_t *heads)
{
    ON_PATH(cpu, pack_heads, loose, count, bits, heads);
}

const uint8_t *vtkp_unpack_heads(int cpu, const uint8_t *heads, int64_t count, int bits,
                                 uint8_t *loose)
{
    return ON_PATH(cpu, unpack_heads, heads, count, bits, loose);
}

int64_t vtkp_count_escapes(int cpu, const uint8_t *heads, int64_t count, int bits)
{
    return ON_PATH(cpu, count_escapes, heads, count, bits);
}
