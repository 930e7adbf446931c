/* The kernels for any processor. They define what the others must compute. */
#include "deflate/emit.h"
#include "deflate/lanes.h"

LANE_OP void squeeze(uint32_t *to, lanes v, lane_mask mask)
{
    uint64_t halves[2];
    memcpy(halves, &mask, sizeof halves);
    size_t second = halves[0] >> (VTKP_BIG_ENDIAN ? 32 : 0) & 1;
    size_t third = second + (halves[0] >> (VTKP_BIG_ENDIAN ? 0 : 32) & 1);
    size_t fourth = third + (halves[1] >> (VTKP_BIG_ENDIAN ? 32 : 0) & 1);
    to[0] = v[0];
    to[second] = v[1];
    to[third] = v[2];
    to[fourth] = v[3];
}

LANE_OP size_t count_chosen(lane_mask mask)
{
    uint64_t halves[2];
    memcpy(halves, &mask, sizeof halves);
    return (halves[0] & 1) + (halves[0] >> 32 & 1) + (halves[1] & 1) + (halves[1] >> 63);
}

LANE_OP uint32_t compare_around(const uint8_t *a, const uint8_t *b)
{
    uint64_t before = vtkp_load64(a - 8) ^ vtkp_load64(b - 8);
    uint64_t first = vtkp_load64(a) ^ vtkp_load64(b);
    uint64_t second = vtkp_load64(a + 8) ^ vtkp_load64(b + 8);
    /* Matches of one word and of two are both common, so choosing between them must not branch. */
    uint64_t first_matches = (uint64_t)0 - (first == 0);
    uint64_t deciding = first | (second & first_matches);
    uint32_t back =
        (vtkp_trailing_zeros(__builtin_bswap64(before) | 1ULL << 63) + (before == 0)) / 8;
    uint32_t ahead = VTKP_RARELY(deciding == 0)
                         ? 16 + vtkp_count_equal_words(a + 16, b + 16, VTKP_REACH_AHEAD - 16)
                         : (uint32_t)(first_matches & 8) + vtkp_trailing_zeros(deciding) / 8;
    return (uint32_t)(((uint64_t)256 << ahead) - (256U >> back));
}

LANE_OP uint32_t count_equal(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    return vtkp_count_equal_words(a, b, limit);
}

/* The sum must be below 256. */
LANE_OP uint64_t add_bytes(uint64_t word)
{
    return word * 0x0101010101010101 >> 56;
}

LANE_OP uint64_t compare_64(const uint8_t *a, const uint8_t *b)
{
    typedef uint8_t bytes __attribute__((vector_size(16)));
    const bytes weights = { 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128 };
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < 64; at += 16) {
        bytes weighted = (bytes)((bytes)load(a + at) == (bytes)load(b + at)) & weights;
        uint64_t halves[2];
        memcpy(halves, &weighted, sizeof halves);
        bits |= (add_bytes(halves[0]) | add_bytes(halves[1]) << 8) << at;
    }
    return bits;
}

LANE_OP size_t count_bits(uint64_t word)
{
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return add_bytes((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F);
}

#include "deflate/stages/bit_lists.h"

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

#include "deflate/stages/stored.h"

const struct vtkp_kernels vtkp_kernels_portable = {
    VTKP_SHARED_STAGES,
    .adler32 = adler32,
    .copy_with_adler32 = copy_with_adler32,
    .emit = vtkp_emit,
};
