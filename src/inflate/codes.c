#include "inflate/codes.h"

/* A code starts with its highest bit, but the stream fills words from the lowest. */
VTKP_INLINE uint32_t reverse(uint32_t code, uint32_t bits)
{
#define TWO_BITS(n) n, (n) + 128, (n) + 64, (n) + 192
#define FOUR_BITS(n) TWO_BITS(n), TWO_BITS((n) + 32), TWO_BITS((n) + 16), TWO_BITS((n) + 48)
#define SIX_BITS(n) FOUR_BITS(n), FOUR_BITS((n) + 8), FOUR_BITS((n) + 4), FOUR_BITS((n) + 12)
    static const uint8_t reversed[256] = { SIX_BITS(0), SIX_BITS(2), SIX_BITS(1), SIX_BITS(3) };
    return ((uint32_t)reversed[code & 255] << 8 | reversed[code >> 8 & 255]) >> (16 - bits);
}

bool vtkp_sort_code(struct vtkp_canonical_code *code, const uint8_t *lengths, uint32_t symbols)
{
    /* Neighbours mostly have one length, and would wait for each other's counter. So the symbols
     * are cut into parts, which have counters of their own and take turns. */
    enum { PARTS = 4 };
    uint32_t places[PARTS][VTKP_LONGEST_CODE + 1] = { { 0 } };
    const uint32_t part_size = symbols / PARTS;
    for (uint32_t i = 0; i < part_size; i++)
        for (uint32_t part = 0; part < PARTS; part++)
            places[part][lengths[part * part_size + i]]++;
    for (uint32_t symbol = PARTS * part_size; symbol < symbols; symbol++)
        places[PARTS - 1][lengths[symbol]]++;

    uint32_t place = 0, next_code = 0;
    for (uint32_t length = 0; length <= VTKP_LONGEST_CODE; length++) {
        code->starts[length] = (uint16_t)place;
        for (uint32_t part = 0; part < PARTS; part++) {
            uint32_t count = places[part][length];
            places[part][length] = place;
            place += count;
        }
        code->counts[length] = (uint16_t)(length > 0 ? place - code->starts[length] : 0);
        code->first_codes[length] = (uint16_t)(2 * next_code);
        next_code = 2 * next_code + code->counts[length];
    }

    for (uint32_t i = 0; i < part_size; i++)
        for (uint32_t part = 0, symbol = i; part < PARTS; part++, symbol += part_size)
            code->symbols[places[part][lengths[symbol]]++] = (uint16_t)symbol;
    for (uint32_t symbol = PARTS * part_size; symbol < symbols; symbol++)
        code->symbols[places[PARTS - 1][lengths[symbol]]++] = (uint16_t)symbol;

    uint32_t used = symbols - code->starts[1];
    return next_code == 1U << VTKP_LONGEST_CODE || used == 0 || (used == 1 && code->counts[1] == 1);
}

struct vtkp_symbol vtkp_find_symbol(const struct vtkp_canonical_code *code, uint64_t word)
{
    const uint32_t ahead = reverse((uint32_t)word, 16);
    /* Short codes seldom get here. No code starts with another, so any order finds the one. */
    for (uint32_t bits = VTKP_LONGEST_CODE; bits > 0; bits--) {
        uint32_t rank = (ahead >> (16 - bits)) - code->first_codes[bits];
        if (rank < code->counts[bits])
            return (struct vtkp_symbol){ code->symbols[code->starts[bits] + rank], bits };
    }
    return (struct vtkp_symbol){ VTKP_NO_SYMBOL, 0 };
}

/* The table for one more bit is two copies of the one before, plus the codes of the new length. */
void vtkp_tabulate_literals(const struct vtkp_canonical_code *code, uint32_t bits, uint8_t *steps,
                            uint8_t *literals)
{
    steps[0] = literals[0] = 0;
    for (uint32_t length = 1; length <= bits; length++) {
        size_t half = (size_t)1 << (length - 1);
        memcpy(steps + half, steps, half);
        memcpy(literals + half, literals, half);
        const uint16_t *symbols = code->symbols + code->starts[length];
        const uint32_t count = code->counts[length], first = code->first_codes[length];
        const uint8_t step = (uint8_t)(1U << VTKP_ENTRY_SHIFT | length);
        for (uint32_t i = 0; i < count && symbols[i] < VTKP_END_OF_BLOCK; i++) {
            const uint32_t index = reverse(first + i, length);
            literals[index] = (uint8_t)symbols[i];
            steps[index] = step;
        }
    }
}

/* A symbol from the end of the block on, and its code as the stream has it. */
struct length_code {
    uint16_t entry;
    uint16_t code;
    uint8_t code_bits, extra_bits; /* The extra bits are counted only if the table has room. */
};

static struct length_code describe_length(struct vtkp_symbol symbol, uint32_t code)
{
    uint32_t entry = VTKP_UNRESOLVED, extra_bits = 0;
    if (symbol.value >= VTKP_FIRST_LENGTH_SYMBOL && symbol.value < VTKP_LITLEN_SYMBOLS) {
        entry = vtkp_resolve_length(symbol, 0);
        if ((entry & VTKP_ENTRY_BITS_MASK) <= VTKP_LITLEN_BITS)
            extra_bits = vtkp_length_extra_bits(symbol.value);
        else
            entry = VTKP_LENGTH_SYMBOL_ENTRY + (symbol.value << VTKP_ENTRY_SHIFT | symbol.bits);
    }
    return (struct length_code){ (uint16_t)entry, (uint16_t)code, (uint8_t)symbol.bits,
                                 (uint8_t)extra_bits };
}

/* This table doubles too. A length waits until there is room for its extra bits. */
static void tabulate_lengths(struct vtkp_decoding_tables *tables)
{
    const struct vtkp_canonical_code *code = &tables->litlen_code;
    struct length_code waiting[VTKP_LITLEN_BITS + 1][VTKP_FIXED_LITLEN_SYMBOLS - VTKP_END_OF_BLOCK];
    size_t counts[VTKP_LITLEN_BITS + 1] = { 0 };
    uint16_t *const table = tables->lengths;
    table[0] = 0;
    tables->match_share = 0;
    for (uint32_t bits = 1; bits <= VTKP_LITLEN_BITS; bits++) {
        const uint16_t *symbols = code->symbols + code->starts[bits];
        for (uint32_t i = code->counts[bits]; i-- > 0 && symbols[i] >= VTKP_END_OF_BLOCK;) {
            const struct length_code length =
                describe_length((struct vtkp_symbol){ symbols[i], bits },
                                reverse(code->first_codes[bits] + i, bits));
            const uint32_t all_bits = bits + length.extra_bits;
            waiting[all_bits][counts[all_bits]++] = length;
            if (symbols[i] != VTKP_END_OF_BLOCK)
                tables->match_share += VTKP_ALL_SYMBOLS >> bits;
        }
        size_t half = (size_t)1 << (bits - 1);
        memcpy(table + half, table, half * sizeof *table);
        for (size_t i = 0; i < counts[bits]; i++) {
            const struct length_code length = waiting[bits][i];
            for (uint32_t extra = 0; extra < 1U << length.extra_bits; extra++)
                table[length.code | extra << length.code_bits] =
                    (uint16_t)(length.entry + (extra << VTKP_ENTRY_SHIFT));
        }
    }
    /* What is left starts longer codes, or none. */
    for (uint32_t rest = code->first_codes[VTKP_LITLEN_BITS + 1] / 2U; rest < VTKP_LITLEN_ENTRIES;
         rest++)
        table[reverse(rest, VTKP_LITLEN_BITS)] = VTKP_UNRESOLVED;
}

static void tabulate_distances(const struct vtkp_canonical_code *code, uint32_t *table)
{
    table[0] = 0;
    for (uint32_t bits = 1; bits <= VTKP_DISTANCE_BITS; bits++) {
        size_t half = (size_t)1 << (bits - 1);
        memcpy(table + half, table, half * sizeof *table);
        const uint16_t *symbols = code->symbols + code->starts[bits];
        for (uint32_t i = 0; i < code->counts[bits] && symbols[i] < VTKP_DISTANCE_SYMBOLS; i++)
            table[reverse(code->first_codes[bits] + i, bits)] =
                vtkp_least_distance(symbols[i]) << 16 | bits << 8 |
                (bits + vtkp_distance_extra_bits(symbols[i]));
    }
}

bool vtkp_build_decoding_tables(struct vtkp_decoding_tables *tables, const uint8_t *lengths,
                                uint32_t litlens, uint32_t distances)
{
    if (lengths[VTKP_END_OF_BLOCK] == 0 ||
        !vtkp_sort_code(&tables->litlen_code, lengths, litlens) ||
        !vtkp_sort_code(&tables->distance_code, lengths + litlens, distances))
        return false;
    vtkp_tabulate_literals(&tables->litlen_code, VTKP_LITLEN_BITS, tables->steps, tables->literals);
    tabulate_lengths(tables);
    tabulate_distances(&tables->distance_code, tables->distances);
    return true;
}
