/* Emits a segment without a branch per symbol: literals and matches become slots apart, are woven
 * together, and are packed. It gives the bytes of deflate/emit.c. A file of kernels includes it
 * after defining these, beside what all.h needs:
 *
 *   STEP                   how to declare a loop that is kept apart
 *   look_up(table, v)      in a table of 32 words below 2^16, by the low 5 bits of each lane
 *   literal_table, tabulate_literals   the slots of the 256 literals, arranged for code_literals
 *   code_literals          gives each literal its slot, and may fill the padding with anything
 *   PACK_SLOTS             the number of slots, or a multiple, that `pack` takes fastest
 *   pack                   appends slots whose padding is zero; stores up to 64 bytes past them
 */
#ifndef VTKP_DEFLATE_STAGES_EMIT_H
#define VTKP_DEFLATE_STAGES_EMIT_H

enum {
    SLOTS_PER_MATCH = 4,
    SLOT_PADDING = 64,
    /* The slots of a round take 12 KiB in all and stay in L1. */
    ROUND_LITERALS = 2048,
    ROUND_MATCHES = 512,
    ROUND_SLOTS = ROUND_LITERALS + ROUND_MATCHES * SLOTS_PER_MATCH,
    /* A float's exponent and first fraction bit, modulo this, tell the distance symbols apart. */
    DISTANCE_CLASSES = 32,
};

_Static_assert((PACK_SLOTS + ROUND_SLOTS) * VTKP_SLOT_BITS / 8 + 80 <= VTKP_EMIT_OVERRUN,
               "a round must fit");

struct match_tables {
    /* All bits that the length decides, in as few slots as hold them. Where all matches have one
     * distance, that is the whole match. */
    uint64_t length_slots[VTKP_MAX_MATCH + 1];
    uint8_t length_slot_count[VTKP_MAX_MATCH + 1];
    uint32_t distance_slot[DISTANCE_CLASSES];
};

struct bits {
    uint64_t value;
    uint32_t count;
};

LANE_OP struct bits distance_bits(const struct vtkp_codes *codes, uint32_t distance)
{
    if (distance == 0)
        return (struct bits){ 0, 0 };
    struct symbols symbol = distance_symbols(splat(distance));
    uint32_t slot = codes->distance[symbol.index[0]];
    return (struct bits){ vtkp_slot_bits(slot) | symbol.extra[0] << vtkp_slot_count(slot),
                          vtkp_slot_count(slot) + symbol.extra_bits[0] };
}

/* Moves each 12 bits to the top of a slot. */
LANE_OP uint64_t spread_over_slots(uint64_t bits)
{
    bits = (bits & 0xFFFFFF) | bits >> 24 << 32;
    return (bits & 0xFFF00000FFF) << 4 | (bits & 0xFFF00000FFF000) << 8;
}

/* Only the first slot is not full, so none needs a shift of its own. */
LANE_OP void tabulate_length(struct match_tables *tables, size_t length, uint32_t slot,
                             uint32_t extra_bits, struct bits distance)
{
    uint32_t before_distance = vtkp_slot_count(slot) + extra_bits;
    uint32_t count = before_distance + distance.count;
    uint32_t slots = (count + VTKP_SLOT_BITS - 1) / VTKP_SLOT_BITS;
    uint32_t idle = slots * VTKP_SLOT_BITS - count;
    uint64_t fixed =
        spread_over_slots((vtkp_slot_bits(slot) | distance.value << before_distance) << idle) +
        VTKP_SLOT_BITS * 0x0001000100010001U - idle;
    for (uint64_t extra = 0; extra < 1U << extra_bits; extra++) {
        tables->length_slots[length + extra] =
            fixed | spread_over_slots(extra << (vtkp_slot_count(slot) + idle));
        tables->length_slot_count[length + extra] = (uint8_t)slots;
    }
}

STEP void tabulate_matches(const struct vtkp_codes *codes, uint32_t only_distance,
                           struct match_tables *tables)
{
    const struct bits distance = distance_bits(codes, only_distance);
    size_t length = VTKP_MIN_MATCH;
    for (uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL; symbol < VTKP_LITLEN_SYMBOLS; symbol++) {
        uint32_t extra_bits = vtkp_length_extra_bits(symbol);
        length = VTKP_MIN(length, (size_t)VTKP_MAX_MATCH);
        if (codes->litlen[symbol])
            tabulate_length(tables, length, codes->litlen[symbol], extra_bits, distance);
        length += (size_t)1 << extra_bits;
    }
    memset(tables->distance_slot, 0, sizeof tables->distance_slot);
    for (uint32_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++) {
        uint32_t slot = codes->distance[symbol], count = vtkp_slot_count(slot);
        /* Thirteen extra bits are one too many for a slot, so the first travels with the code. */
        if (vtkp_distance_extra_bits(symbol) > VTKP_SLOT_BITS)
            slot = (slot - count) / 2 + count + 1;
        tables->distance_slot[symbol < 2 ? symbol + 29 : symbol - 2] = slot;
    }
}

/* A distance takes two slots: its code, and its extra bits. As a float, the distance less one has
 * those bits at the top of its fraction, after the one that belongs to the symbol. */
STEP void code_distances(const struct match_tables *tables, const uint32_t *shapes, uint32_t count,
                         uint32_t *restrict slots)
{
    enum { EXPONENT_OF_TWO = 128, CLASS_OF_ZERO = 2 * EXPONENT_OF_TWO - 3 };
    for (size_t i = 0; i < count; i += LANES) {
        lanes number = float_bits((load(shapes + i) - 1) & (VTKP_WINDOW - 1));
        lanes code = look_up(tables->distance_slot, larger(number >> 22, splat(CLASS_OF_ZERO)));
        lanes extra_bits = smaller(larger(number >> 23, splat(EXPONENT_OF_TWO)) - EXPONENT_OF_TWO,
                                   splat(VTKP_SLOT_BITS));
        store(slots + i,
              code | (number << 6 & 0x8000) | extra_bits << 16 | (number << 10 & 0xFFF00000));
    }
}

/* What a weave has got to. */
struct weave {
    uint32_t *runs; /* how many literals come before each match */
    const uint32_t *shapes;
    const uint32_t *distance_slots; /* NULL where all matches have one distance */
    const uint16_t *literal_slots;
    uint32_t match_count, literal_count;
};

LANE_OP uint16_t *weave_match(const struct match_tables *tables, struct weave *at, size_t i,
                              uint16_t *slots, size_t piece, bool has_distances)
{
    size_t run = at->runs[i];
    uint16_t length;
    memcpy(&length, (const char *)(at->shapes + i) + 2, sizeof length);
    copy_pieces(slots, at->literal_slots, run * sizeof *slots, piece);
    at->literal_slots += run;
    slots += run;
    memcpy(slots, &tables->length_slots[length], has_distances ? 4 : 8);
    slots += tables->length_slot_count[length];
    if (has_distances)
        memcpy(slots, at->distance_slots + i, sizeof *at->distance_slots);
    return slots + (has_distances ? 2 : 0);
}

LANE_OP uint16_t *weave_by_pieces(const struct match_tables *tables, struct weave *state,
                                  uint16_t *slots, size_t piece, bool has_distances)
{
    struct weave at = *state;
    size_t i = 0;
    for (; i + LANES <= at.match_count && add_lanes(load(at.runs + i)) <= at.literal_count;
         i += LANES) {
        at.literal_count -= add_lanes(load(at.runs + i));
#pragma GCC unroll 16
        for (size_t j = 0; j < LANES; j++)
            slots = weave_match(tables, &at, i + j, slots, piece, has_distances);
    }
    for (; i < at.match_count && at.runs[i] <= at.literal_count; i++) {
        at.literal_count -= at.runs[i];
        slots = weave_match(tables, &at, i, slots, piece, has_distances);
    }
    *state = (struct weave){ at.runs + i,
                             at.shapes + i,
                             has_distances ? at.distance_slots + i : NULL,
                             at.literal_slots,
                             at.match_count - (uint32_t)i,
                             at.literal_count };
    return slots;
}

/* Appends matches, each after its literals, for as long as those are at hand. Advances `state`
 * and returns the end of the slots. */
STEP uint16_t *weave(const struct match_tables *tables, struct weave *state, uint16_t *slots,
                     bool is_dense)
{
    if (state->distance_slots)
        return is_dense ? weave_by_pieces(tables, state, slots, SMALL_PIECE, true)
                        : weave_by_pieces(tables, state, slots, VTKP_COPY_PIECE, true);
    return is_dense ? weave_by_pieces(tables, state, slots, SMALL_PIECE, false)
                    : weave_by_pieces(tables, state, slots, VTKP_COPY_PIECE, false);
}

struct emitter {
    _Alignas(VTKP_CACHE_LINE) uint16_t slots[PACK_SLOTS + ROUND_SLOTS + SLOT_PADDING];
    uint16_t literal_slots[ROUND_LITERALS + SLOT_PADDING];
    uint32_t distance_slots[ROUND_MATCHES];
    struct literal_table literals;
    struct match_tables matches;
};

/* Codes the next round of literals, and returns their number. */
LANE_OP uint32_t take_literals(const struct emitter *emitter, struct vtkp_tokens *tokens,
                               uint16_t *slots)
{
    uint32_t count = VTKP_MIN(tokens->literal_count, (uint32_t)ROUND_LITERALS);
    code_literals(&emitter->literals, tokens->literals, count, slots, tokens->upcoming);
    tokens->upcoming += count;
    tokens->literals += count;
    tokens->literal_count -= count;
    return count;
}

/* Tops up the literals and the matches at hand, if they are used up. */
LANE_OP void refill(struct emitter *emitter, struct vtkp_tokens *tokens, struct weave *state)
{
    if (state->literal_count == 0) {
        state->literal_slots = emitter->literal_slots;
        state->literal_count = take_literals(emitter, tokens, emitter->literal_slots);
    }
    if (state->match_count > 0)
        return;
    state->match_count = VTKP_MIN(tokens->matches.count, (uint32_t)ROUND_MATCHES);
    tokens->matches.count -= state->match_count;
    if (!tokens->matches.only_distance) {
        code_distances(&emitter->matches, state->shapes, state->match_count,
                       emitter->distance_slots);
        state->distance_slots = emitter->distance_slots;
    }
}

/* Appends the slots of up to one round, and returns their end. */
LANE_OP uint16_t *run_round(struct emitter *emitter, struct vtkp_tokens *tokens,
                            struct weave *state, uint16_t *slots, bool is_dense)
{
    bool has_matches = state->match_count + tokens->matches.count > 0;
    uint32_t count;
    if (state->literal_count == 0 && (!has_matches || *state->runs >= ROUND_LITERALS)) {
        count = take_literals(emitter, tokens, slots);
    } else {
        refill(emitter, tokens, state);
        slots = weave(&emitter->matches, state, slots, is_dense);
        if (state->match_count == 0 && tokens->matches.count > 0)
            return slots;
        count = state->literal_count;
        memcpy(slots, state->literal_slots, count * sizeof *slots);
        state->literal_count = 0;
        has_matches = state->match_count > 0;
    }
    if (has_matches)
        *state->runs -= count;
    return slots + count;
}

KERNEL bool emit(const struct vtkp_codes *codes, struct vtkp_tokens tokens, const uint8_t *limit,
                 struct vtkp_bit_writer *writer)
{
    struct emitter emitter;
    tabulate_literals(codes->litlen, &emitter.literals);
    if (tokens.matches.count > 0)
        tabulate_matches(codes, tokens.matches.only_distance, &emitter.matches);

    const bool is_dense = tokens.literal_count < 4 * tokens.matches.count;
    struct weave state = { .runs = tokens.matches.starts, .shapes = tokens.matches.shapes };
    uint16_t *const slots = emitter.slots;
    size_t waiting = 0;
    while (tokens.literal_count + tokens.matches.count + state.literal_count + state.match_count >
           0) {
        waiting = (size_t)(run_round(&emitter, &tokens, &state, slots + waiting, is_dense) - slots);
        size_t ready = waiting - waiting % PACK_SLOTS;
        if (ready == 0)
            continue;
        pack(slots, ready, writer);
        if (writer->next > limit)
            return false;
        waiting -= ready;
        memcpy(slots, slots + ready, waiting * sizeof *slots);
    }
    slots[waiting++] = codes->litlen[VTKP_END_OF_BLOCK];
    memset(slots + waiting, 0, SLOT_PADDING * sizeof *slots);
    pack(slots, waiting, writer);
    return writer->next <= limit;
}

#endif
