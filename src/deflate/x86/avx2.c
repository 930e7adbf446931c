/* Kernels for AVX2 with BMI2: Haswell, Zen and later. */
#include "deflate/kernels.h"

#if VTKP_HAVE_X86
#include "deflate/x86/lanes_avx2.h"

#include "deflate/stages/bit_lists.h"

#include "deflate/stages/all.h"

enum {
    /* The most rows of 64 bytes for which the weighted sums fit 32-bit lanes, rounded down. */
    ADLER_ROWS = 4096,
    /* The checksum is the first to read a segment. This far ahead, memory keeps up with it. */
    ADLER_PREFETCH = 1024,
    /* Codewords per pass of the packer, whose notes then take up to 4 KiB. */
    PACK_CODEWORDS = 1024,
    /* Notes are stored this many steps late, so that no store waits for its address. */
    NOTE_LAG = 4,
    /* Above this mean, eight codewords pass 64 bits so often that the branch mispredicts. */
    SAFE_MEAN_OF_EIGHT = 59,
};

LANE_OP uint64_t add_words(__m256i words)
{
    uint64_t parts[4];
    store256(parts, words);
    return parts[0] + parts[1] + parts[2] + parts[3];
}

LANE_OP uint32_t add_to_checksum(uint32_t adler, const uint8_t *data, size_t size, uint8_t *to,
                                 bool copies)
{
    /* Each is 32 less than its byte's weight, so that four products fit 16 bits. */
    const __m256i first_weights = _mm256_set_epi64x(0x0102030405060708, 0x090A0B0C0D0E0F10,
                                                    0x1112131415161718, 0x191A1B1C1D1E1F20);
    const __m256i second_weights = _mm256_sub_epi8(first_weights, _mm256_set1_epi8(32));
    const __m256i zero = _mm256_setzero_si256(), ones = _mm256_set1_epi16(1);
    while (size >= 64) {
        size_t rows = VTKP_MIN(size / 64, (size_t)ADLER_ROWS);
        __m256i sums = zero, earlier_sums = zero, dots = zero;
#pragma GCC unroll 2
        for (size_t row = 0; row < rows; row++, data += 64) {
            _mm_prefetch(data + ADLER_PREFETCH, _MM_HINT_T0);
            __m256i first = load256(data), second = load256(data + 32);
            if (copies) {
                __builtin_prefetch(to + VTKP_STORED_PREFETCH, 1);
                store256(to, first);
                store256(to + 32, second);
                to += 64;
            }
            earlier_sums = _mm256_add_epi64(earlier_sums, sums);
            sums = _mm256_add_epi64(sums, _mm256_add_epi64(_mm256_sad_epu8(first, zero),
                                                           _mm256_sad_epu8(second, zero)));
            __m256i products = _mm256_add_epi16(_mm256_maddubs_epi16(first, first_weights),
                                                _mm256_maddubs_epi16(second, second_weights));
            dots = _mm256_add_epi32(dots, _mm256_madd_epi16(products, ones));
        }
        dots = _mm256_add_epi64(_mm256_cvtepi32_epi64(_mm256_castsi256_si128(dots)),
                                _mm256_cvtepi32_epi64(_mm256_extracti128_si256(dots, 1)));
        adler = vtkp_adler32_advance(adler, rows * 64, add_words(sums),
                                     add_words(dots) + 32 * add_words(sums) +
                                         64 * add_words(earlier_sums));
        size -= rows * 64;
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

/* A shuffle looks up 16 entries. One such table serves all flat rows of literals, and each of the
 * others needs two more, which hold the difference from what a flat row would have. */
struct literal_table {
    uint8_t offset[VTKP_ROWS]; /* a literal plus this is the last 8 bits of its code */
    uint8_t low[VTKP_ROWS];    /* the low byte of its codeword */
    struct uneven_row {
        uint8_t high_nibble[VTKP_ROW], low[VTKP_ROW], high[VTKP_ROW];
    } uneven[VTKP_ROWS];
    size_t uneven_count;
};

/* The two bytes of the codewords of 32 literals. */
struct codeword_bytes {
    __m256i low, high;
};

LANE_OP __m256i load_row(const uint8_t *row)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)row));
}

LANE_OP __m256i low_nibbles(__m256i bytes)
{
    return _mm256_and_si256(bytes, _mm256_set1_epi8(15));
}

LANE_OP __m256i high_nibbles(__m256i bytes)
{
    return low_nibbles(_mm256_srli_epi16(bytes, 4));
}

LANE_OP __m256i reverse_bytes_bits(__m256i bytes)
{
    static const uint8_t reversed[16] = { 0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15 };
    return _mm256_or_si256(
        _mm256_shuffle_epi8(_mm256_slli_epi16(load_row(reversed), 4), low_nibbles(bytes)),
        _mm256_shuffle_epi8(load_row(reversed), high_nibbles(bytes)));
}

LANE_OP struct codeword_bytes flat_codewords(__m256i literals, __m256i offsets, __m256i low_bytes)
{
    __m256i rows = high_nibbles(literals);
    __m256i codes = _mm256_add_epi8(literals, _mm256_shuffle_epi8(offsets, rows));
    return (struct codeword_bytes){ _mm256_shuffle_epi8(low_bytes, rows),
                                    reverse_bytes_bits(codes) };
}

STEP void tabulate_literals(const uint16_t *codewords, struct literal_table *table)
{
    static const uint8_t columns[16] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
    for (size_t row = 0; row < VTKP_ROWS; row++) {
        table->low[row] = (uint8_t)codewords[row * VTKP_ROW];
        table->offset[row] = (uint8_t)(codewords[row * VTKP_ROW] >> 8);
    }
    const __m256i offsets = _mm256_sub_epi8(reverse_bytes_bits(load_row(table->offset)),
                                            _mm256_slli_epi16(load_row(columns), 4));
    _mm_storeu_si128((void *)table->offset, _mm256_castsi256_si128(offsets));

    table->uneven_count = 0;
    for (size_t row = 0; row < VTKP_ROWS; row++) {
        __m256i nibble = _mm256_set1_epi8((char)(row * VTKP_ROW));
        struct codeword_bytes flat = flat_codewords(_mm256_or_si256(nibble, load_row(columns)),
                                                    offsets, load_row(table->low));
        __m256i wanted = load256(codewords + row * VTKP_ROW);
        __m256i difference = _mm256_xor_si256(
            wanted, _mm256_blend_epi32(_mm256_unpacklo_epi8(flat.low, flat.high),
                                       _mm256_unpackhi_epi8(flat.low, flat.high), 0xF0));
        /* What a literal without a code would get does not matter. */
        if (_mm256_testc_si256(_mm256_cmpeq_epi16(wanted, _mm256_setzero_si256()), difference))
            continue;
        struct uneven_row *uneven = &table->uneven[table->uneven_count++];
        uint16_t words[VTKP_ROW];
        store256(words, difference);
        for (size_t i = 0; i < VTKP_ROW; i++) {
            uneven->high_nibble[i] = (uint8_t)(row * VTKP_ROW);
            uneven->low[i] = (uint8_t)words[i];
            uneven->high[i] = (uint8_t)(words[i] >> 8);
        }
    }
}

LANE_OP void correct_row(struct codeword_bytes *codewords, __m256i literals,
                         const struct uneven_row *row)
{
    /* The literals of other rows become negative, for which a shuffle gives 0. */
    __m256i index = _mm256_adds_epu8(_mm256_xor_si256(literals, load_row(row->high_nibble)),
                                     _mm256_set1_epi8(128 - VTKP_ROW));
    codewords->low =
        _mm256_xor_si256(codewords->low, _mm256_shuffle_epi8(load_row(row->low), index));
    codewords->high =
        _mm256_xor_si256(codewords->high, _mm256_shuffle_epi8(load_row(row->high), index));
}

LANE_OP void store_codewords(uint16_t *codewords, struct codeword_bytes bytes)
{
    store256(codewords, _mm256_unpacklo_epi8(bytes.low, bytes.high));
    store256(codewords + 16, _mm256_unpackhi_epi8(bytes.low, bytes.high));
}

/* Two vectors share each load of a row. */
LANE_OP void code_64_literals(const struct literal_table *restrict table, const uint8_t *literals,
                              uint16_t *restrict codewords)
{
    /* Unpacking works within 16-byte lanes; this order undoes that in advance. */
    __m256i first = _mm256_permute4x64_epi64(load256(literals), _MM_SHUFFLE(3, 1, 2, 0));
    __m256i second = _mm256_permute4x64_epi64(load256(literals + 32), _MM_SHUFFLE(3, 1, 2, 0));
    const __m256i offsets = load_row(table->offset), low_bytes = load_row(table->low);
    struct codeword_bytes first_codewords = flat_codewords(first, offsets, low_bytes);
    struct codeword_bytes second_codewords = flat_codewords(second, offsets, low_bytes);
    for (size_t i = 0; i < table->uneven_count; i++) {
        correct_row(&first_codewords, first, &table->uneven[i]);
        correct_row(&second_codewords, second, &table->uneven[i]);
    }
    store_codewords(codewords, first_codewords);
    store_codewords(codewords + 32, second_codewords);
}

STEP void code_literals(const struct literal_table *restrict table, const uint8_t *literals,
                        uint32_t count, uint16_t *restrict codewords, const uint8_t *upcoming)
{
    size_t at = 0;
    for (; at + 64 <= count; at += 64) {
        _mm_prefetch(upcoming + at, _MM_HINT_T1);
        code_64_literals(table, literals + at, codewords + at);
    }
    if (at < count) {
        uint8_t last[64] = { 0 };
        code_64_literals(table, memcpy(last, literals + at, count - at), codewords + at);
    }
}

/* Joins each four codewords at the top of one word, and gives the words' lengths in bits. */
LANE_OP __m256i join_codewords(__m256i codewords, __m256i *lengths)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i counts = _mm256_and_si256(codewords, _mm256_set1_epi16(VTKP_CODEWORD_COUNT_MASK));
    __m256i bits = _mm256_xor_si256(codewords, counts);
    __m256i pairs = _mm256_or_si256(
        _mm256_and_si256(bits, _mm256_set1_epi32(-0x10000)),
        _mm256_srlv_epi32(_mm256_slli_epi32(bits, 16), _mm256_srli_epi32(counts, 16)));
    __m256i second_length = _mm256_sad_epu8(_mm256_blend_epi32(zero, counts, 0xAA), zero);
    *lengths = _mm256_sad_epu8(counts, zero);
    return _mm256_or_si256(_mm256_blend_epi32(zero, pairs, 0xAA),
                           _mm256_srlv_epi64(_mm256_slli_epi64(pairs, 32), second_length));
}

LANE_OP __m256i load_halves(const uint16_t *low, const uint16_t *high)
{
    return _mm256_loadu2_m128i((const void *)high, (const void *)low);
}

/* Where each quarter of the codewords ends, in bits. */
LANE_OP __m256i ends_of_quarters(const uint16_t *codewords, size_t quarter, uint64_t first)
{
    const __m256i zero = _mm256_setzero_si256(), mask = _mm256_set1_epi16(VTKP_CODEWORD_COUNT_MASK);
    __m256i sums[4] = { zero, zero, zero, zero };
    for (size_t at = 0; at < quarter; at += 16)
        for (size_t q = 0; q < 4; q++) /* at most 16 counts in a byte */
            sums[q] = _mm256_add_epi8(
                sums[q], _mm256_and_si256(load256(codewords + q * quarter + at), mask));
    long long ends[4];
    for (size_t q = 0; q < 4; q++)
        ends[q] = (long long)(first += add_words(_mm256_sad_epu8(sums[q], zero)));
    return _mm256_setr_epi64x(ends[0], ends[1], ends[2], ends[3]);
}

/* A word that is being filled, and where it belongs, for each of four writers. */
struct note {
    _Alignas(32) uint64_t words[4];
    uint64_t indices[4];
};

/* Four bit writers side by side, each with an unfinished 64-bit word. They go backwards, since
 * codewords have their bits at the top. Every step notes that word; the last note of a word is the
 * finished one. */
struct writers {
    __m256i position; /* of the highest bit that is still to be written */
    __m256i pending;
    struct note *next;
    uint8_t *out;
};

LANE_OP void store_note(const struct note *note, uint8_t *out)
{
    __asm__("" : "+r"(note)); /* or the compiler takes the words out of vectors one by one */
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 4; lane++)
        vtkp_store64(out + 8 * note->indices[lane], note->words[lane]);
}

/* Up to 64 in each lane. */
LANE_OP void put_bits(struct writers *writers, __m256i bits, __m256i lengths)
{
    __m256i used = _mm256_andnot_si256(writers->position, _mm256_set1_epi64x(63));
    __m256i free_bits = _mm256_sub_epi64(_mm256_set1_epi64x(64), used);
    __m256i placed = _mm256_or_si256(writers->pending, _mm256_srlv_epi64(bits, used));
    store256(writers->next->words, placed);
    store256(writers->next->indices, _mm256_srli_epi64(writers->position, 6));
    store_note(writers->next++ - NOTE_LAG, writers->out);
    writers->position = _mm256_sub_epi64(writers->position, lengths);
    /* Where the bits fit, none is left after the shift. */
    writers->pending =
        _mm256_or_si256(_mm256_sllv_epi64(bits, free_bits),
                        _mm256_and_si256(placed, _mm256_cmpgt_epi64(free_bits, lengths)));
}

/* Unless they are `long_on_average`, eight codewords nearly always take one step. */
LANE_OP void put_eight_codewords(struct writers *writers, const uint16_t *codewords, size_t quarter,
                                 bool long_on_average)
{
    __m256i even = load_halves(codewords, codewords + 2 * quarter),
            odd = load_halves(codewords + quarter, codewords + 3 * quarter);
    __m256i first_lengths, first = join_codewords(_mm256_unpacklo_epi64(even, odd), &first_lengths);
    __m256i second_lengths,
        second = join_codewords(_mm256_unpackhi_epi64(even, odd), &second_lengths);
    __m256i lengths = _mm256_add_epi64(first_lengths, second_lengths);
    if (long_on_average ||
        VTKP_RARELY(_mm256_movemask_epi8(_mm256_cmpgt_epi64(lengths, _mm256_set1_epi64x(64))))) {
        put_bits(writers, second, second_lengths);
        put_bits(writers, first, first_lengths);
    } else {
        put_bits(writers, _mm256_or_si256(second, _mm256_srlv_epi64(first, second_lengths)),
                 lengths);
    }
}

/* Each lane writes a quarter of the codewords, so that none waits for the length of another's word.
 * `out` is aligned, as stores that straddle 32 bytes cost five times as much on Zen. `last` is the
 * position of the last bit so far, and the new one is returned. */
LANE_OP uint64_t pack_quarters(const uint16_t *codewords, size_t quarter, uint8_t *out,
                               uint64_t last)
{
    struct note notes[NOTE_LAG + PACK_CODEWORDS / 16], *const first = notes + NOTE_LAG;
    struct writers writers = { ends_of_quarters(codewords, quarter, last), _mm256_setzero_si256(),
                               first, out };
    for (size_t i = 0; i < NOTE_LAG; i++) {
        store256(notes[i].words, writers.pending);
        store256(notes[i].indices, _mm256_srli_epi64(writers.position, 6));
    }
    const uint64_t earlier_bits = _bzhi_u64(vtkp_load64(out + last / 64 * 8), last % 64 + 1);
    const uint64_t new_last = (uint64_t)_mm256_extract_epi64(writers.position, 3);
    bool long_on_average = 2 * (new_last - last) > quarter * SAFE_MEAN_OF_EIGHT;
    for (size_t at = quarter; long_on_average && at > 0; at -= 8)
        put_eight_codewords(&writers, codewords + at - 8, quarter, true);
    for (size_t at = quarter; !long_on_average && at > 0; at -= 8)
        put_eight_codewords(&writers, codewords + at - 8, quarter, false);
    for (size_t lag = NOTE_LAG; lag > 0; lag--)
        store_note(writers.next - lag, out);
    /* Where quarters meet, the later one has overwritten the earlier one's part of the word. */
    for (size_t lane = 3; lane-- > 0;) {
        const struct note *note = first;
        while (note + 1 < writers.next && note[1].indices[lane] == first->indices[lane])
            note++;
        vtkp_store64(out + 8 * note->indices[lane], note->words[lane]);
    }
    uint64_t words[4], starts[4];
    store256(words, writers.pending);
    store256(starts, writers.position);
    vtkp_store64(out + last / 64 * 8, earlier_bits | words[0]);
    for (size_t lane = 1; lane < 4; lane++) {
        uint8_t *shared = out + starts[lane] / 64 * 8;
        vtkp_store64(shared, vtkp_load64(shared) | words[lane]);
    }
    return new_last;
}

/* Rewrites up to 8 bytes before the writer's place, which a block's header always fills. */
STEP void pack(const uint16_t *codewords, size_t count, struct vtkp_bit_writer *writer)
{
    size_t whole_bytes = ((uintptr_t)writer->next - 1) % 8 + 1;
    uint8_t *out = writer->next - whole_bytes;
    uint64_t last = 8 * whole_bytes + writer->pending_count - 1;
    *writer->next = (uint8_t)writer->pending;
    for (; count >= PACK_CODEWORDS; count -= PACK_CODEWORDS, codewords += PACK_CODEWORDS)
        last = pack_quarters(codewords, PACK_CODEWORDS / 4, out, last);
    if (count > 0)
        last = pack_quarters(codewords, (count + 63) / 64 * 16, out, last);
    writer->next = out + (last + 1) / 8;
    writer->pending_count = (last + 1) % 8;
    writer->pending = _bzhi_u64(out[last / 8], writer->pending_count);
}

#include "deflate/stages/emit.h"

const struct vtkp_kernels vtkp_kernels_avx2 = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .copy_with_adler32 = copy_with_adler32,
    .emit = emit,
};
#endif
