/* The loop over one lane, which branches on every symbol. */
#ifndef VTKP_INFLATE_ALONE_H
#define VTKP_INFLATE_ALONE_H

#include "inflate/loops.h"

/* Refilling keeps the bits that are there, so the next look-up need not wait for it. */
struct vtkp_bit_buffer {
    const uint8_t *next;
    uint64_t word;
    uint32_t count; /* Only its low 6 bits mean anything. */
};

/* Afterwards all 64 bits of the word are the stream's, and 56 of them may be consumed. */
VTKP_INLINE void vtkp_refill(struct vtkp_bit_buffer *bits)
{
    bits->word |= vtkp_load64(bits->next) << bits->count % 64;
    bits->next += ~bits->count / 8 % 8;
    bits->count |= 56;
}

VTKP_INLINE void vtkp_consume(struct vtkp_bit_buffer *bits, uint32_t entry)
{
    bits->word >>= entry % 64;
    bits->count -= entry;
}

_Static_assert(2 * VTKP_LITLEN_BITS + VTKP_MOST_LENGTH_EXTRA_BITS + VTKP_LONGEST_TABLED_MATCH <= 64,
               "a full word must hold a literal, a match and the next look-up");

/* Takes literals from a full word, and leaves `index` at the symbol after them. Returns true if
 * that is no literal, and then the word has enough bits for a match. */
VTKP_INLINE bool vtkp_take_run(const struct vtkp_decoding_tables *tables,
                               struct vtkp_bit_buffer *bits, size_t *index, uint8_t **out)
{
    /* This many leave the bits for the next look-up. */
    enum { MOST = 64 / VTKP_LITLEN_BITS - 1 };
    VTKP_UNROLLED_FOR (taken, MOST) {
        const uint32_t step = tables->steps[*index];
        if (step == 0) {
            if (taken > 1)
                vtkp_refill(bits);
            return true;
        }
        *(*out)++ = tables->literals[*index];
        vtkp_consume(bits, step);
        *index = bits->word % VTKP_LITLEN_ENTRIES;
    }
    return false;
}

/* Stops at the end of the margins, or before a symbol that needs more than the tables. */
VTKP_INLINE void vtkp_decode_usual_symbols(struct vtkp_inflate_lane *lane)
{
    const struct vtkp_decoding_tables *tables = &lane->tables;
    const uint8_t *const last_in = lane->stream.data + lane->stream.size - VTKP_INPUT_MARGIN;
    const uint8_t *const first_out = lane->stream.out;
    const uint8_t *const last_out = first_out + lane->stream.out_size - VTKP_OUTPUT_MARGIN;
    uint8_t *out = lane->out;
    struct vtkp_bit_buffer bits = { lane->stream.data + lane->position / 8, 0, 0 };
    vtkp_refill(&bits);
    vtkp_consume(&bits, lane->position % 8);
    size_t index = bits.word % VTKP_LITLEN_ENTRIES;
    do {
        vtkp_refill(&bits);
        if (!vtkp_take_run(tables, &bits, &index, &out))
            continue;
        uint32_t length_entry = tables->lengths[index];
        if (VTKP_RARELY(length_entry >= VTKP_UNRESOLVED)) {
            if (length_entry == VTKP_UNRESOLVED)
                break;
            length_entry = vtkp_resolve_length(vtkp_symbol_of(length_entry), bits.word);
        }
        const uint64_t word = bits.word >> length_entry % 64;
        const uint32_t distance_entry = tables->distances[word % VTKP_DISTANCE_ENTRIES];
        const size_t length = length_entry >> VTKP_ENTRY_SHIFT;
        const size_t distance = vtkp_distance_of(distance_entry, word);
        if (VTKP_RARELY(distance > (size_t)(out - first_out)))
            break;
        if (length <= VTKP_COPY_BYTES && length <= distance)
            vtkp_store_piece(out, vtkp_load_piece(out - distance));
        else if (VTKP_RARELY(distance == 0 || (ptrdiff_t)length > last_out - out))
            break;
        else
            vtkp_copy_match(out, distance, length);
        out += length;
        vtkp_consume(&bits, length_entry);
        vtkp_consume(&bits, distance_entry);
        index = bits.word % VTKP_LITLEN_ENTRIES;
    } while (bits.next <= last_in && out <= last_out);
    lane->position = (uint64_t)(bits.next - lane->stream.data) * 8 - bits.count % 64;
    lane->out = out;
}

VTKP_INLINE void vtkp_decode_alone(struct vtkp_inflate_lane *lane)
{
    do {
        vtkp_decode_usual_symbols(lane);
        lane->state = vtkp_decode_symbol(lane);
    } while (lane->state == VTKP_IN_BLOCK && vtkp_has_margins(lane));
}

#endif
