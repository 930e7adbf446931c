/* The kernels in plain C, one lane wide. They define what the vector kernels must compute. */
#include "deflate/kernels.h"
#include "deflate/words.h"

#define KERNEL static
#define LANE_OP VTKP_INLINE

enum { LANES = 1 };
typedef uint32_t lanes;
typedef uint32_t lane_mask; /* all bits or none */

LANE_OP lanes splat(uint32_t word)
{
    return word;
}

LANE_OP lanes load(const uint32_t *from)
{
    return *from;
}

LANE_OP void store(uint32_t *to, lanes v)
{
    *to = v;
}

LANE_OP lanes lane_numbers(void)
{
    return 0;
}

LANE_OP lanes load_words(const uint8_t *from, uint32_t step)
{
    (void)step;
    return (uint32_t)vtkp_load64(from);
}

LANE_OP lane_mask equal(lanes a, lanes b)
{
    return 0U - (a == b);
}

LANE_OP lane_mask less(lanes a, lanes b)
{
    return 0U - (a < b);
}

LANE_OP lanes choose(lane_mask mask, lanes a, lanes b)
{
    return b ^ ((a ^ b) & mask);
}

LANE_OP lanes larger(lanes a, lanes b)
{
    return VTKP_MAX(a, b);
}

LANE_OP void squeeze(uint32_t *to, lanes v, lane_mask mask)
{
    (void)mask;
    *to = v;
}

LANE_OP size_t count_chosen(lane_mask mask)
{
    return mask & 1;
}

LANE_OP lanes shift_in(lanes v, lanes before)
{
    (void)v;
    return before;
}

LANE_OP lanes running_max(lanes v)
{
    return v;
}

LANE_OP lanes last_lane(lanes v)
{
    return v;
}

LANE_OP uint32_t add_lanes(lanes v)
{
    return v;
}

LANE_OP lanes floor_log2(lanes v)
{
    return vtkp_floor_log2(v);
}

LANE_OP lanes look_up(const uint32_t *table, lanes index)
{
    return table[index];
}

LANE_OP void store_slots(uint16_t *to, lanes first, lanes second)
{
    uint32_t words[2] = { first, second };
    if (VTKP_BIG_ENDIAN)
        for (int i = 0; i < 2; i++)
            words[i] = words[i] << 16 | words[i] >> 16;
    memcpy(to, words, sizeof words);
}

LANE_OP uint32_t compare_around(const uint8_t *a, const uint8_t *b)
{
    uint64_t before = vtkp_load64(a - 8) ^ vtkp_load64(b - 8);
    uint64_t first = vtkp_load64(a) ^ vtkp_load64(b);
    uint64_t second = vtkp_load64(a + 8) ^ vtkp_load64(b + 8);
    /* Matches of one word and of two are both common, so choosing between them must not branch. */
    uint64_t first_matches = (uint64_t)0 - (first == 0);
    uint64_t deciding = first | (second & first_matches);
    uint32_t back = (vtkp_leading_zeros(before | 1) + (before == 0)) / 8;
    uint32_t ahead = VTKP_RARELY(deciding == 0)
                         ? 16 + vtkp_count_equal_words(a + 16, b + 16, VTKP_REACH_AHEAD - 16)
                         : (uint32_t)(first_matches & 8) + vtkp_trailing_zeros(deciding) / 8;
    return (uint32_t)(((uint64_t)256 << ahead) - (256U >> back));
}

LANE_OP uint32_t count_equal(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    return vtkp_count_equal_words(a, b, limit);
}

LANE_OP bool any_equal_word(const uint8_t *a, const uint8_t *b, size_t size)
{
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += 8)
        if (vtkp_load64(a + at) == vtkp_load64(b + at))
            return true;
    return false;
}

LANE_OP void copy_piece(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

#include "deflate/stages/all.h"

enum {
    /* Independent column sums, which compilers turn into whatever vectors the baseline has. */
    ADLER_COLUMNS = 16,
    /* The most rows for which a column's running total of sums fits 32 bits, rounded down. */
    ADLER_ROWS = 4096,
};

static uint32_t adler32(uint32_t adler, const uint8_t *data, size_t size)
{
    while (size >= ADLER_COLUMNS) {
        size_t rows = VTKP_MIN(size / ADLER_COLUMNS, (size_t)ADLER_ROWS);
        uint32_t sums[ADLER_COLUMNS] = { 0 }, earlier_sums[ADLER_COLUMNS] = { 0 };
        for (size_t row = 0; row < rows; row++, data += ADLER_COLUMNS)
#pragma GCC unroll 1
            for (int column = 0; column < ADLER_COLUMNS; column++) {
                earlier_sums[column] += sums[column];
                sums[column] += data[column];
            }
        uint64_t sum = 0, weighted = 0;
        for (uint64_t column = 0; column < ADLER_COLUMNS; column++) {
            sum += sums[column];
            weighted += (uint64_t)earlier_sums[column] * ADLER_COLUMNS +
                        (ADLER_COLUMNS - column) * sums[column];
        }
        adler = vtkp_adler32_advance(adler, rows * ADLER_COLUMNS, sum, weighted);
        size -= rows * ADLER_COLUMNS;
    }
    uint64_t sum = 0, weighted = 0;
    for (size_t i = 0; i < size; i++) {
        sum += data[i];
        weighted += sum;
    }
    return vtkp_adler32_advance(adler, size, sum, weighted);
}

static void code_literals(const struct vtkp_slot_tables *tables, const uint8_t *literals,
                          uint32_t count, uint16_t *slots)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        slots[i] = tables->literal[literals[i]];
}

static void pack(const uint16_t *slots, uint32_t count, struct vtkp_bit_writer *writer)
{
    struct vtkp_bit_writer w = *writer;
    for (const uint16_t *end = slots + count; slots < end; slots += 4) {
        uint64_t bits = 0, bit_count = 0;
#pragma GCC unroll 4
        for (int i = 3; i >= 0; i--) {
            uint32_t length = slots[i] & VTKP_SLOT_COUNT_MASK;
            bits = bits << length | slots[i] >> VTKP_SLOT_SHIFT;
            bit_count += length;
        }
        vtkp_put_bits(&w, bits, bit_count);
    }
    *writer = w;
}

const struct vtkp_kernels vtkp_kernels_portable = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .code_literals = code_literals,
    .pack = pack,
};
