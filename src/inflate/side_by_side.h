/* The loop over several lanes. In each round, every lane takes a few literals and then at most one
 * match. Where matches are common, neither step branches on what the symbols are. */
#ifndef VTKP_INFLATE_SIDE_BY_SIDE_H
#define VTKP_INFLATE_SIDE_BY_SIDE_H

#include "inflate/loops.h"

enum {
    VTKP_LITERALS_PER_WORD = VTKP_PEEKED_BITS / VTKP_LITLEN_BITS,
    /* After this many literals, the word still holds a match. */
    VTKP_LITERALS_BEFORE_MATCH = (VTKP_PEEKED_BITS - VTKP_LONGEST_TABLED_MATCH) / VTKP_LITLEN_BITS,
    /* A round of literals moves neither the input nor the output further than this. */
    VTKP_LITERAL_ROUND_BYTES = (VTKP_LITERALS_PER_WORD * VTKP_LITLEN_BITS + 7) / 8,
    /* An unusual symbol costs what one round of literals gains over decoding each lane alone, or
     * two rounds with matches. Once the loss is this many rounds, the lane at fault goes alone. */
    VTKP_PATIENCE = 16,
};

/* This is the part of a lane that changes, which the compiler may keep in registers. */
struct vtkp_lane_cursor {
    uint64_t position;
    uint8_t *out;
    uint64_t word; /* It has the bits that the literals have left. */
    size_t steps;  /* It is the sum of their steps. */
};

/* Gives the bytes by which a lane can go on and still have its margins. */
VTKP_INLINE int64_t vtkp_room_of(const struct vtkp_inflate_lane *lane,
                                 const struct vtkp_lane_cursor *cursor)
{
    int64_t input = vtkp_input_left(lane, cursor->position) - VTKP_INPUT_MARGIN;
    int64_t output = vtkp_output_left(lane, cursor->out) - VTKP_OUTPUT_MARGIN;
    return VTKP_MIN(input, output);
}

/* Each lane stores `most` bytes, but moves on only past those that are literals. */
VTKP_INLINE void vtkp_take_literals(const struct vtkp_inflate_lane *lanes,
                                    struct vtkp_lane_cursor *cursors, size_t count, size_t most)
{
    VTKP_UNROLLED
    for (size_t i = 0; i < count; i++) {
        cursors[i].word = vtkp_peek_unchecked(lanes[i].stream.data, cursors[i].position);
        cursors[i].steps = 0;
    }
    VTKP_UNROLLED
    for (size_t literal = 0; literal < most; literal++) {
        VTKP_UNROLLED
        for (size_t i = 0; i < count; i++) {
            const size_t index = cursors[i].word % VTKP_LITLEN_ENTRIES;
            const size_t step = lanes[i].tables.steps[index];
            cursors[i].out[literal] = lanes[i].tables.literals[index];
            cursors[i].word >>= step % 64;
            cursors[i].steps += step;
            /* Compilers would put off the sum, and hold every step in a register until then. */
            __asm__("" : "+r"(cursors[i].steps));
        }
    }
    VTKP_UNROLLED
    for (size_t i = 0; i < count; i++) {
        cursors[i].position += cursors[i].steps & VTKP_ENTRY_BITS_MASK;
        cursors[i].out += cursors[i].steps >> VTKP_ENTRY_SHIFT;
    }
}

/* Takes a match that one piece copies. If `may_be_literal`, a literal passes for a match of no
 * bytes and no bits. Returns false, having done nothing, for any other symbol. */
VTKP_INLINE bool vtkp_take_short_match(const struct vtkp_inflate_lane *lane,
                                       struct vtkp_lane_cursor *cursor, bool may_be_literal)
{
    const uint32_t length_entry = lane->tables.lengths[cursor->word % VTKP_LITLEN_ENTRIES];
    const uint64_t word = cursor->word >> length_entry % 64;
    uint32_t distance_entry = lane->tables.distances[word % VTKP_DISTANCE_ENTRIES];
    if (may_be_literal)
        distance_entry &= 0 - (uint32_t)(length_entry != 0);
    const size_t length = length_entry >> VTKP_ENTRY_SHIFT;
    const size_t distance = vtkp_distance_of(distance_entry, word);
    if (VTKP_RARELY(length > VTKP_COPY_BYTES || length > distance ||
                    distance > (size_t)(cursor->out - lane->stream.out)))
        return false;
    vtkp_store_piece(cursor->out, vtkp_load_piece(cursor->out - distance));
    cursor->out += length;
    cursor->position += (length_entry + distance_entry) & VTKP_ENTRY_BITS_MASK;
    return true;
}

struct vtkp_rounds {
    int64_t room; /* All lanes have at least this much. The loop ends when it is negative. */
    int64_t patience;
};

VTKP_INLINE void vtkp_take_unusual_symbol(struct vtkp_inflate_lane *lane,
                                          struct vtkp_lane_cursor *cursor,
                                          struct vtkp_rounds *rounds,
                                          enum vtkp_match_density density)
{
    lane->position = cursor->position;
    lane->out = cursor->out;
    lane->state = vtkp_decode_symbol(lane);
    cursor->position = lane->position;
    cursor->out = lane->out;
    rounds->patience -= density == VTKP_FEW_MATCHES ? 1 : 2;
    lane->goes_alone = rounds->patience < 0;
    rounds->room = lane->state != VTKP_IN_BLOCK || lane->goes_alone
                       ? -1
                       : VTKP_MIN(rounds->room, vtkp_room_of(lane, cursor));
}

VTKP_INLINE void vtkp_finish_round(struct vtkp_inflate_lane *lane, struct vtkp_lane_cursor *cursor,
                                   struct vtkp_rounds *rounds, enum vtkp_match_density density)
{
    const bool is_sparse = density == VTKP_FEW_MATCHES;
    if (is_sparse && !VTKP_RARELY(cursor->steps < VTKP_LITERALS_PER_WORD << VTKP_ENTRY_SHIFT))
        return;
    if (density != VTKP_MANY_MATCHES)
        cursor->word = vtkp_peek_unchecked(lane->stream.data, cursor->position);
    if (!vtkp_take_short_match(lane, cursor, !is_sparse))
        vtkp_take_unusual_symbol(lane, cursor, rounds, density);
    else if (is_sparse)
        rounds->room = VTKP_MIN(rounds->room, vtkp_room_of(lane, cursor));
}

/* `count` and `density` are constants. */
VTKP_INLINE void vtkp_decode_side_by_side(struct vtkp_inflate_lane *lanes, size_t count,
                                          enum vtkp_match_density density)
{
    struct vtkp_lane_cursor cursors[VTKP_INFLATE_LANES];
    struct vtkp_rounds rounds = { INT64_MAX, VTKP_PATIENCE };
    VTKP_UNROLLED
    for (size_t i = 0; i < count; i++) {
        cursors[i] = (struct vtkp_lane_cursor){ lanes[i].position, lanes[i].out, 0, 0 };
        rounds.room = VTKP_MIN(rounds.room, vtkp_room_of(&lanes[i], &cursors[i]));
    }
    for (; rounds.room >= 0; rounds.patience++) {
        rounds.room -= density == VTKP_FEW_MATCHES ? VTKP_LITERAL_ROUND_BYTES : VTKP_OUTPUT_MARGIN;
        vtkp_take_literals(lanes, cursors, count,
                           density == VTKP_MANY_MATCHES ? VTKP_LITERALS_BEFORE_MATCH
                                                        : VTKP_LITERALS_PER_WORD);
        VTKP_UNROLLED
        for (size_t i = 0; i < count; i++)
            vtkp_finish_round(&lanes[i], &cursors[i], &rounds, density);
    }
    VTKP_UNROLLED
    for (size_t i = 0; i < count; i++) {
        lanes[i].position = cursors[i].position;
        lanes[i].out = cursors[i].out;
    }
}

#endif
