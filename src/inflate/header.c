/* Reads the headers of the three kinds of deflate block. */
#include "deflate/header.h"
#include "inflate/lane.h"

struct header_code {
    uint8_t steps[1 << HEADER_MAX_BITS], symbols[1 << HEADER_MAX_BITS];
};

static enum vtkp_lane_state copy_stored_block(struct vtkp_inflate_lane *lane)
{
    lane->position = (lane->position + 7) / 8 * 8;
    const uint32_t length = vtkp_take_bits(lane, 16), complement = vtkp_take_bits(lane, 16);
    if ((length ^ complement) != VTKP_MAX_STORED ||
        length > vtkp_input_left(lane, lane->position) ||
        length > vtkp_output_left(lane, lane->out))
        return VTKP_STREAM_DAMAGED;
    memcpy(lane->out, lane->stream.data + lane->position / 8, length);
    lane->out += length;
    lane->position += (uint64_t)length * 8;
    return VTKP_BETWEEN_BLOCKS;
}

static bool build_fixed_codes(struct vtkp_decoding_tables *tables)
{
    uint8_t lengths[VTKP_FIXED_LITLEN_SYMBOLS + VTKP_FIXED_DISTANCE_SYMBOLS];
    memset(lengths, 8, VTKP_FIXED_LITLEN_SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + VTKP_FIXED_LITLEN_SYMBOLS, 5, VTKP_FIXED_DISTANCE_SYMBOLS);
    return vtkp_build_decoding_tables(tables, lengths, VTKP_FIXED_LITLEN_SYMBOLS,
                                      VTKP_FIXED_DISTANCE_SYMBOLS);
}

static bool read_header_code(struct vtkp_inflate_lane *lane, struct header_code *table)
{
    uint8_t lengths[HEADER_SYMBOLS] = { 0 };
    for (uint32_t i = 0, listed = 4 + vtkp_take_bits(lane, 4); i < listed; i++)
        lengths[header_order[i]] = (uint8_t)vtkp_take_bits(lane, 3);
    struct vtkp_canonical_code code;
    /* Unlike the other two codes, this one has to be complete. */
    if (!vtkp_sort_code(&code, lengths, HEADER_SYMBOLS) || HEADER_SYMBOLS - code.starts[1] < 2)
        return false;
    vtkp_tabulate_literals(&code, HEADER_MAX_BITS, table->steps, table->symbols);
    return true;
}

/* `lengths` has room for the longest repeat beyond `count`. */
static bool read_lengths(struct vtkp_inflate_lane *lane, const struct header_code *table,
                         uint8_t *lengths, uint32_t count)
{
    uint64_t position = lane->position, word = 0;
    uint32_t at = 0;
    /* A word holds seven symbols, and the extra bits of the last. */
    for (uint32_t ready = 0; at < count; ready--) {
        if (ready == 0) {
            word = vtkp_peek(&lane->stream, position);
            ready = VTKP_PEEKED_BITS / HEADER_MAX_BITS - 1;
        }
        const size_t index = word % sizeof table->steps;
        const uint8_t symbol = table->symbols[index];
        word >>= table->steps[index] & VTKP_ENTRY_BITS_MASK;
        position += table->steps[index] & VTKP_ENTRY_BITS_MASK;
        if (symbol < REPEAT_PREVIOUS) {
            lengths[at++] = symbol;
            continue;
        }
        static const uint8_t extra_bits[] = { 2, 3, 7 }, least_run[] = { 3, 3, 11 };
        const uint32_t kind = symbol - (uint32_t)REPEAT_PREVIOUS;
        const uint32_t run = least_run[kind] + (uint32_t)vtkp_low_bits(word, extra_bits[kind]);
        if (symbol != REPEAT_PREVIOUS)
            memset(lengths + at, 0, run);
        else if (at > 0)
            memset(lengths + at, lengths[at - 1], sizeof(uint64_t));
        else
            return false;
        at += run;
        position += extra_bits[kind];
        ready = 1;
    }
    lane->position = position;
    return at == count;
}

static bool read_dynamic_codes(struct vtkp_inflate_lane *lane)
{
    const uint32_t litlens = VTKP_FIRST_LENGTH_SYMBOL + vtkp_take_bits(lane, 5);
    const uint32_t distances = 1 + vtkp_take_bits(lane, 5);
    struct header_code table;
    uint8_t lengths[MOST_LENGTHS + LONGEST_REPEAT];
    return litlens <= VTKP_LITLEN_SYMBOLS && distances <= VTKP_DISTANCE_SYMBOLS &&
           read_header_code(lane, &table) &&
           read_lengths(lane, &table, lengths, litlens + distances) &&
           vtkp_build_decoding_tables(&lane->tables, lengths, litlens, distances);
}

enum vtkp_lane_state vtkp_begin_deflate_block(struct vtkp_inflate_lane *lane)
{
    lane->is_last_block = vtkp_take_bits(lane, 1);
    switch (vtkp_take_bits(lane, 2)) {
    case STORED_BLOCK:
        return copy_stored_block(lane);
    case FIXED_BLOCK:
        /* Such a block can be ten bits long, so a row of them shares its tables. */
        lane->has_fixed_codes = lane->has_fixed_codes || build_fixed_codes(&lane->tables);
        return VTKP_IN_BLOCK;
    case DYNAMIC_BLOCK:
        lane->has_fixed_codes = false;
        return read_dynamic_codes(lane) ? VTKP_IN_BLOCK : VTKP_STREAM_DAMAGED;
    default:
        return VTKP_STREAM_DAMAGED;
    }
}
