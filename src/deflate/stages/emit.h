/* Emits a segment without a branch per symbol: literals and matches become two lists of codewords,
 * which are woven together and packed. It gives the bytes of deflate/emit.c. A file of kernels
 * includes it after defining these, beside what all.h needs:
 *
 *   STEP                   how to declare a loop that is kept apart
 *   look_up(table, v)      in a table of 32 words below 2^16, by the low 5 bits of each lane
 *   literal_table, tabulate_literals   the 256 literals' codewords, arranged for code_literals
 *   code_literals          gives each literal its codeword, and may fill the padding with anything
 *   PACK_CODEWORDS         the number of codewords, or a multiple, that `pack` takes fastest
 *   pack                   appends codewords whose padding is zero; stores up to 64 bytes past them
 */
#ifndef VTKP_DEFLATE_STAGES_EMIT_H
#define VTKP_DEFLATE_STAGES_EMIT_H

enum {
    CODEWORDS_PER_MATCH = 4,
    CODEWORD_PADDING = 64,
    /* The codewords of a round take 12 KiB in all and stay in L1. */
    ROUND_LITERALS = 2048,
    ROUND_MATCHES = 512,
    ROUND_CODEWORDS = ROUND_LITERALS + ROUND_MATCHES * CODEWORDS_PER_MATCH,
    /* A float's exponent and first fraction bit, modulo this, tell the distance symbols apart. */
    DISTANCE_CLASSES = 32,
};

_Static_assert((PACK_CODEWORDS + ROUND_CODEWORDS) * VTKP_CODEWORD_BITS / 8 + 80 <=
                   VTKP_EMIT_OVERRUN,
               "a round must fit");

struct match_tables {
    /* All bits that the length decides, in as few codewords as hold them. Where all matches have
     * one distance, that is the whole match. */
    uint64_t length_codewords[VTKP_MAX_MATCH + 1];
    uint8_t length_codeword_count[VTKP_MAX_MATCH + 1];
    uint32_t distance_codeword[DISTANCE_CLASSES];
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
    uint32_t codeword = codes->distance[symbol.index[0]];
    return (struct bits){ vtkp_codeword_bits(codeword) | symbol.extra[0]
                                                             << vtkp_codeword_count(codeword),
                          vtkp_codeword_count(codeword) + symbol.extra_bits[0] };
}

/* Moves each 12 bits to the top of a codeword. */
LANE_OP uint64_t spread_over_codewords(uint64_t bits)
{
    bits = (bits & 0xFFFFFF) | bits >> 24 << 32;
    return (bits & 0xFFF00000FFF) << 4 | (bits & 0xFFF00000FFF000) << 8;
}

/* Only the first codeword is not full, so none needs a shift of its own. */
LANE_OP void tabulate_length(struct match_tables *tables, size_t length, uint32_t codeword,
                             uint32_t extra_bits, struct bits distance)
{
    uint32_t before_distance = vtkp_codeword_count(codeword) + extra_bits;
    uint32_t count = before_distance + distance.count;
    uint32_t codewords = (count + VTKP_CODEWORD_BITS - 1) / VTKP_CODEWORD_BITS;
    uint32_t idle = codewords * VTKP_CODEWORD_BITS - count;
    uint64_t fixed =
        spread_over_codewords((vtkp_codeword_bits(codeword) | distance.value << before_distance)
                              << idle) +
        VTKP_CODEWORD_BITS * 0x0001000100010001U - idle;
    for (uint64_t extra = 0; extra < 1U << extra_bits; extra++) {
        tables->length_codewords[length + extra] =
            fixed | spread_over_codewords(extra << (vtkp_codeword_count(codeword) + idle));
        tables->length_codeword_count[length + extra] = (uint8_t)codewords;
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
    memset(tables->distance_codeword, 0, sizeof tables->distance_codeword);
    for (uint32_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++) {
        uint32_t codeword = codes->distance[symbol], count = vtkp_codeword_count(codeword);
        /* Thirteen extra bits do not fit a codeword, so the first travels with the code. */
        if (vtkp_distance_extra_bits(symbol) > VTKP_CODEWORD_BITS)
            codeword = (codeword - count) / 2 + count + 1;
        tables->distance_codeword[symbol < 2 ? symbol + 29 : symbol - 2] = codeword;
    }
}

/* A distance takes two codewords: its code, and its extra bits. As a float, the distance less one
 * has those bits at the top of its fraction, after the one that belongs to the symbol. */
STEP void code_distances(const struct match_tables *tables, const uint32_t *shapes, uint32_t count,
                         uint32_t *restrict codewords)
{
    enum { EXPONENT_OF_TWO = 128, CLASS_OF_ZERO = 2 * EXPONENT_OF_TWO - 3 };
    for (size_t i = 0; i < count; i += LANES) {
        lanes number = float_bits((load(shapes + i) - 1) & (VTKP_WINDOW - 1));
        lanes code = look_up(tables->distance_codeword, larger(number >> 22, splat(CLASS_OF_ZERO)));
        lanes extra_bits = smaller(larger(number >> 23, splat(EXPONENT_OF_TWO)) - EXPONENT_OF_TWO,
                                   splat(VTKP_CODEWORD_BITS));
        store(codewords + i,
              code | (number << 6 & 0x8000) | extra_bits << 16 | (number << 10 & 0xFFF00000));
    }
}

/* What a weave has got to. */
struct weave {
    uint32_t *runs; /* how many literals come before each match */
    const uint32_t *shapes;
    const uint32_t *distance_codewords; /* NULL where all matches have one distance */
    const uint16_t *literal_codewords;
    uint32_t match_count, literal_count;
};

LANE_OP uint16_t *weave_match(const struct match_tables *tables, struct weave *at, size_t i,
                              uint16_t *codewords, size_t piece, bool has_distances)
{
    size_t run = at->runs[i];
    uint16_t length;
    memcpy(&length, (const char *)(at->shapes + i) + 2, sizeof length);
    copy_pieces(codewords, at->literal_codewords, run * sizeof *codewords, piece);
    at->literal_codewords += run;
    codewords += run;
    memcpy(codewords, &tables->length_codewords[length], has_distances ? 4 : 8);
    codewords += tables->length_codeword_count[length];
    if (has_distances)
        memcpy(codewords, at->distance_codewords + i, sizeof *at->distance_codewords);
    return codewords + (has_distances ? 2 : 0);
}

LANE_OP uint16_t *weave_by_pieces(const struct match_tables *tables, struct weave *state,
                                  uint16_t *codewords, size_t piece, bool has_distances)
{
    struct weave at = *state;
    size_t i = 0;
    for (; i + LANES <= at.match_count && add_lanes(load(at.runs + i)) <= at.literal_count;
         i += LANES) {
        at.literal_count -= add_lanes(load(at.runs + i));
#pragma GCC unroll 16
        for (size_t j = 0; j < LANES; j++)
            codewords = weave_match(tables, &at, i + j, codewords, piece, has_distances);
    }
    for (; i < at.match_count && at.runs[i] <= at.literal_count; i++) {
        at.literal_count -= at.runs[i];
        codewords = weave_match(tables, &at, i, codewords, piece, has_distances);
    }
    *state = (struct weave){ at.runs + i,
                             at.shapes + i,
                             has_distances ? at.distance_codewords + i : NULL,
                             at.literal_codewords,
                             at.match_count - (uint32_t)i,
                             at.literal_count };
    return codewords;
}

/* Appends matches, each after its literals, for as long as those are at hand. Advances `state`
 * and returns the end of the codewords. */
STEP uint16_t *weave(const struct match_tables *tables, struct weave *state, uint16_t *codewords,
                     bool is_dense)
{
    if (state->distance_codewords)
        return is_dense ? weave_by_pieces(tables, state, codewords, SMALL_PIECE, true)
                        : weave_by_pieces(tables, state, codewords, VTKP_COPY_PIECE, true);
    return is_dense ? weave_by_pieces(tables, state, codewords, SMALL_PIECE, false)
                    : weave_by_pieces(tables, state, codewords, VTKP_COPY_PIECE, false);
}

struct emitter {
    _Alignas(
        VTKP_CACHE_LINE) uint16_t codewords[PACK_CODEWORDS + ROUND_CODEWORDS + CODEWORD_PADDING];
    uint16_t literal_codewords[ROUND_LITERALS + CODEWORD_PADDING];
    uint32_t distance_codewords[ROUND_MATCHES];
    struct literal_table literals;
    struct match_tables matches;
};

/* Codes the next round of literals, and returns their number. */
LANE_OP uint32_t take_literals(const struct emitter *emitter, struct vtkp_tokens *tokens,
                               uint16_t *codewords)
{
    uint32_t count = VTKP_MIN(tokens->literal_count, (uint32_t)ROUND_LITERALS);
    code_literals(&emitter->literals, tokens->literals, count, codewords, tokens->upcoming);
    tokens->upcoming += count;
    tokens->literals += count;
    tokens->literal_count -= count;
    return count;
}

/* Tops up the literals and the matches at hand, if they are used up. */
LANE_OP void refill(struct emitter *emitter, struct vtkp_tokens *tokens, struct weave *state)
{
    if (state->literal_count == 0) {
        state->literal_codewords = emitter->literal_codewords;
        state->literal_count = take_literals(emitter, tokens, emitter->literal_codewords);
    }
    if (state->match_count > 0)
        return;
    state->match_count = VTKP_MIN(tokens->matches.count, (uint32_t)ROUND_MATCHES);
    tokens->matches.count -= state->match_count;
    if (!tokens->matches.only_distance) {
        code_distances(&emitter->matches, state->shapes, state->match_count,
                       emitter->distance_codewords);
        state->distance_codewords = emitter->distance_codewords;
    }
}

/* Appends the codewords of up to one round, and returns their end. */
LANE_OP uint16_t *run_round(struct emitter *emitter, struct vtkp_tokens *tokens,
                            struct weave *state, uint16_t *codewords, bool is_dense)
{
    bool has_matches = state->match_count + tokens->matches.count > 0;
    uint32_t count;
    if (state->literal_count == 0 && (!has_matches || *state->runs >= ROUND_LITERALS)) {
        count = take_literals(emitter, tokens, codewords);
    } else {
        refill(emitter, tokens, state);
        codewords = weave(&emitter->matches, state, codewords, is_dense);
        if (state->match_count == 0 && tokens->matches.count > 0)
            return codewords;
        count = state->literal_count;
        memcpy(codewords, state->literal_codewords, count * sizeof *codewords);
        state->literal_count = 0;
        has_matches = state->match_count > 0;
    }
    if (has_matches)
        *state->runs -= count;
    return codewords + count;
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
    uint16_t *const codewords = emitter.codewords;
    size_t waiting = 0;
    while (tokens.literal_count + tokens.matches.count + state.literal_count + state.match_count >
           0) {
        waiting = (size_t)(run_round(&emitter, &tokens, &state, codewords + waiting, is_dense) -
                           codewords);
        size_t ready = waiting - waiting % PACK_CODEWORDS;
        if (ready == 0)
            continue;
        pack(codewords, ready, writer);
        if (writer->next > limit)
            return false;
        waiting -= ready;
        memcpy(codewords, codewords + ready, waiting * sizeof *codewords);
    }
    codewords[waiting++] = codes->litlen[VTKP_END_OF_BLOCK];
    memset(codewords + waiting, 0, CODEWORD_PADDING * sizeof *codewords);
    pack(codewords, waiting, writer);
    return writer->next <= limit;
}

#endif
