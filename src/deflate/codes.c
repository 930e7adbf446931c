#include "deflate/codes.h"

#include "deflate/header.h"
#include "deflate/huffman.h"

static const uint8_t header_extra_bits[HEADER_SYMBOLS] = {
    [REPEAT_PREVIOUS] = 2, [REPEAT_FEW_ZEROS] = 3, [REPEAT_MANY_ZEROS] = 7
};

struct header_items {
    uint8_t symbol[MOST_LENGTHS];
    uint8_t extra[MOST_LENGTHS];
    uint32_t count;
    uint32_t symbol_counts[HEADER_SYMBOLS];
};

static uint32_t coded_bits(const uint16_t *codewords, const uint32_t *counts, uint32_t symbols)
{
    uint32_t bits = 0;
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        bits += counts[symbol] * (codewords[symbol] & VTKP_CODEWORD_COUNT_MASK);
    return bits;
}

uint32_t vtkp_build_codes(struct vtkp_codes *codes, const struct vtkp_histogram *histogram)
{
    vtkp_build_code(histogram->litlen, VTKP_LITLEN_SYMBOLS, histogram->flat_rows,
                    VTKP_CODEWORD_BITS, codes->litlen);
    /* A distance's codeword may also have to carry its lowest extra bit. */
    vtkp_build_code(histogram->distance, VTKP_DISTANCE_SYMBOLS, 0, VTKP_CODEWORD_BITS - 1,
                    codes->distance);
    return coded_bits(codes->litlen, histogram->litlen, VTKP_LITLEN_SYMBOLS) +
           coded_bits(codes->distance, histogram->distance, VTKP_DISTANCE_SYMBOLS) +
           vtkp_extra_bits(histogram);
}

/* Copies the code lengths up to the last that is used, and returns their number. */
static uint32_t list_lengths(const uint16_t *codewords, uint32_t symbols, uint8_t *lengths)
{
    while (codewords[symbols - 1] == 0)
        symbols--;
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        lengths[symbol] = codewords[symbol] & VTKP_CODEWORD_COUNT_MASK;
    return symbols;
}

/* `lengths` is followed by 8 bytes that equal no length. */
static void shorten_repeats(const uint8_t *lengths, uint32_t count, struct header_items *items)
{
    const uint64_t every_byte = 0x0101010101010101;
    uint8_t previous = UINT8_MAX;
    for (uint32_t at = 0; at < count;) {
        uint8_t symbol = lengths[at];
        uint32_t run = 1, extra = 0;
        uint64_t ahead = vtkp_load64(lengths + at);
        /* A repeat of other lengths pays only when full, as a usual length takes a bit or two. */
        if ((ahead & 0xFFFFFF) == 0) {
            while (run < LONGEST_REPEAT && lengths[at + run] == 0)
                run++;
            symbol = run < 11 ? REPEAT_FEW_ZEROS : REPEAT_MANY_ZEROS;
            extra = run - (run < 11 ? 3 : 11);
        } else if ((ahead ^ previous * every_byte) << 16 == 0 && previous != UINT8_MAX) {
            symbol = REPEAT_PREVIOUS;
            run = 6;
            extra = run - 3;
        }
        previous = lengths[at];
        at += run;
        items->symbol[items->count] = symbol;
        items->extra[items->count++] = (uint8_t)extra;
        items->symbol_counts[symbol]++;
    }
}

void vtkp_write_header(const struct vtkp_codes *codes, bool is_last, struct vtkp_bit_writer *writer)
{
    uint8_t lengths[MOST_LENGTHS + 8];
    uint32_t litlens = list_lengths(codes->litlen, VTKP_LITLEN_SYMBOLS, lengths);
    uint32_t distances = list_lengths(codes->distance, VTKP_DISTANCE_SYMBOLS, lengths + litlens);
    memset(lengths + litlens + distances, UINT8_MAX, 8);

    struct header_items items = { .count = 0 };
    shorten_repeats(lengths, litlens + distances, &items);
    uint16_t codewords[HEADER_SYMBOLS];
    vtkp_build_code(items.symbol_counts, HEADER_SYMBOLS, 0, HEADER_MAX_BITS, codewords);
    uint32_t listed = HEADER_SYMBOLS;
    while (listed > 4 && codewords[header_order[listed - 1]] == 0)
        listed--;

    struct vtkp_bit_writer w = *writer;
    vtkp_put_bits(&w, (uint64_t)is_last | DYNAMIC_BLOCK << 1, 3);
    vtkp_put_bits(&w, litlens - VTKP_FIRST_LENGTH_SYMBOL, 5);
    vtkp_put_bits(&w, distances - 1, 5);
    vtkp_put_bits(&w, listed - 4, 4);
    for (uint32_t i = 0; i < listed; i++)
        vtkp_put_bits(&w, codewords[header_order[i]] & VTKP_CODEWORD_COUNT_MASK, 3);
    for (uint32_t i = 0; i < items.count; i++) {
        uint32_t codeword = codewords[items.symbol[i]];
        uint32_t bits = codeword & VTKP_CODEWORD_COUNT_MASK;
        vtkp_put_bits(&w, vtkp_codeword_bits(codeword) | (uint32_t)items.extra[i] << bits,
                      bits + header_extra_bits[items.symbol[i]]);
    }
    *writer = w;
}
