/* Writes zlib streams symbol by symbol, with any codes, whether or not the format allows them. */
#ifndef VTKP_TESTS_CRAFTED_H
#define VTKP_TESTS_CRAFTED_H

#include "base/bits.h"

enum { CRAFTED_ROOM = 1 << 18, CRAFTED_LITLENS = 288, CRAFTED_DISTANCES = 32 };

struct crafted_code {
    uint8_t lengths[CRAFTED_LITLENS];
    uint16_t codes[CRAFTED_LITLENS];
    uint32_t count;
};

struct crafted {
    uint8_t bytes[CRAFTED_ROOM];
    size_t bits;
    /* This is what a decoder that checked nothing would make of the stream. */
    uint8_t plain[CRAFTED_ROOM];
    size_t plain_size;
    struct crafted_code litlens, distances, header;
};

void craft_begin(struct crafted *stream);
void craft_bits(struct crafted *stream, uint32_t value, uint32_t count);

/* Adds the checksum, and returns the stream's size. */
size_t craft_end(struct crafted *stream);

/* Numbers the codes, given their lengths. */
void assign_codes(struct crafted_code *code);
void craft_symbol(struct crafted *stream, const struct crafted_code *code, uint32_t symbol);

void craft_stored_block(struct crafted *stream, bool is_last, const uint8_t *bytes, uint32_t size);
void craft_fixed_header(struct crafted *stream, bool is_last);

/* The caller has set the lengths and counts of all three codes. The first function stops before the
 * lengths of the two main codes. The second goes on, with repeats wherever `header` has them. */
void craft_header_code(struct crafted *stream, bool is_last);
void craft_dynamic_header(struct crafted *stream, bool is_last);

/* Gives `header` a complete code for all of its symbols. */
void use_full_header_code(struct crafted *stream);

void craft_literal(struct crafted *stream, uint8_t literal);

/* The extra bits are cut to their number. A symbol past the last counts as the last, as it does in
 * lenient decoders, and bytes before the start as zeros. */
struct crafted_match {
    uint32_t length_symbol, length_extra, distance_symbol, distance_extra;
};
void craft_match(struct crafted *stream, struct crafted_match match);

/* Makes a sound stream that gives about `size` bytes, of up to 32 KiB, and returns its own size.
 * Its blocks differ in kind, in the shape of their codes and in their share of matches. */
size_t craft_at_random(struct crafted *stream, uint64_t *seed, size_t size);

#endif
