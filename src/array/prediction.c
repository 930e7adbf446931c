/* Each choice depends on its neighbours', so they are made on bit masks, a group at a time. */
#include "array/prediction.h"

#include <vtkpress/vtkpress.h>

#include "base/cpu.h"

#if VTKP_HAVE_X86
#include <immintrin.h>
#endif

enum { GROUP = VTKP_CHOICE_GROUP, GROUPS = VTKP_ROUNDING_BATCH / GROUP };

/* Returns a bit for each of `count` pairs of values, which is set if they are the same. */
VTKP_INLINE uint64_t equal_bits(const uint8_t *a, const uint8_t *b, size_t size, size_t count)
{
    uint8_t flags[GROUP] = { 0 };
    for (size_t i = 0; i < count; i++) {
        uint32_t x[2] = { 0 }, y[2] = { 0 }; /* SSE2 cannot compare wider words. */
        memcpy(x, a + i * size, size);
        memcpy(y, b + i * size, size);
        flags[i] = ((x[0] ^ y[0]) | (x[1] ^ y[1])) == 0;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < GROUP; i += 8) /* The product joins eight flags in its top byte. */
        bits |= vtkp_load64(flags + i) * 0x0102040810204080U >> 56 << i;
    return bits;
}

typedef uint64_t compare_group_fn(const uint8_t *a, const uint8_t *b, size_t size);

VTKP_INLINE uint64_t compare_group(const uint8_t *a, const uint8_t *b, size_t size)
{
    return equal_bits(a, b, size, GROUP);
}

/* `taken` grows by every value that a chain of `links` joins to it, in doubling steps. */
VTKP_INLINE uint64_t spread(uint64_t taken, uint64_t links, size_t lag, bool goes_forward)
{
    for (size_t shift = lag; shift < GROUP; shift *= 2) {
        taken |= links & (goes_forward ? taken << shift : taken >> shift);
        links &= goes_forward ? links << shift : links >> shift;
    }
    return taken;
}

VTKP_INLINE void predict_in_groups(const struct vtkp_choices *choices, size_t size,
                                   compare_group_fn *compare)
{
    const size_t count = (size_t)choices->count, lag = (size_t)choices->components;
    uint8_t *values = choices->values, *alternatives = choices->alternatives;
    /* No value with a choice is a NaN. */
    size_t known = VTKP_MIN((size_t)choices->earlier, lag) * size;
    memset(alternatives - lag * size, 0xFF, lag * size - known);
    memcpy(alternatives - known, values - known, known);

    uint64_t forced[GROUPS], repeats[GROUPS], taken[GROUPS], carry = UINT64_MAX;
    size_t groups = 0;
    for (size_t first = 0; first < count; first += GROUP, groups++) {
        const uint8_t *own = alternatives + first * size, *before = own - lag * size;
        if (VTKP_RARELY(count - first < GROUP)) {
            forced[groups] = equal_bits(own, values + first * size, size, count - first);
            repeats[groups] = equal_bits(own, before, size, count - first);
        } else {
            forced[groups] = compare(own, values + first * size, size);
            repeats[groups] = compare(own, before, size);
        }
        uint64_t seeds = forced[groups] | (repeats[groups] & carry >> (GROUP - lag));
        taken[groups] = carry = spread(seeds, repeats[groups], lag, true);
    }
    for (carry = 0; groups-- > 0;) {
        uint64_t all =
            spread(taken[groups] | carry << (GROUP - lag), repeats[groups] >> lag, lag, false);
        carry = all & repeats[groups];
        for (uint64_t changes = all & ~forced[groups]; changes; changes &= changes - 1) {
            size_t at = (groups * GROUP + vtkp_trailing_zeros(changes)) * size;
            memcpy(values + at, alternatives + at, size);
        }
    }
}

/* Tuples that are as long as a group only look back. */
static void predict_long_tuples(const struct vtkp_choices *choices)
{
    const int64_t size = choices->value_size, lag = choices->components;
    for (int64_t i = VTKP_MAX(lag - choices->earlier, 0); i < choices->count; i++) {
        uint8_t *value = choices->values + i * size;
        if (memcmp(value - lag * size, choices->alternatives + i * size, (size_t)size) == 0)
            memcpy(value, value - lag * size, (size_t)size);
    }
}

#if VTKP_HAVE_X86
VTKP_TARGET_AVX2 VTKP_INLINE __m256i compare_vectors(const uint8_t *a, const uint8_t *b,
                                                     size_t size, size_t index)
{
    __m256i x = _mm256_loadu_si256((const void *)(a + 32 * index));
    __m256i y = _mm256_loadu_si256((const void *)(b + 32 * index));
    return size == 4 ? _mm256_cmpeq_epi32(x, y) : _mm256_cmpeq_epi64(x, y);
}

VTKP_TARGET_AVX2 VTKP_INLINE uint64_t compare_group_avx2(const uint8_t *a, const uint8_t *b,
                                                         size_t size)
{
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < GROUP * size / 32; i++) {
        __m256i same = compare_vectors(a, b, size, i);
        int mask = size == 4 ? _mm256_movemask_ps(_mm256_castsi256_ps(same))
                             : _mm256_movemask_pd(_mm256_castsi256_pd(same));
        bits |= (uint64_t)(unsigned)mask << (i * 32 / size);
    }
    return bits;
}

VTKP_TARGET_AVX2 static void predict_avx2(const struct vtkp_choices *choices)
{
    if (choices->value_size == 4)
        predict_in_groups(choices, 4, compare_group_avx2);
    else
        predict_in_groups(choices, 8, compare_group_avx2);
}
#endif

void vtkp_predict(int cpu VTKP_UNUSED, const struct vtkp_choices *choices)
{
    if (choices->components >= GROUP)
        predict_long_tuples(choices);
#if VTKP_HAVE_X86
    else if (cpu != VTKP_CPU_PORTABLE)
        predict_avx2(choices);
#endif
    else if (choices->value_size == 4)
        predict_in_groups(choices, 4, compare_group);
    else
        predict_in_groups(choices, 8, compare_group);
}
