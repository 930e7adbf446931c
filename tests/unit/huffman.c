#include "harness.h"

#include "deflate/format.h"
#include "deflate/huffman.h"

/* Every string of `max_bits` bits must start with exactly one code. Returns the coded bits. */
static uint64_t check_code(const uint32_t *counts, uint32_t symbols, uint32_t flat_rows,
                           uint32_t max_bits)
{
    uint16_t codewords[VTKP_LITLEN_SYMBOLS];
    uint8_t starts[1 << VTKP_CODEWORD_BITS] = { 0 };
    uint64_t bits = 0;
    vtkp_build_code(counts, symbols, flat_rows, max_bits, codewords);
    for (uint32_t symbol = 0; symbol < symbols; symbol++) {
        uint32_t length = codewords[symbol] & VTKP_CODEWORD_COUNT_MASK;
        assert_in_range(length, counts[symbol] > 0, max_bits);
        if (flat_rows >> symbol / VTKP_ROW & 1)
            assert_int_equal(length, vtkp_codeword_count(codewords[symbol - symbol % VTKP_ROW]));
        for (uint32_t rest = 0; length > 0 && rest < 1U << (max_bits - length); rest++)
            starts[rest << length | vtkp_codeword_bits(codewords[symbol])]++;
        bits += (uint64_t)counts[symbol] * length;
    }
    for (uint32_t string = 0; string < 1U << max_bits; string++)
        assert_int_equal(starts[string], 1);
    return bits;
}

TEST(any_counts_give_a_complete_prefix_code_within_the_limit)
{
    static const uint32_t alphabets[][2] = { { 286, 12 }, { 30, 11 }, { 19, 7 } };
    uint64_t seed = 2;
    for (int round = 0; round < 3000; round++) {
        uint32_t counts[VTKP_LITLEN_SYMBOLS] = { 0 }, symbols = alphabets[round % 3][0];
        size_t spread = 1 + random_below(&seed, 13);
        for (size_t used = random_below(&seed, (size_t)3 * symbols) >> round % 5; used > 0; used--)
            counts[random_below(&seed, symbols)] =
                1 + (uint32_t)random_below(&seed, (size_t)2 << random_below(&seed, spread));
        check_code(counts, symbols, 0, alphabets[round % 3][1]);
        if (symbols > 256)
            check_code(counts, symbols, (uint32_t)random_below(&seed, 1 << VTKP_ROWS), 12);
    }
}

/* Without a limit, these counts would give codes of up to 27 bits. */
TEST(fibonacci_counts_lose_little_to_the_limit)
{
    uint32_t counts[VTKP_LITLEN_SYMBOLS] = { 1, 1 };
    uint64_t total = 2, unlimited = 2;
    for (int symbol = 2; symbol < 28; symbol++) {
        counts[symbol] = counts[symbol - 1] + counts[symbol - 2];
        total += counts[symbol];
        unlimited += total;
    }
    assert_in_range(check_code(counts, 286, 0, 12), unlimited, unlimited + unlimited / 100);
    check_code(counts, 19, 0, 7);
    for (uint32_t rows = 1; rows < 1 << VTKP_ROWS; rows = 2 * rows + 1)
        check_code(counts, 286, rows << 2 & 0xFFFF, 12);
}

TEST(powers_of_two_get_their_ideal_lengths)
{
    const uint32_t counts[] = { 8, 64, 0, 16, 8, 32 };
    assert_int_equal(check_code(counts, 6, 0, 7), 64 + 32 * 2 + 16 * 3 + 2 * 8 * 4);
}

RUN_TESTS(LISTED(any_counts_give_a_complete_prefix_code_within_the_limit),
          LISTED(fibonacci_counts_lose_little_to_the_limit),
          LISTED(powers_of_two_get_their_ideal_lengths))
