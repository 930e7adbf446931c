/* Decodes one symbol of any kind, with every check. */
#include "inflate/copy.h"
#include "inflate/lane.h"

static enum vtkp_lane_state put_literal(struct vtkp_inflate_lane *lane, struct vtkp_symbol literal)
{
    if (vtkp_output_left(lane, lane->out) == 0)
        return VTKP_STREAM_DAMAGED;
    *lane->out++ = (uint8_t)literal.value;
    lane->position += literal.bits;
    return VTKP_IN_BLOCK;
}

/* Gives the distance with all its bits. Its value is 0 if the code is not allowed. */
static struct vtkp_symbol find_distance(const struct vtkp_decoding_tables *tables, uint64_t word)
{
    const uint32_t entry = tables->distances[word % VTKP_DISTANCE_ENTRIES];
    if (entry != 0)
        return (struct vtkp_symbol){ (uint32_t)vtkp_distance_of(entry, word), (uint8_t)entry };
    const struct vtkp_symbol symbol = vtkp_find_symbol(&tables->distance_code, word);
    if (symbol.value >= VTKP_DISTANCE_SYMBOLS)
        return (struct vtkp_symbol){ 0, 0 };
    const uint32_t extra_bits = vtkp_distance_extra_bits(symbol.value);
    const uint32_t extra = (uint32_t)vtkp_low_bits(word >> symbol.bits, extra_bits);
    return (struct vtkp_symbol){ vtkp_least_distance(symbol.value) + extra,
                                 symbol.bits + extra_bits };
}

/* `word` starts with the length, and holds the longest match there can be. */
static enum vtkp_lane_state put_match(struct vtkp_inflate_lane *lane, uint32_t length_entry,
                                      uint64_t word)
{
    const struct vtkp_symbol length = { length_entry >> VTKP_ENTRY_SHIFT,
                                        length_entry & VTKP_ENTRY_BITS_MASK };
    const struct vtkp_symbol distance = find_distance(&lane->tables, word >> length.bits);
    uint8_t *const out = lane->out;
    const int64_t spare = vtkp_output_left(lane, out) - length.value;
    if (distance.value == 0 || distance.value > out - lane->stream.out || spare < 0)
        return VTKP_STREAM_DAMAGED;
    lane->out += length.value;
    lane->position += length.bits + distance.bits;
    /* Near the end of the output, the last bytes are copied one by one. */
    const int64_t in_pieces = length.value - VTKP_MAX(VTKP_COPY_BYTES - spare, 0);
    if (in_pieces > 0)
        vtkp_copy_match(out, distance.value, (size_t)in_pieces);
    const uint8_t *from = out - distance.value;
    for (int64_t i = VTKP_MAX(in_pieces, 0); i < length.value; i++)
        out[i] = from[i];
    return VTKP_IN_BLOCK;
}

enum vtkp_lane_state vtkp_decode_symbol(struct vtkp_inflate_lane *lane)
{
    const uint64_t word = vtkp_peek(&lane->stream, lane->position);
    const size_t index = word % VTKP_LITLEN_ENTRIES;
    const uint32_t step = lane->tables.steps[index], entry = lane->tables.lengths[index];
    if (step != 0)
        return put_literal(lane, (struct vtkp_symbol){ lane->tables.literals[index],
                                                       step & VTKP_ENTRY_BITS_MASK });
    if (entry < VTKP_UNRESOLVED)
        return put_match(lane, entry, word);
    const struct vtkp_symbol symbol = entry == VTKP_UNRESOLVED
                                          ? vtkp_find_symbol(&lane->tables.litlen_code, word)
                                          : vtkp_symbol_of(entry);
    if (symbol.value < VTKP_END_OF_BLOCK)
        return put_literal(lane, symbol);
    if (symbol.value == VTKP_END_OF_BLOCK) {
        lane->position += symbol.bits;
        return VTKP_BETWEEN_BLOCKS;
    }
    return symbol.value < VTKP_LITLEN_SYMBOLS
               ? put_match(lane, vtkp_resolve_length(symbol, word), word)
               : VTKP_STREAM_DAMAGED;
}
