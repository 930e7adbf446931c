/* Kernels for AVX2 with BMI2: Haswell, Zen and later. */
#include "deflate/kernels.h"

#if VTKP_HAVE_X86
#include "deflate/x86/lanes_avx2.h"

#include "deflate/stages/all.h"

enum {
    /* The most rows of 64 bytes for which the weighted sums fit 32-bit lanes, rounded down. */
    ADLER_ROWS = 4096,
    /* Slots per pass of the packer, whose notes then take up to 4 KiB. */
    PACK_SLOTS = 1024,
    /* Above this mean, eight slots pass 64 bits so often that the branch mispredicts. */
    SAFE_MEAN_OF_EIGHT = 60,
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

/* A shuffle looks up one row of 16 entries, and gives 0 for a negative index. So each row holds its
 * difference from the row before, and the rows up to a byte's own add up to its entry. */
LANE_OP void tabulate_literals(const uint16_t *slots, struct literal_table *table)
{
    for (int byte = 0; byte < 256; byte++) {
        int difference = slots[byte] ^ (byte % 128 < 16 ? 0 : slots[byte - 16]);
        table->low[byte] = (uint8_t)difference;
        table->high[byte] = (uint8_t)(difference >> 8);
    }
}

/* Two vectors share each load of a row. */
struct pair {
    __m256i first, second;
};

LANE_OP void add_row(struct pair *sum, const uint8_t *row, struct pair index)
{
    __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)row));
    sum->first = _mm256_xor_si256(sum->first, _mm256_shuffle_epi8(entries, index.first));
    sum->second = _mm256_xor_si256(sum->second, _mm256_shuffle_epi8(entries, index.second));
    /* Or the compiler reorders the sums until the registers run out. */
    __asm__("" : "+x"(sum->first), "+x"(sum->second));
}

LANE_OP void store_literal_slots(uint16_t *slots, __m256i low, __m256i high)
{
    store256(slots, _mm256_unpacklo_epi8(low, high));
    store256(slots + 16, _mm256_unpackhi_epi8(low, high));
}

LANE_OP void code_64_literals(const struct literal_table *table, const uint8_t *literals,
                              uint16_t *slots)
{
    /* Unpacking works within 16-byte lanes; this order undoes that in advance. */
    __m256i first = _mm256_permute4x64_epi64(load256(literals), _MM_SHUFFLE(3, 1, 2, 0));
    __m256i second = _mm256_permute4x64_epi64(load256(literals + 32), _MM_SHUFFLE(3, 1, 2, 0));
    const __m256i seven_bits = _mm256_set1_epi8(127), sixteen = _mm256_set1_epi8(16);
    struct pair index = { _mm256_and_si256(first, seven_bits),
                          _mm256_and_si256(second, seven_bits) };
    struct pair low = { _mm256_setzero_si256(), _mm256_setzero_si256() };
    struct pair high = low, upper_low = low, upper_high = low;
#pragma GCC unroll 8
    for (size_t row = 0; row < 128; row += 16) {
        add_row(&low, table->low + row, index);
        add_row(&high, table->high + row, index);
        add_row(&upper_low, table->low + 128 + row, index);
        add_row(&upper_high, table->high + 128 + row, index);
        index = (struct pair){ _mm256_sub_epi8(index.first, sixteen),
                               _mm256_sub_epi8(index.second, sixteen) };
        __asm__("" : "+x"(index.first), "+x"(index.second)); /* or each row gets its own constant */
    }
    store_literal_slots(slots, _mm256_blendv_epi8(low.first, upper_low.first, first),
                        _mm256_blendv_epi8(high.first, upper_high.first, first));
    store_literal_slots(slots + 32, _mm256_blendv_epi8(low.second, upper_low.second, second),
                        _mm256_blendv_epi8(high.second, upper_high.second, second));
}

STEP void code_literals(const struct literal_table *table, const uint8_t *literals, uint32_t count,
                        uint16_t *slots, const uint8_t *upcoming)
{
    size_t at = 0;
    for (; at + 64 <= count; at += 64) {
        _mm_prefetch(upcoming + at, _MM_HINT_T1);
        code_64_literals(table, literals + at, slots + at);
    }
    if (at < count) {
        uint8_t last[64] = { 0 };
        code_64_literals(table, memcpy(last, literals + at, count - at), slots + at);
    }
}

/* Joins each four slots into one word, and gives the words' lengths in bits. */
LANE_OP __m256i join_slots(__m256i slots, __m256i *lengths)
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
    *lengths = _mm256_sad_epu8(counts, zero);
    return _mm256_or_si256(_mm256_blend_epi32(pairs, zero, 0xAA),
                           _mm256_sllv_epi64(_mm256_srli_epi64(pairs, 32), first_length));
}

LANE_OP __m256i load_halves(const uint16_t *low, const uint16_t *high)
{
    return _mm256_loadu2_m128i((const void *)high, (const void *)low);
}

/* Where each quarter of the slots starts, in bits. */
LANE_OP __m256i starts_of_quarters(const uint16_t *slots, size_t quarter, uint64_t first)
{
    const __m256i zero = _mm256_setzero_si256(), mask = _mm256_set1_epi16(VTKP_SLOT_COUNT_MASK);
    __m256i sums[3] = { zero, zero, zero };
    for (size_t at = 0; at < quarter; at += 16)
        for (size_t q = 0; q < 3; q++) /* at most 16 counts in a byte */
            sums[q] =
                _mm256_add_epi8(sums[q], _mm256_and_si256(load256(slots + q * quarter + at), mask));
    uint64_t starts[4] = { first };
    for (size_t q = 0; q < 3; q++)
        starts[q + 1] = starts[q] + add_words(_mm256_sad_epu8(sums[q], zero));
    return _mm256_setr_epi64x((long long)starts[0], (long long)starts[1], (long long)starts[2],
                              (long long)starts[3]);
}

/* Four bit writers side by side, each with an unfinished 64-bit word. Every step notes that word
 * and its index; the last note of a word is the finished one. */
struct writers {
    __m256i position, pending;
    size_t noted;
};

struct notes {
    _Alignas(VTKP_CACHE_LINE) uint64_t words[PACK_SLOTS / 4];
    uint64_t indices[PACK_SLOTS / 4];
};

/* Up to 64 in each lane. */
LANE_OP void put_bits(struct writers *writers, __m256i bits, __m256i lengths, struct notes *notes)
{
    __m256i used = _mm256_and_si256(writers->position, _mm256_set1_epi64x(63));
    __m256i room = _mm256_sub_epi64(_mm256_set1_epi64x(64), used);
    __m256i placed = _mm256_or_si256(writers->pending, _mm256_sllv_epi64(bits, used));
    store256(notes->words + writers->noted, placed);
    store256(notes->indices + writers->noted, _mm256_srli_epi64(writers->position, 6));
    writers->noted += 4;
    writers->position = _mm256_add_epi64(writers->position, lengths);
    writers->pending = _mm256_blendv_epi8(_mm256_srlv_epi64(bits, room), placed,
                                          _mm256_cmpgt_epi64(room, lengths));
}

/* Unless they are `long_on_average`, eight slots nearly always take one step. */
LANE_OP void put_eight_slots(struct writers *writers, const uint16_t *slots, size_t quarter,
                             bool long_on_average, struct notes *notes)
{
    __m256i even = load_halves(slots, slots + 2 * quarter),
            odd = load_halves(slots + quarter, slots + 3 * quarter);
    __m256i first_lengths, first = join_slots(_mm256_unpacklo_epi64(even, odd), &first_lengths);
    __m256i second_lengths, second = join_slots(_mm256_unpackhi_epi64(even, odd), &second_lengths);
    __m256i lengths = _mm256_add_epi64(first_lengths, second_lengths);
    if (long_on_average ||
        VTKP_RARELY(_mm256_movemask_epi8(_mm256_cmpgt_epi64(lengths, _mm256_set1_epi64x(64))))) {
        put_bits(writers, first, first_lengths, notes);
        put_bits(writers, second, second_lengths, notes);
    } else {
        put_bits(writers, _mm256_or_si256(first, _mm256_sllv_epi64(second, first_lengths)), lengths,
                 notes);
    }
}

/* Each lane writes a quarter of the slots, so that none waits for the length of another's word.
 * `out` is aligned, as stores that straddle 32 bytes cost five times as much on Zen. */
LANE_OP uint64_t pack_quarters(const uint16_t *slots, size_t quarter, uint8_t *out,
                               uint64_t *position, uint64_t pending)
{
    struct notes notes;
    struct writers writers = { starts_of_quarters(slots, quarter, *position),
                               _mm256_setr_epi64x((long long)pending, 0, 0, 0), 0 };
    uint64_t three_quarters = (uint64_t)_mm256_extract_epi64(writers.position, 3) - *position;
    bool long_on_average = 8 * three_quarters > 3 * quarter * SAFE_MEAN_OF_EIGHT;
    for (size_t at = 0; at < quarter; at += 8)
        put_eight_slots(&writers, slots + at, quarter, long_on_average, &notes);
    while (writers.noted % 16 != 0)
        put_bits(&writers, _mm256_setzero_si256(), _mm256_setzero_si256(), &notes);
    for (size_t lane = 0; lane < 4; lane++)
        for (size_t at = lane; at < writers.noted; at += 16) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 16; i += 4)
                vtkp_store64(out + 8 * notes.indices[at + i], notes.words[at + i]);
        }
    /* A word in which quarters meet has only the later one's bits so far. */
    uint64_t words[4], ends[4];
    store256(words, writers.pending);
    store256(ends, writers.position);
    *position = ends[3];
    vtkp_store64(out + *position / 64 * 8, words[3]);
    for (size_t lane = 0; lane < 3; lane++) {
        uint8_t *shared = out + ends[lane] / 64 * 8;
        vtkp_store64(shared, vtkp_load64(shared) | words[lane]);
    }
    return vtkp_load64(out + *position / 64 * 8);
}

/* Rewrites up to 7 bytes before the writer's place, which a block's header always fills. */
STEP void pack(const uint16_t *slots, uint32_t count, struct vtkp_bit_writer *writer)
{
    size_t whole_bytes = (uintptr_t)writer->next % 8;
    uint8_t *out = writer->next - whole_bytes;
    uint64_t position = 8 * whole_bytes + writer->pending_count;
    *writer->next = (uint8_t)writer->pending;
    uint64_t pending = _bzhi_u64(vtkp_load64(out), (unsigned)position);
    for (size_t at = 0; at < count; at += PACK_SLOTS) {
        size_t quarter = (VTKP_MIN(count - at, (size_t)PACK_SLOTS) + 63) / 64 * 16;
        pending = pack_quarters(slots + at, quarter, out, &position, pending);
    }
    *writer =
        (struct vtkp_bit_writer){ out + position / 8, pending >> (position & 56), position % 8 };
}

#include "deflate/x86/slots.h"

const struct vtkp_kernels vtkp_kernels_avx2 = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .emit = emit,
};
#endif
