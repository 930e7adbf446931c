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

/* GCC widens words of 2 bytes to shift them by a variable, but multiplies them as they are. */
VTKP_INLINE WORD NAMED(scale_up)(WORD word, int shift)
{
    static const uint16_t powers[] = { 1,   2,   4,    8,    16,   32,   64,    128,
                                       256, 512, 1024, 2048, 4096, 8192, 16384, 32768 };
    return (WORD)(WORD_BITS == 16 ? (WIDE)word * powers[shift] : (WIDE)word << shift);
}

/* Divides by a power of two, to the nearest. Words of 2 bytes lose at least 2 bits. */
VTKP_INLINE WORD NAMED(round_off)(WIDE word, int shift)
{
    const SIGNED biased = (SIGNED)(word + (WORD)((WIDE)1 << shift >> 1));
    if (WORD_BITS == 16)
        return (WORD)(biased * (SIGNED)NAMED(scale_up)(1, 16 - shift) >> 16);
    return (WORD)(biased >> shift);
}

#include "codec/delta/loops/differences.h"
#include "codec/delta/loops/interpolation.h"
#include "codec/delta/loops/prices.h"
#include "codec/delta/loops/quantise.h"
#include "codec/delta/loops/residuals.h"
#include "codec/delta/loops/restore.h"
#if WORD_BITS > 16
#include "codec/delta/loops/bits.h"
#include "codec/delta/loops/holes.h"
#endif

static const struct vtkp_word_kernels NAMED(kernels) = {
    .size = sizeof(WORD),
#if WORD_BITS > 16
    .join_bits = NAMED(join_bits),
    .from_bits = NAMED(from_bits),
    .to_bits = NAMED(to_bits),
    .fill_holes = NAMED(fill_holes),
#else
    .coarsen = NAMED(coarsen),
#endif
    .quantise = NAMED(quantise),
    .price_differences = NAMED(price_differences),
    .price_interpolation = NAMED(price_interpolation),
    .round_in_place = NAMED(round_in_place),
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
