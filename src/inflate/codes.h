/* The two Huffman codes of a deflate block, as tables that the stream's next bits index. */
#ifndef VTKP_INFLATE_CODES_H
#define VTKP_INFLATE_CODES_H

#include "deflate/format.h"

enum {
    VTKP_LONGEST_CODE = 15,
    /* The fixed codes have two more symbols each, which must not occur. */
    VTKP_FIXED_LITLEN_SYMBOLS = VTKP_LITLEN_SYMBOLS + 2,
    VTKP_FIXED_DISTANCE_SYMBOLS = VTKP_DISTANCE_SYMBOLS + 2,
    VTKP_NO_SYMBOL = VTKP_FIXED_LITLEN_SYMBOLS,

    /* Five codes of this length fit one word, and the literals of all lanes take half of a small
     * L1 cache. Longer codes are rare by their nature, and are found by a search. */
    VTKP_LITLEN_BITS = 11,
    VTKP_LITLEN_ENTRIES = 1 << VTKP_LITLEN_BITS,
    VTKP_DISTANCE_BITS = 8,
    VTKP_DISTANCE_ENTRIES = 1 << VTKP_DISTANCE_BITS,

    /* Each entry has the number of bits that it consumes in its low 6 bits, which is all of a
     * shift's count that processors look at. */
    VTKP_ENTRY_SHIFT = 6,
    VTKP_ENTRY_BITS_MASK = (1 << VTKP_ENTRY_SHIFT) - 1,

    /* In the table of lengths, these two read as longer than any match. The first stands for the
     * end of the block, a long code, or one that is not allowed. The second marks a length whose
     * extra bits do not fit, and which has its symbol and its code's bits instead. */
    VTKP_UNRESOLVED = (VTKP_MAX_MATCH + 1) << VTKP_ENTRY_SHIFT,
    VTKP_LENGTH_SYMBOL_ENTRY = 512 << VTKP_ENTRY_SHIFT,

    VTKP_MOST_LENGTH_EXTRA_BITS = 5,
    VTKP_MOST_DISTANCE_EXTRA_BITS = 13,
    VTKP_LONGEST_TABLED_MATCH =
        VTKP_LITLEN_BITS + VTKP_DISTANCE_BITS + VTKP_MOST_DISTANCE_EXTRA_BITS,

    /* Shares of a block's symbols are counted in parts of this. */
    VTKP_ALL_SYMBOLS = 1 << VTKP_LONGEST_CODE,
};

/* The codes are consecutive numbers, in the order of their lengths and then of their symbols. */
struct vtkp_canonical_code {
    uint16_t counts[VTKP_LONGEST_CODE + 1];
    /* For each length, these are its first code and that code's place among the symbols. */
    uint16_t first_codes[VTKP_LONGEST_CODE + 1], starts[VTKP_LONGEST_CODE + 1];
    uint16_t symbols[VTKP_FIXED_LITLEN_SYMBOLS];
};

struct vtkp_decoding_tables {
    /* A literal's step has a 1 above its number of bits, so a sum of steps counts both bits and
     * literals. Any other symbol has a step of 0, and decoding marks time there. */
    uint8_t steps[VTKP_LITLEN_ENTRIES], literals[VTKP_LITLEN_ENTRIES];
    /* A match's length lies above the number of bits, extra ones included. A literal has 0. */
    uint16_t lengths[VTKP_LITLEN_ENTRIES];
    /* From the lowest byte up: the number of all bits, that of the code's alone, and the least
     * distance. A code that is long or not allowed has 0. */
    uint32_t distances[VTKP_DISTANCE_ENTRIES];
    struct vtkp_canonical_code litlen_code, distance_code;
    uint32_t match_share; /* The lengths of the codes imply that this share are matches. */
};

struct vtkp_symbol {
    uint32_t value, bits;
};

/* Returns false unless zlib takes these lengths: they must use up all codes, or else be a single
 * one of one bit, or none. */
bool vtkp_sort_code(struct vtkp_canonical_code *code, const uint8_t *lengths, uint32_t symbols);

/* Fills two tables of 2^`bits` entries with the symbols below 256 whose codes fit. */
void vtkp_tabulate_literals(const struct vtkp_canonical_code *code, uint32_t bits, uint8_t *steps,
                            uint8_t *literals);

/* The lengths of the distances' codes follow those of the others. */
bool vtkp_build_decoding_tables(struct vtkp_decoding_tables *tables, const uint8_t *lengths,
                                uint32_t litlens, uint32_t distances);

/* Searches for the code with which `word` starts. Its value is VTKP_NO_SYMBOL if there is none. */
struct vtkp_symbol vtkp_find_symbol(const struct vtkp_canonical_code *code, uint64_t word);

VTKP_INLINE uint32_t vtkp_least_length(uint32_t symbol)
{
    uint32_t index = symbol - VTKP_FIRST_LENGTH_SYMBOL;
    if (symbol == VTKP_LITLEN_SYMBOLS - 1)
        return VTKP_MAX_MATCH;
    return VTKP_MIN_MATCH + (index < 4 ? index : (4 + index % 4) << vtkp_length_extra_bits(symbol));
}

VTKP_INLINE uint32_t vtkp_least_distance(uint32_t symbol)
{
    return 1 + (symbol < 2 ? symbol : (2 + symbol % 2) << vtkp_distance_extra_bits(symbol));
}

VTKP_INLINE uint64_t vtkp_low_bits(uint64_t word, uint32_t count)
{
    return word & (((uint64_t)1 << count) - 1);
}

/* Takes an entry of `lengths` from VTKP_LENGTH_SYMBOL_ENTRY on. */
VTKP_INLINE struct vtkp_symbol vtkp_symbol_of(uint32_t entry)
{
    return (struct vtkp_symbol){ (entry - VTKP_LENGTH_SYMBOL_ENTRY) >> VTKP_ENTRY_SHIFT,
                                 entry & VTKP_ENTRY_BITS_MASK };
}

/* Gives the entry that a large enough table would have for the length with which `word` starts. */
VTKP_INLINE uint32_t vtkp_resolve_length(struct vtkp_symbol symbol, uint64_t word)
{
    const uint32_t extra_bits = vtkp_length_extra_bits(symbol.value);
    const uint32_t extra = (uint32_t)vtkp_low_bits(word >> symbol.bits, extra_bits);
    return (vtkp_least_length(symbol.value) + extra) << VTKP_ENTRY_SHIFT |
           (symbol.bits + extra_bits);
}

/* Takes an entry of `distances` and the word that found it. An entry of 0 gives 0. */
VTKP_INLINE size_t vtkp_distance_of(uint32_t entry, uint64_t word)
{
    return (entry >> 16) + (size_t)(vtkp_low_bits(word, (uint8_t)entry) >> (entry >> 8) % 64);
}

#endif
