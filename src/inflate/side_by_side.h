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
    /* A round gains a unit of time over decoding the lanes alone for each lane but one. Units
     * are lost by a branch in a round that has none otherwise, and by a call of
     * vtkp_decode_symbol(). These were measured on Zen 3. */
    VTKP_BRANCH_LOSS = 3,
    VTKP_CALL_LOSS = 3,
    /* Once this much is lost, the lane at fault finishes its block alone. */
    VTKP_PATIENCE = 64,
};

/* This is the part of a lane that changes, which the compiler may keep in registers. */
struct vtkp_lane_cursor {
    uint64_t position;
    uint8_t *out;
    uint64_t word; /* It has the bits that the literals have left. */
    size_t steps;  /* It is the sum of their steps. */
};

/* Gives the bytes by which a lane can go on and still have its margins. */
VTKP_INLINE int64_t vtkp_bytes_to_margins(const struct vtkp_inflate_lane *lane,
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
    VTKP_UNROLLED_FOR (i, count) {
        cursors[i].word = vtkp_peek_unchecked(lanes[i].stream.data, cursors[i].position);
        cursors[i].steps = 0;
    }
    VTKP_UNROLLED_FOR (literal, most) {
        VTKP_UNROLLED_FOR (i, count) {
            const size_t index = cursors[i].word % VTKP_LITLEN_ENTRIES;
            const size_t step = lanes[i].tables.steps[index];
            cursors[i].out[literal] = lanes[i].tables.literals[index];
            cursors[i].word >>= step % 64;
            cursors[i].steps += step;
            /* Compilers would put off the sum, and hold every step in a register until then. */
            __asm__("" : "+r"(cursors[i].steps));
        }
    }
    VTKP_UNROLLED_FOR (i, count) {
        cursors[i].position += cursors[i].steps & VTKP_ENTRY_BITS_MASK;
        cursors[i].out += cursors[i].steps >> VTKP_ENTRY_SHIFT;
    }
}

struct vtkp_rounds {
    int64_t bytes_left; /* All lanes have at least this much. The loop ends when it is negative. */
    int64_t patience;
};

/* What the tables make of the next bits. It may be unresolved, or not allowed. */
struct vtkp_tabled_match {
    size_t length, distance, bits;
};

/* If `may_be_literal`, a literal passes for a match of no bytes and no bits. */
VTKP_INLINE struct vtkp_tabled_match vtkp_look_up_match(const struct vtkp_decoding_tables *tables,
                                                        uint64_t word, bool may_be_literal)
{
    const uint32_t length_entry = tables->lengths[word % VTKP_LITLEN_ENTRIES];
    word >>= length_entry % 64;
    uint32_t distance_entry = tables->distances[word % VTKP_DISTANCE_ENTRIES];
    if (may_be_literal)
        distance_entry &= 0 - (uint32_t)(length_entry != 0);
    return (struct vtkp_tabled_match){ length_entry >> VTKP_ENTRY_SHIFT,
                                       vtkp_distance_of(distance_entry, word),
                                       (length_entry + distance_entry) & VTKP_ENTRY_BITS_MASK };
}

/* Takes whatever comes next that is neither a tabled literal nor a match of one piece. */
VTKP_INLINE void vtkp_take_other_symbol(struct vtkp_inflate_lane *lane,
                                        struct vtkp_lane_cursor *cursor,
                                        struct vtkp_tabled_match match, struct vtkp_rounds *rounds)
{
    if (match.length <= VTKP_MAX_MATCH &&
        match.distance - 1 < (size_t)(cursor->out - lane->stream.out) &&
        (int64_t)match.length + VTKP_COPY_BYTES <= vtkp_output_left(lane, cursor->out)) {
        vtkp_copy_match(cursor->out, match.distance, match.length);
        cursor->out += match.length;
        cursor->position += match.bits;
    } else {
        lane->position = cursor->position;
        lane->out = cursor->out;
        lane->state = vtkp_decode_symbol(lane);
        cursor->position = lane->position;
        cursor->out = lane->out;
        rounds->patience -= VTKP_CALL_LOSS;
    }
    lane->goes_alone = rounds->patience < 0;
    rounds->bytes_left = lane->state != VTKP_IN_BLOCK || lane->goes_alone
                             ? -1
                             : VTKP_MIN(rounds->bytes_left, vtkp_bytes_to_margins(lane, cursor));
}

VTKP_INLINE void vtkp_finish_round(struct vtkp_inflate_lane *lane, struct vtkp_lane_cursor *cursor,
                                   struct vtkp_rounds *rounds, enum vtkp_match_density density)
{
    const bool is_sparse = density == VTKP_FEW_MATCHES;
    if (is_sparse && !VTKP_RARELY(cursor->steps < VTKP_LITERALS_PER_WORD << VTKP_ENTRY_SHIFT))
        return;
    if (density != VTKP_MANY_MATCHES)
        cursor->word = vtkp_peek_unchecked(lane->stream.data, cursor->position);
    const struct vtkp_tabled_match match =
        vtkp_look_up_match(&lane->tables, cursor->word, !is_sparse);
    if (VTKP_RARELY(match.length > VTKP_COPY_BYTES || match.length > match.distance ||
                    match.distance > (size_t)(cursor->out - lane->stream.out))) {
        rounds->patience -= is_sparse ? 0 : VTKP_BRANCH_LOSS;
        vtkp_take_other_symbol(lane, cursor, match, rounds);
        return;
    }
    vtkp_store_piece(cursor->out, vtkp_load_piece(cursor->out - match.distance));
    cursor->out += match.length;
    cursor->position += match.bits;
    if (is_sparse)
        rounds->bytes_left = VTKP_MIN(rounds->bytes_left, vtkp_bytes_to_margins(lane, cursor));
}

/* `count` and `density` are constants. */
VTKP_INLINE void vtkp_decode_side_by_side(struct vtkp_inflate_lane *lanes, size_t count,
                                          enum vtkp_match_density density)
{
    struct vtkp_lane_cursor cursors[VTKP_INFLATE_LANES];
    struct vtkp_rounds rounds = { INT64_MAX, VTKP_PATIENCE };
    VTKP_UNROLLED_FOR (i, count) {
        cursors[i] = (struct vtkp_lane_cursor){ lanes[i].position, lanes[i].out, 0, 0 };
        rounds.bytes_left =
            VTKP_MIN(rounds.bytes_left, vtkp_bytes_to_margins(&lanes[i], &cursors[i]));
    }
    for (; rounds.bytes_left >= 0; rounds.patience += (int64_t)count - 1) {
        rounds.bytes_left -=
            density == VTKP_FEW_MATCHES ? VTKP_LITERAL_ROUND_BYTES : VTKP_OUTPUT_MARGIN;
        vtkp_take_literals(lanes, cursors, count,
                           density == VTKP_MANY_MATCHES ? VTKP_LITERALS_BEFORE_MATCH
                                                        : VTKP_LITERALS_PER_WORD);
        VTKP_UNROLLED_FOR (i, count) {
            vtkp_finish_round(&lanes[i], &cursors[i], &rounds, density);
        }
    }
    VTKP_UNROLLED_FOR (i, count) {
        lanes[i].position = cursors[i].position;
        lanes[i].out = cursors[i].out;
    }
}

#endif
