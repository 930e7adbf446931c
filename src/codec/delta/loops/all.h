/* kernels.c includes this once for each table of kernels. It defines WORD_BITS, TARGET and
 * HAS_AVX2, and NAMED(), which gives each function a suffix. The loops are plain C that compilers
 * vectorise. WIDE is the word, but of at least 32 bits. */
#if WORD_BITS == 16
#define WORD uint16_t
#define SIGNED int16_t
#elif WORD_BITS == 32
#define WORD uint32_t
#define SIGNED int32_t
#else
#define WORD uint64_t
#define SIGNED int64_t
#endif
#if WORD_BITS == 64
#define WIDE uint64_t
#define SIGNED_WIDE int64_t
#else
#define WIDE uint32_t
#define SIGNED_WIDE int32_t
#endif
#define CPU (HAS_AVX2 ? VTKP_CPU_AVX2 : VTKP_CPU_PORTABLE)
#define TOP_BIT ((WORD)1 << (WORD_BITS - 1))

/* Zigzag numbers 0, -1, 1, -2 as 0, 1, 2, 3. */
VTKP_INLINE WORD NAMED(zigzag)(WIDE word)
{
    return (WORD)(word << 1 ^ (WORD)((SIGNED)word >> (WORD_BITS - 1)));
}

VTKP_INLINE WORD NAMED(unzigzag)(WORD word)
{
    return (WORD)(word >> 1 ^ (0 - (word & 1)));
}

/* Divides by a power of two, to the nearest. */
VTKP_INLINE WORD NAMED(round_off)(WIDE word, int shift)
{
    return (WORD)((SIGNED)(word + (WORD)((WIDE)1 << shift >> 1)) >> (shift & (WORD_BITS - 1)));
}

#include "codec/delta/loops/differences.h"
#include "codec/delta/loops/interpolation.h"
#include "codec/delta/loops/residuals.h"
#include "codec/delta/loops/restore.h"
#if WORD_BITS > 16
#include "codec/delta/loops/bits.h"
#include "codec/delta/loops/prices.h"
#include "codec/delta/loops/quantise.h"
#endif

static const struct vtkp_word_kernels NAMED(kernels) = {
    .size = sizeof(WORD),
#if WORD_BITS > 16
    .join_bits = NAMED(join_bits),
    .from_bits = NAMED(from_bits),
    .to_bits = NAMED(to_bits),
    .quantise = NAMED(quantise),
    .fill_holes = NAMED(fill_holes),
    .price_differences = NAMED(price_differences),
    .price_interpolation = NAMED(price_interpolation),
#endif
    .coarsen = NAMED(coarsen),
    .restore = NAMED(restore),
    .subtract = NAMED(subtract),
    .add = NAMED(add),
    .subtract_in_rows = NAMED(subtract_in_rows),
    .add_in_rows = NAMED(add_in_rows),
    .take_even = NAMED(take_even),
    .encode_run = NAMED(encode_run),
    .decode_run = NAMED(decode_run),
    .split = NAMED(split),
    .join = NAMED(join),
    .to_planes = NAMED(to_planes),
    .from_planes = NAMED(from_planes),
};

#undef WORD_BITS
#undef WORD
#undef SIGNED
#undef CPU
#undef TOP_BIT
#undef NAMED
#undef WIDE
#undef SIGNED_WIDE
