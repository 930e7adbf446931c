/* Emits a segment without a branch per symbol: literals and matches become slots apart, are woven
 * together, and are packed. It gives the bytes of emit.c. Each file of kernels includes it after
 * defining these, beside what stages/all.h needs:
 *
 *   look_up(table, v)      in a table of 32 words below 2^16
 *   store_slots(to, a, b)  for each lane, the two halves of a and then those of b, low half first
 *   tabulate_literals      arranges the slots of the 256 literals for code_literals
 *   code_literals          gives each literal its slot, and may fill the padding with anything
 *   pack                   appends slots whose padding is zero; stores up to 64 bytes past them
 */
#ifndef VTKP_DEFLATE_X86_SLOTS_H
#define VTKP_DEFLATE_X86_SLOTS_H

enum {
    SLOTS_PER_MATCH = 4,
    SLOT_PADDING = 64,
    /* The slots of a round, twice over, take 12 KiB and stay in L1. */
    ROUND_LITERALS = 2048,
    ROUND_MATCHES = 256,
    ROUND_SLOTS = ROUND_LITERALS + ROUND_MATCHES * SLOTS_PER_MATCH,
};

_Static_assert(ROUND_SLOTS *VTKP_SLOT_BITS / 8 + 80 <= VTKP_EMIT_OVERRUN, "a round must fit");

struct slot_tables {
    struct literal_table literal;
    uint32_t length[32];
    uint32_t distance[32];
};

struct weave {
    uint32_t *runs; /* how many literals come before each match */
    const uint16_t *match_slots;
    uint32_t match_count;
    uint32_t literal_count;
    const uint16_t *literal_slots;
    uint32_t mean_run;
};

/* A match takes four slots: length code, its extra bits, distance code, its extra bits. A distance
 * has up to 13 extra bits, one too many for a slot, so the lowest travels with the code. */
STEP void code_matches(const struct slot_tables *tables, const uint32_t *shapes, uint32_t count,
                       uint16_t *slots)
{
    for (size_t i = 0; i < count; i += LANES) {
        struct symbols length = length_symbols(load(shapes + i));
        struct symbols distance = distance_symbols(load(shapes + i));
        lanes length_slots = look_up(tables->length, length.index) |
                             (length.extra << VTKP_SLOT_SHIFT | length.extra_bits) << 16;

        lanes code = look_up(tables->distance, distance.index);
        lanes other_bits = larger(distance.extra_bits, splat(1)) - 1;
        code += ((distance.extra & 1) << VTKP_SLOT_SHIFT << (code & VTKP_SLOT_COUNT_MASK)) +
                (distance.extra_bits - other_bits);
        lanes distance_slots = code | (distance.extra >> 1 << VTKP_SLOT_SHIFT | other_bits) << 16;
        store_slots(slots + i * SLOTS_PER_MATCH, length_slots, distance_slots);
    }
}

/* What a weave has got to. */
struct cursors {
    uint16_t *slots;
    const uint16_t *literal_slots, *match_slots;
};

LANE_OP void weave_match(struct cursors *at, size_t run, size_t piece)
{
    copy_pieces(at->slots, at->literal_slots, run * sizeof *at->slots, piece);
    memcpy(at->slots + run, at->match_slots, SLOTS_PER_MATCH * sizeof *at->slots);
    at->slots += run + SLOTS_PER_MATCH;
    at->literal_slots += run;
    at->match_slots += SLOTS_PER_MATCH;
}

LANE_OP uint16_t *weave_by_pieces(struct weave *state, uint16_t *slots, size_t piece)
{
    struct cursors at = { slots, state->literal_slots, state->match_slots };
    uint32_t *runs = state->runs, *end = runs + state->match_count;
    uint32_t at_hand = state->literal_count;
    for (; end - runs >= LANES && add_lanes(load(runs)) <= at_hand; runs += LANES) {
        at_hand -= add_lanes(load(runs));
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++)
            weave_match(&at, runs[i], piece);
    }
    for (; runs < end && *runs <= at_hand; runs++) {
        at_hand -= *runs;
        weave_match(&at, *runs, piece);
    }
    *state = (struct weave){ runs,    at.match_slots,   (uint32_t)(end - runs),
                             at_hand, at.literal_slots, state->mean_run };
    return at.slots;
}

/* Appends matches, each after its literals, for as long as those are at hand. Advances `state`
 * and returns the end of the slots. */
STEP uint16_t *weave(struct weave *state, uint16_t *slots)
{
    if (state->mean_run < 4)
        return weave_by_pieces(state, slots, SMALL_PIECE);
    return weave_by_pieces(state, slots, VTKP_COPY_PIECE);
}

LANE_OP void tabulate(const struct vtkp_codes *codes, struct slot_tables *tables)
{
    tabulate_literals(codes->litlen, &tables->literal);
    for (uint32_t i = 0; i < VTKP_COUNT_OF(tables->length); i++) {
        uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL + i;
        tables->length[i] = symbol < VTKP_LITLEN_SYMBOLS ? codes->litlen[symbol] : 0;
        tables->distance[i] = i < VTKP_DISTANCE_SYMBOLS ? codes->distance[i] : 0;
    }
}

LANE_OP void pack_slots(uint16_t *slots, uint32_t count, struct vtkp_bit_writer *writer)
{
    memset(slots + count, 0, SLOT_PADDING * sizeof *slots);
    pack(slots, count, writer);
}

KERNEL bool emit(const struct vtkp_codes *codes, struct vtkp_tokens tokens, const uint8_t *limit,
                 struct vtkp_bit_writer *writer)
{
    _Alignas(VTKP_CACHE_LINE) uint16_t literal_slots[ROUND_LITERALS + SLOT_PADDING];
    _Alignas(VTKP_CACHE_LINE) uint16_t match_slots[ROUND_MATCHES * SLOTS_PER_MATCH];
    _Alignas(VTKP_CACHE_LINE) uint16_t woven[ROUND_SLOTS + SLOT_PADDING];
    struct slot_tables tables;
    tabulate(codes, &tables);

    struct weave state = { .runs = tokens.matches.starts,
                           .literal_slots = literal_slots,
                           .mean_run = tokens.literal_count / (tokens.matches.count + 1) };
    while (tokens.literal_count + tokens.matches.count + state.literal_count + state.match_count >
           0) {
        if (state.literal_count == 0) {
            state.literal_slots = literal_slots;
            state.literal_count = VTKP_MIN(tokens.literal_count, (uint32_t)ROUND_LITERALS);
            code_literals(&tables.literal, tokens.literals, state.literal_count, literal_slots,
                          tokens.upcoming);
            tokens.upcoming += state.literal_count;
            tokens.literals += state.literal_count;
            tokens.literal_count -= state.literal_count;
        }
        if (state.match_count == 0) {
            state.match_slots = match_slots;
            state.match_count = VTKP_MIN(tokens.matches.count, (uint32_t)ROUND_MATCHES);
            code_matches(&tables, tokens.matches.shapes, state.match_count, match_slots);
            tokens.matches.shapes += state.match_count;
            tokens.matches.count -= state.match_count;
        }
        uint32_t woven_count = (uint32_t)(weave(&state, woven) - woven);
        if (woven_count > 0)
            pack_slots(woven, woven_count, writer);

        /* Literals that no match follows within this round are packed where they lie. */
        if (state.match_count > 0 || tokens.matches.count == 0) {
            pack_slots(literal_slots + (state.literal_slots - literal_slots), state.literal_count,
                       writer);
            if (state.match_count > 0)
                *state.runs -= state.literal_count;
            state.literal_count = 0;
        }
        if (writer->next > limit)
            return false;
    }
    uint32_t end = codes->litlen[VTKP_END_OF_BLOCK];
    vtkp_put_bits(writer, end >> VTKP_SLOT_SHIFT, end & VTKP_SLOT_COUNT_MASK);
    return writer->next <= limit;
}

#endif
