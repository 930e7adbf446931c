/* Kernels for AVX-512 with VBMI2: Ice Lake, Zen 4 and later. */
#include "deflate/kernels.h"

#if VTKP_HAVE_X86
#include "deflate/x86/lanes_avx512.h"

#include "deflate/stages/all.h"

enum {
    /* The most rows of 128 bytes for which the weighted sums fit 32-bit lanes, rounded down. */
    ADLER_ROWS = 4096,
    /* The checksum is the first to read a segment. This far ahead, memory keeps up with it. */
    ADLER_PREFETCH = 2048,
    /* A call costs little, and few codewords are then left over to be moved. */
    PACK_CODEWORDS = 256,
};

LANE_OP uint32_t add_to_checksum(uint32_t adler, const uint8_t *data, size_t size, uint8_t *to,
                                 bool copies)
{
    /* One less than each byte's weight, as the multiplier is a signed byte. */
    const __m512i first_weights = _mm512_sub_epi8(_mm512_set1_epi8(127), byte_numbers());
    const __m512i second_weights = _mm512_sub_epi8(_mm512_set1_epi8(63), byte_numbers());
    const __m512i zero = _mm512_setzero_si512();
    while (size >= 128) {
        size_t rows = VTKP_MIN(size / 128, (size_t)ADLER_ROWS);
        __m512i sums = zero, earlier_sums = zero, first_dots = zero, second_dots = zero;
        for (size_t row = 0; row < rows; row++, data += 128) {
            _mm_prefetch(data + ADLER_PREFETCH, _MM_HINT_T0);
            _mm_prefetch(data + ADLER_PREFETCH + 64, _MM_HINT_T0);
            __m512i first = load512(data), second = load512(data + 64);
            if (copies) {
                __builtin_prefetch(to + VTKP_STORED_PREFETCH, 1);
                __builtin_prefetch(to + VTKP_STORED_PREFETCH + 64, 1);
                _mm512_storeu_si512(to, first);
                _mm512_storeu_si512(to + 64, second);
                to += 128;
            }
            earlier_sums = _mm512_add_epi64(earlier_sums, sums);
            sums = _mm512_add_epi64(sums, _mm512_add_epi64(_mm512_sad_epu8(first, zero),
                                                           _mm512_sad_epu8(second, zero)));
            first_dots = _mm512_dpbusd_epi32(first_dots, first, first_weights);
            second_dots = _mm512_dpbusd_epi32(second_dots, second, second_weights);
        }
        __m512i dots = _mm512_add_epi32(first_dots, second_dots);
        dots = _mm512_add_epi64(_mm512_maskz_mov_epi32(0x5555, dots), _mm512_srli_epi64(dots, 32));
        uint64_t sum = (uint64_t)_mm512_reduce_add_epi64(sums);
        uint64_t weighted = (uint64_t)_mm512_reduce_add_epi64(
            _mm512_add_epi64(dots, _mm512_slli_epi64(earlier_sums, 7)));
        adler = vtkp_adler32_advance(adler, rows * 128, sum, weighted + sum);
        size -= rows * 128;
    }
    if (copies)
        memcpy(to, data, size);
    return size > 0 ? vtkp_kernels_portable.adler32(adler, data, size) : adler;
}

KERNEL uint32_t adler32(uint32_t adler, const uint8_t *data, size_t size)
{
    return add_to_checksum(adler, data, size, NULL, false);
}

KERNEL uint32_t copy_with_adler32(uint32_t adler, uint8_t *to, const uint8_t *from, size_t size)
{
    return add_to_checksum(adler, from, size, to, true);
}

/* The two bytes of each literal's codeword. */
struct literal_table {
    _Alignas(VTKP_CACHE_LINE) uint8_t low[256];
    uint8_t high[256];
};

struct byte_table {
    __m512i quarter[4];
};

LANE_OP struct byte_table load_table(const uint8_t *table)
{
    return (struct byte_table){ { load512(table), load512(table + 64), load512(table + 128),
                                  load512(table + 192) } };
}

LANE_OP __m512i translate(const struct byte_table *table, __m512i bytes)
{
    return _mm512_mask_blend_epi8(
        _mm512_movepi8_mask(bytes),
        _mm512_permutex2var_epi8(table->quarter[0], bytes, table->quarter[1]),
        _mm512_permutex2var_epi8(table->quarter[2], bytes, table->quarter[3]));
}

LANE_OP void tabulate_literals(const uint16_t *codewords, struct literal_table *table)
{
    for (int byte = 0; byte < 256; byte++) {
        table->low[byte] = (uint8_t)codewords[byte];
        table->high[byte] = (uint8_t)(codewords[byte] >> 8);
    }
}

STEP void code_literals(const struct literal_table *table, const uint8_t *literals, uint32_t count,
                        uint16_t *codewords, const uint8_t *upcoming)
{
    const struct byte_table low_table = load_table(table->low),
                            high_table = load_table(table->high);
    /* Unpacking works within 16-byte lanes; this order undoes that in advance. */
    const __m512i order = _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7);
    for (size_t at = 0; at < count; at += 64) {
        _mm_prefetch(upcoming + at, _MM_HINT_T1);
        __m512i bytes = count - at >= 64
                            ? load512(literals + at)
                            : _mm512_maskz_loadu_epi8((1ULL << (count - at)) - 1, literals + at);
        bytes = _mm512_permutexvar_epi64(order, bytes);
        __m512i low = translate(&low_table, bytes), high = translate(&high_table, bytes);
        _mm512_storeu_si512(codewords + at, _mm512_unpacklo_epi8(low, high));
        _mm512_storeu_si512(codewords + at + 32, _mm512_unpackhi_epi8(low, high));
    }
}

/* Joins each four codewords at the top of one word, and gives the words' lengths in bits. */
LANE_OP __m512i join_codewords(__m512i codewords, __m512i *lengths)
{
    enum { A_OR_B_AND_C = 0xF8 };
    const __m512i zero = _mm512_setzero_si512();
    __m512i counts = _mm512_and_si512(codewords, _mm512_set1_epi16(VTKP_CODEWORD_COUNT_MASK));
    __m512i bits = _mm512_xor_si512(codewords, counts);
    __m512i pairs = _mm512_ternarylogic_epi32(
        _mm512_srlv_epi32(_mm512_slli_epi32(bits, 16), _mm512_srli_epi32(counts, 16)), bits,
        _mm512_set1_epi32(-0x10000), A_OR_B_AND_C);
    __m512i second_length = _mm512_sad_epu8(_mm512_srli_epi64(counts, 32), zero);
    *lengths = _mm512_sad_epu8(counts, zero);
    return _mm512_ternarylogic_epi64(_mm512_srlv_epi64(_mm512_slli_epi64(pairs, 32), second_length),
                                     pairs, _mm512_set1_epi64(-0x100000000LL), A_OR_B_AND_C);
}

/* Each word is shifted to its place within a byte and takes in the unfinished byte of the word
 * before. The finished bytes of all eight are then squeezed together. */
STEP void pack(const uint16_t *codewords, size_t count, struct vtkp_bit_writer *writer)
{
    const __m512i seven = _mm512_set1_epi64(7);
    const __m512i length_bytes = _mm512_set1_epi64(0x3830282018100800);
    const __mmask64 earlier_words = 0x7F3F1F0F07030100;
    const __m512i lowest_byte = _mm512_and_si512(byte_numbers(), _mm512_set1_epi8(8));
    const __m512i last_bit_of_byte = _mm512_set1_epi64(0x3F372F271F170F07);
    __m512i start = _mm512_set1_epi64((long long)writer->pending_count);
    __m512i unfinished = _mm512_set1_epi64((long long)writer->pending);
    uint8_t *next = writer->next;
    /* A word that finishes no byte passes on what it was given, which takes another round. Their
     * number only grows, since a spare round costs less than a mispredicted branch. */
    int rounds = 0;

    for (size_t at = 0; at < count; at += 32) {
        __m512i lengths;
        __m512i words = join_codewords(load512(codewords + at), &lengths);
        __m512i before =
            _mm512_sad_epu8(_mm512_maskz_permutexvar_epi8(earlier_words, length_bytes, lengths),
                            _mm512_setzero_si512());
        __m512i shifts = _mm512_and_si512(_mm512_add_epi64(before, start), seven);
        __m512i ends = _mm512_add_epi64(shifts, lengths);
        __m512i finished_bits = _mm512_andnot_si512(seven, ends);
        uint64_t finished =
            _mm512_cmpgt_epu8_mask(_mm512_shuffle_epi8(ends, lowest_byte), last_bit_of_byte);
        start = _mm512_permutexvar_epi64(seven, ends);

        __m512i carried = unfinished;
        words = _mm512_srlv_epi64(words, _mm512_sub_epi64(_mm512_set1_epi64(64), ends));
        unfinished = _mm512_srlv_epi64(words, finished_bits);
        uint64_t passing = ~finished & 0x0101010101010101;
        for (int round = 0; round < rounds || VTKP_RARELY(passing); round++) {
            unfinished = _mm512_srlv_epi64(
                _mm512_or_si512(words, _mm512_alignr_epi64(unfinished, carried, 7)), finished_bits);
            passing &= passing << 8;
            rounds = VTKP_MAX(rounds, round + 1);
        }
        words = _mm512_or_si512(words, _mm512_alignr_epi64(unfinished, carried, 7));

        _mm512_storeu_si512(next, _mm512_mask_compress_epi8(words, finished, words));
        next += _mm_popcnt_u64(finished);
    }
    writer->next = next;
    writer->pending_count = (uint64_t)_mm_cvtsi128_si64(_mm512_castsi512_si128(start)) % 8;
    writer->pending = (uint64_t)_mm_cvtsi128_si64(
        _mm512_castsi512_si128(_mm512_permutexvar_epi64(seven, unfinished)));
}

#include "deflate/stages/emit.h"

const struct vtkp_kernels vtkp_kernels_avx512 = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .copy_with_adler32 = copy_with_adler32,
    .emit = emit,
};
#endif
