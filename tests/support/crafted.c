#include "crafted.h"

#include <zlib.h>

#include "patterns.h"

enum { END_OF_BLOCK = 256, FIRST_LENGTH = 257, LENGTHS = 29, DISTANCES = 30, HEADER_SYMBOLS = 19 };

/* These are the tables of RFC 1951, so that the tests share no arithmetic with the inflater. */
static const uint16_t least_lengths[LENGTHS] = { 3,  4,  5,  6,   7,   8,   9,   10,  11, 13,
                                                 15, 17, 19, 23,  27,  31,  35,  43,  51, 59,
                                                 67, 83, 99, 115, 131, 163, 195, 227, 258 };
static const uint8_t length_bits[LENGTHS] = { 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2,
                                              2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 0 };
static const uint16_t least_distances[DISTANCES] = {
    1,   2,   3,   4,   5,   7,    9,    13,   17,   25,   33,   49,   65,    97,    129,
    193, 257, 385, 513, 769, 1025, 1537, 2049, 3073, 4097, 6145, 8193, 12289, 16385, 24577
};
static const uint8_t distance_bits[DISTANCES] = { 0, 0, 0,  0,  1,  1,  2,  2,  3,  3,
                                                  4, 4, 5,  5,  6,  6,  7,  7,  8,  8,
                                                  9, 9, 10, 10, 11, 11, 12, 12, 13, 13 };

void craft_bits(struct crafted *stream, uint32_t value, uint32_t count)
{
    uint8_t *byte = stream->bytes + stream->bits / 8;
    const uint64_t earlier = *byte & ((1U << stream->bits % 8) - 1);
    vtkp_store64(byte, earlier | (value & (((uint64_t)1 << count) - 1)) << stream->bits % 8);
    stream->bits += count;
}

void craft_begin(struct crafted *stream)
{
    stream->bits = stream->plain_size = 0;
    stream->bytes[0] = 0;
    stream->litlens = stream->distances = stream->header = (struct crafted_code){ .count = 0 };
    craft_bits(stream, 0x0178, 16);
}

size_t craft_end(struct crafted *stream)
{
    craft_bits(stream, 0, (0 - stream->bits) % 8);
    const uLong adler = adler32(1, stream->plain, (uInt)stream->plain_size);
    craft_bits(stream, __builtin_bswap32((uint32_t)adler), 32);
    return stream->bits / 8;
}

void assign_codes(struct crafted_code *code)
{
    for (uint32_t length = 1, next = 0; length <= 15; length++, next *= 2)
        for (uint32_t symbol = 0; symbol < code->count; symbol++) {
            if (code->lengths[symbol] != length)
                continue;
            code->codes[symbol] = 0;
            for (uint32_t bit = 0; bit < length; bit++)
                code->codes[symbol] |= (uint16_t)((next >> bit & 1) << (length - 1 - bit));
            next++;
        }
}

void craft_symbol(struct crafted *stream, const struct crafted_code *code, uint32_t symbol)
{
    craft_bits(stream, code->codes[symbol], code->lengths[symbol]);
}

void craft_stored_block(struct crafted *stream, bool is_last, const uint8_t *bytes, uint32_t size)
{
    craft_bits(stream, is_last, 3);
    /* Decoders must ignore what fills the byte. */
    craft_bits(stream, size, (0 - stream->bits) % 8);
    craft_bits(stream, size | ~size << 16, 32);
    for (uint32_t i = 0; i < size; i++)
        craft_bits(stream, stream->plain[stream->plain_size++] = bytes[i], 8);
}

void craft_fixed_header(struct crafted *stream, bool is_last)
{
    craft_bits(stream, is_last | 1U << 1, 3);
    stream->litlens.count = CRAFTED_LITLENS;
    stream->distances.count = CRAFTED_DISTANCES;
    for (uint32_t symbol = 0; symbol < CRAFTED_LITLENS; symbol++)
        stream->litlens.lengths[symbol] = symbol < 144   ? 8
                                          : symbol < 256 ? 9
                                          : symbol < 280 ? 7
                                                         : 8;
    memset(stream->distances.lengths, 5, CRAFTED_DISTANCES);
    assign_codes(&stream->litlens);
    assign_codes(&stream->distances);
}

void use_full_header_code(struct crafted *stream)
{
    stream->header.count = HEADER_SYMBOLS;
    for (uint32_t symbol = 0; symbol < HEADER_SYMBOLS; symbol++)
        stream->header.lengths[symbol] = symbol < 13 ? 4 : 5;
}

void craft_header_code(struct crafted *stream, bool is_last)
{
    static const uint8_t order[HEADER_SYMBOLS] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                   11, 4,  12, 3, 13, 2, 14, 1, 15 };
    assign_codes(&stream->litlens);
    assign_codes(&stream->distances);
    assign_codes(&stream->header);
    uint32_t listed = HEADER_SYMBOLS;
    while (listed > 4 && stream->header.lengths[order[listed - 1]] == 0)
        listed--;
    craft_bits(stream, is_last | 2U << 1, 3);
    craft_bits(stream, stream->litlens.count - FIRST_LENGTH, 5);
    craft_bits(stream, stream->distances.count - 1, 5);
    craft_bits(stream, listed - 4, 4);
    for (uint32_t i = 0; i < listed; i++)
        craft_bits(stream, stream->header.lengths[order[i]], 3);
}

void craft_dynamic_header(struct crafted *stream, bool is_last)
{
    static const struct {
        uint32_t symbol, least, extra_bits;
    } repeats[] = { { 18, 11, 7 }, { 17, 3, 3 }, { 16, 3, 2 } };
    craft_header_code(stream, is_last);
    uint8_t lengths[CRAFTED_LITLENS + CRAFTED_DISTANCES];
    const uint32_t count = stream->litlens.count + stream->distances.count;
    memcpy(lengths, stream->litlens.lengths, stream->litlens.count);
    memcpy(lengths + stream->litlens.count, stream->distances.lengths, stream->distances.count);
    for (uint32_t at = 0; at < count;) {
        uint32_t run = 1, symbol = lengths[at], extra = 0, extra_bits = 0, taken = 1;
        while (at + run < count && lengths[at + run] == symbol)
            run++;
        for (size_t i = 0; i < VTKP_COUNT_OF(repeats) && taken == 1; i++) {
            bool applies = i < 2 ? symbol == 0 : at > 0 && lengths[at - 1] == symbol;
            if (!applies || run < repeats[i].least || !stream->header.lengths[repeats[i].symbol])
                continue;
            symbol = repeats[i].symbol;
            extra_bits = repeats[i].extra_bits;
            extra = VTKP_MIN(run - repeats[i].least, (1U << extra_bits) - 1);
            taken = repeats[i].least + extra;
        }
        craft_symbol(stream, &stream->header, symbol);
        craft_bits(stream, extra, extra_bits);
        at += taken;
    }
}

void craft_literal(struct crafted *stream, uint8_t literal)
{
    craft_symbol(stream, &stream->litlens, literal);
    stream->plain[stream->plain_size++] = literal;
}

void craft_match(struct crafted *stream, struct crafted_match match)
{
    const uint32_t l = VTKP_MIN(match.length_symbol - FIRST_LENGTH, LENGTHS - 1);
    const uint32_t d = VTKP_MIN(match.distance_symbol, DISTANCES - 1);
    craft_symbol(stream, &stream->litlens, match.length_symbol);
    craft_bits(stream, match.length_extra, length_bits[l]);
    craft_symbol(stream, &stream->distances, match.distance_symbol);
    craft_bits(stream, match.distance_extra, distance_bits[d]);
    const size_t distance = least_distances[d] + match.distance_extra % (1U << distance_bits[d]);
    const size_t length = least_lengths[l] + match.length_extra % (1U << length_bits[l]);
    for (size_t end = stream->plain_size + length; stream->plain_size < end; stream->plain_size++)
        stream->plain[stream->plain_size] =
            distance > stream->plain_size ? 0 : stream->plain[stream->plain_size - distance];
}

static uint32_t pick(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)random_below(seed, limit);
}

/* Gives the symbols a complete code, or a lone one a single bit. Each takes half of the place of an
 * earlier one: the shallowest of a few, which is more even the more there are. */
static void grow_code(struct crafted_code *code, const uint32_t *symbols, uint32_t count,
                      uint32_t longest, uint64_t *seed)
{
    const uint32_t tries = 1U << pick(seed, 4);
    uint8_t *lengths = code->lengths;
    memset(lengths, 0, sizeof code->lengths);
    for (uint32_t i = 0; i < count; i++) {
        if (i < 2) {
            lengths[symbols[i]] = 1;
            continue;
        }
        uint32_t parent = symbols[i - 1];
        for (uint32_t try = pick(seed, 4) == 0; try < tries || lengths[parent] == longest; try++) {
            const uint32_t other = symbols[pick(seed, i)];
            parent = try == 0 || lengths[other] < lengths[parent] ? other : parent;
        }
        lengths[symbols[i]] = ++lengths[parent];
    }
}

/* Appends from `least` to all of the symbols from `first` on, and returns their number. */
static uint32_t pick_symbols(uint32_t *symbols, uint32_t first, uint32_t all, uint32_t least,
                             uint64_t *seed)
{
    for (uint32_t i = 0; i < all; i++) {
        const uint32_t other = pick(seed, i + 1);
        symbols[i] = first + i;
        symbols[i] = symbols[other];
        symbols[other] = first + i;
    }
    return least + pick(seed, (pick(seed, 4) == 0 ? VTKP_MIN(all - least, 2) : all - least) + 1);
}

static void choose_codes(struct crafted *stream, uint64_t *seed)
{
    uint32_t symbols[CRAFTED_LITLENS], count = 0;
    const uint32_t lengths = pick(seed, 2) ? LENGTHS : 14;
    const bool favours_matches = pick(seed, 2);
    if (favours_matches)
        count += pick_symbols(symbols, FIRST_LENGTH, lengths, 0, seed);
    count += pick_symbols(symbols + count, 0, 256, 1, seed);
    if (!favours_matches)
        count += pick_symbols(symbols + count, FIRST_LENGTH, lengths, 0, seed);
    symbols[count++] = END_OF_BLOCK;
    grow_code(&stream->litlens, symbols, count, pick(seed, 2) ? 11 : 15, seed);
    count = pick_symbols(symbols, 0, DISTANCES, 0, seed);
    grow_code(&stream->distances, symbols, count, pick(seed, 2) ? 8 : 15, seed);
    count = pick_symbols(symbols, 0, 16, 16, seed);
    count += pick_symbols(symbols + count, 16, 3, 0, seed);
    grow_code(&stream->header, symbols, count, 7, seed);
    stream->header.count = HEADER_SYMBOLS;
    stream->litlens.count = FIRST_LENGTH + lengths;
    stream->distances.count = DISTANCES;
    while (stream->distances.count > 1 && !stream->distances.lengths[stream->distances.count - 1])
        stream->distances.count--;
}

struct symbol_list {
    uint32_t symbols[CRAFTED_LITLENS], count;
};

static struct symbol_list list_coded(const struct crafted_code *code, uint32_t first, uint32_t end)
{
    struct symbol_list list = { .count = 0 };
    for (uint32_t symbol = first; symbol < end; symbol++)
        if (code->lengths[symbol])
            list.symbols[list.count++] = symbol;
    return list;
}

/* The symbols do not follow their codes' lengths, so every loop meets every kind of block. */
static void craft_random_symbols(struct crafted *stream, uint64_t *seed, size_t end)
{
    static const uint32_t percentages[] = { 0, 1, 15, 50, 100 };
    const uint32_t percentage = percentages[pick(seed, VTKP_COUNT_OF(percentages))];
    const struct symbol_list literals = list_coded(&stream->litlens, 0, END_OF_BLOCK);
    const struct symbol_list lengths =
        list_coded(&stream->litlens, FIRST_LENGTH, FIRST_LENGTH + LENGTHS);
    const struct symbol_list distances = list_coded(&stream->distances, 0, DISTANCES);
    for (uint32_t in_reach = 0; stream->plain_size < end;) {
        while (in_reach < distances.count &&
               least_distances[distances.symbols[in_reach]] <= stream->plain_size)
            in_reach++;
        if (pick(seed, 100) >= percentage || lengths.count == 0 || in_reach == 0) {
            craft_literal(stream, (uint8_t)literals.symbols[pick(seed, literals.count)]);
            continue;
        }
        const uint32_t length = lengths.symbols[pick(seed, lengths.count)];
        const uint32_t length_extra = pick(seed, 32);
        const uint32_t distance = distances.symbols[pick(seed, in_reach)];
        const uint32_t extra = pick(seed, 1U << distance_bits[distance]);
        const uint32_t most_extra = (uint32_t)stream->plain_size - least_distances[distance];
        craft_match(stream, (struct crafted_match){ length, length_extra, distance,
                                                    VTKP_MIN(extra, most_extra) });
    }
    craft_symbol(stream, &stream->litlens, END_OF_BLOCK);
}

size_t craft_at_random(struct crafted *stream, uint64_t *seed, size_t size)
{
    craft_begin(stream);
    for (bool is_last = false; !is_last;) {
        const size_t left = size - VTKP_MIN(stream->plain_size, size);
        is_last = pick(seed, 3) == 0;
        const size_t wanted = is_last ? left : random_below(seed, left + 1);
        const uint32_t kind = pick(seed, 8);
        if (kind == 0) {
            uint8_t noise[1024];
            const size_t length = VTKP_MIN(wanted, sizeof noise);
            fill_pattern(NOISE, 1, next_random(seed), noise, length);
            craft_stored_block(stream, is_last, noise, (uint32_t)length);
            continue;
        }
        if (kind == 1) {
            craft_fixed_header(stream, is_last);
        } else {
            choose_codes(stream, seed);
            craft_dynamic_header(stream, is_last);
        }
        craft_random_symbols(stream, seed, stream->plain_size + wanted);
    }
    return craft_end(stream);
}
