/* Kernels for AVX2 with BMI2: Haswell, Zen and later. */
#include "deflate/kernels.h"

#if VTKP_HAVE_X86
#include "deflate/x86/lanes_avx2.h"

#include "deflate/stages/all.h"

enum {
    /* The most rows of 64 bytes for which the weighted sums fit 32-bit lanes, rounded down. */
    ADLER_ROWS = 4096,
    /* Words joined before any is appended, so that their stores have landed when they are read. */
    PACK_WORDS = 64,
};

LANE_OP uint64_t add_words(__m256i words)
{
    uint64_t parts[4];
    store256(parts, words);
    return parts[0] + parts[1] + parts[2] + parts[3];
}

KERNEL uint32_t adler32(uint32_t adler, const uint8_t *data, size_t size)
{
    const __m256i second_weights = _mm256_set_epi64x(0x0102030405060708, 0x090A0B0C0D0E0F10,
                                                     0x1112131415161718, 0x191A1B1C1D1E1F20);
    const __m256i first_weights = _mm256_add_epi8(second_weights, _mm256_set1_epi8(32));
    const __m256i zero = _mm256_setzero_si256(), ones = _mm256_set1_epi16(1);
    while (size >= 64) {
        size_t rows = VTKP_MIN(size / 64, (size_t)ADLER_ROWS);
        __m256i sums = zero, earlier_sums = zero, dots = zero;
        for (size_t row = 0; row < rows; row++, data += 64) {
            __m256i first = load256(data), second = load256(data + 32);
            earlier_sums = _mm256_add_epi64(earlier_sums, sums);
            sums = _mm256_add_epi64(sums, _mm256_add_epi64(_mm256_sad_epu8(first, zero),
                                                           _mm256_sad_epu8(second, zero)));
            first = _mm256_madd_epi16(_mm256_maddubs_epi16(first, first_weights), ones);
            second = _mm256_madd_epi16(_mm256_maddubs_epi16(second, second_weights), ones);
            dots = _mm256_add_epi32(dots, _mm256_add_epi32(first, second));
        }
        dots =
            _mm256_add_epi64(_mm256_unpacklo_epi32(dots, zero), _mm256_unpackhi_epi32(dots, zero));
        adler = vtkp_adler32_advance(adler, rows * 64, add_words(sums),
                                     add_words(dots) + 64 * add_words(earlier_sums));
        size -= rows * 64;
    }
    return vtkp_kernels_portable.adler32(adler, data, size);
}

/* AVX2 has no shuffle wide enough for 256 entries, and its gathers are slower than plain loads. */
KERNEL void code_literals(const struct vtkp_slot_tables *tables, const uint8_t *literals,
                          uint32_t count, uint16_t *slots)
{
    const int16_t *table = (const int16_t *)tables->literal;
    size_t i = 0;
#pragma GCC unroll 2
    for (; i + 8 <= count; i += 8) {
        const uint8_t *at = literals + i;
        _mm_storeu_si128((void *)(slots + i),
                         _mm_setr_epi16(table[at[0]], table[at[1]], table[at[2]], table[at[3]],
                                        table[at[4]], table[at[5]], table[at[6]], table[at[7]]));
    }
    for (; i < count; i++)
        slots[i] = tables->literal[literals[i]];
}

/* Joins each four slots into one word, and gives the words' lengths in bits. */
LANE_OP void join_slots(__m256i slots, uint64_t *words, uint64_t *lengths)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i counts = _mm256_and_si256(slots, _mm256_set1_epi16(VTKP_SLOT_COUNT_MASK));
    __m256i first = _mm256_and_si256(_mm256_srli_epi32(slots, VTKP_SLOT_SHIFT),
                                     _mm256_set1_epi32((1 << VTKP_SLOT_BITS) - 1));
    __m256i second =
        _mm256_sllv_epi32(_mm256_srli_epi32(slots, 16 + VTKP_SLOT_SHIFT),
                          _mm256_and_si256(slots, _mm256_set1_epi32(VTKP_SLOT_COUNT_MASK)));
    __m256i pairs = _mm256_or_si256(first, second);
    __m256i first_length = _mm256_madd_epi16(counts, _mm256_set1_epi64x(0x00010001));
    store256(words, _mm256_or_si256(_mm256_blend_epi32(pairs, zero, 0xAA),
                                    _mm256_sllv_epi64(_mm256_srli_epi64(pairs, 32), first_length)));
    store256(lengths, _mm256_sad_epu8(counts, zero));
}

KERNEL void pack(const uint16_t *slots, uint32_t count, struct vtkp_bit_writer *writer)
{
    struct vtkp_bit_writer w = *writer;
    uint64_t words[PACK_WORDS], lengths[PACK_WORDS];
    for (size_t left = (count + 15) / 16 * 4; left > 0;) {
        size_t batch = VTKP_MIN(left, (size_t)PACK_WORDS);
        for (size_t i = 0; i < batch; i += 4, slots += 16)
            join_slots(load256(slots), words + i, lengths + i);
        for (size_t i = 0; i < batch; i += 4) {
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++)
                vtkp_put_bits(&w, words[i + j], lengths[i + j]);
        }
        left -= batch;
    }
    *writer = w;
}

const struct vtkp_kernels vtkp_kernels_avx2 = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .code_literals = code_literals,
    .pack = pack,
};
#endif
