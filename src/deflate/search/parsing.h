/* Parses a batch. An instruction set supplies count_ahead() and count_back(), which count the equal
 * bytes from two places on, or before them, up to VTKP_COMPARED. */
#ifndef VTKP_DEFLATE_SEARCH_PARSING_H
#define VTKP_DEFLATE_SEARCH_PARSING_H

#include "deflate/search/linking.h"
#include "deflate/words.h"

enum {
    /* A longer match is taken without adding up the literals that it saves. */
    SURELY_PAYS = 11,
    /* A batch is sparse if matches cover less than one part in so many. */
    SPARSE_SHARE = 8,
    /* A candidate is one word that ranks by its score, and has these fields below. */
    AHEAD_SHIFT = 16,
    BACK_SHIFT = 28,
    SCORE_SHIFT = 40,
    FIELD_MASK = 0xFFF,
    /* This is added to every score, so that 0 stands for no candidate. */
    SCORE_BIAS = 1 << 16,
};

/* What the candidates for an anchor have in common. They are measured both ways from its pivot. */
struct query {
    const uint8_t *pivot;
    const struct vtkp_prices *prices;
    uint32_t position; /* of the pivot */
    uint32_t most_ahead;
    uint32_t uncovered;  /* the bytes between the last match and the pivot */
    uint32_t to_replace; /* A match that reaches back so far saves the price of the last one. */
    uint32_t most_back;
    int32_t refund;
};

LOOP_OP void append(struct vtkp_match_parser *parser, uint32_t start, uint32_t length,
                    uint32_t distance, int32_t price)
{
    parser->matches.starts[parser->matches.count] = start;
    parser->matches.shapes[parser->matches.count++] = length << 16 | distance;
    parser->covered = start + length;
    parser->last_start = start;
    parser->last_price = price;
}

/* Whether a match's bytes would take more than `price` as literals. */
LOOP_OP bool pays(const struct vtkp_prices *prices, int32_t price, const uint8_t *bytes,
                  uint32_t length)
{
    if (length > SURELY_PAYS)
        return true;
    /* The first 8 stand for all. Zeros fill up a shorter match, so that no loop is mispredicted. */
    const uint32_t counted = VTKP_MIN(length, 8U);
    const uint64_t word = vtkp_load64(bytes) << (64 - 8 * counted);
    int32_t sum = ((int32_t)counted - 8) * prices->literal[0];
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        sum += prices->literal[word >> 8 * i & 255];
    return sum * (int32_t)VTKP_MAX(length, 8U) > 8 * price;
}

/* Counts the equal bytes from two places on, up to `limit`, and reads none beyond that. */
LOOP_OP uint32_t count_all_ahead(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    uint32_t length = 0;
    for (; length + VTKP_COMPARED <= limit; length += VTKP_COMPARED) {
        const uint32_t more = count_ahead(a + length, b + length);
        if (more < VTKP_COMPARED)
            return length + more;
    }
    return length + vtkp_count_equal_words(a + length, b + length, limit - length);
}

/* A long run of zeros or of equal components also repeats at a distance with fewer extra bits. */
LOOP_OP uint32_t shortest_period(const uint8_t *run, uint32_t length, uint32_t near,
                                 uint32_t value_size)
{
    enum { LONGEST_FREE = 4 };
    if (near > LONGEST_FREE && count_all_ahead(run, run - LONGEST_FREE, length) == length)
        return LONGEST_FREE;
    return near > value_size && count_all_ahead(run, run - value_size, length) == length
               ? value_size
               : near;
}

/* Takes the run that includes `start`, which is not yet covered. */
LOOP_OP void take_run(struct vtkp_match_parser *parser, uint32_t start, uint32_t value_size)
{
    const uint8_t *data = parser->index->data;
    const uint32_t near = parser->index->near_distance;
    const uint32_t end =
        start + count_all_ahead(data + start, data + start - near, parser->end - start);
    if (value_size > 1 && start > parser->covered && start >= near + VTKP_COMPARED)
        start -= VTKP_MIN(count_back(data + start, data + start - near), start - parser->covered);
    uint32_t distance = near;
    if (VTKP_RARELY(end - start > VTKP_MAX_MATCH))
        distance = shortest_period(data + start, end - start, near, value_size);
    for (; end - start > VTKP_MAX_MATCH; start += VTKP_MAX_MATCH)
        append(parser, start, VTKP_MAX_MATCH, distance,
               vtkp_match_price(parser->prices, VTKP_MAX_MATCH, distance));
    const uint32_t length = end - start;
    const int32_t price = vtkp_match_price(parser->prices, length, distance);
    if (length >= VTKP_MIN_MATCH &&
        (end + 8 > parser->index->size || pays(parser->prices, price, data + start, length)))
        append(parser, start, length, distance, price);
}

/* Goes on at the distance of a match that has been cut short by the limit on lengths. */
LOOP_OP void continue_match(struct vtkp_match_parser *parser, uint32_t distance)
{
    const int32_t price = vtkp_match_price(parser->prices, VTKP_MAX_MATCH, distance);
    const uint8_t *next = parser->index->data + parser->covered;
    for (; parser->end - parser->covered >= VTKP_MAX_MATCH &&
           count_all_ahead(next, next - distance, VTKP_MAX_MATCH) == VTKP_MAX_MATCH;
         next += VTKP_MAX_MATCH)
        append(parser, parser->covered, VTKP_MAX_MATCH, distance, price);
}

LOOP_OP struct query query_at(const struct vtkp_match_parser *parser, uint32_t pivot)
{
    const uint32_t most_back = pivot - parser->last_start;
    const int32_t price = parser->last_price, literal = parser->prices->mean_literal;
    /* Up to two bytes of a replaced match may be left over, if they cost less as literals. */
    return (struct query){
        .pivot = parser->index->data + pivot,
        .prices = parser->prices,
        .position = pivot,
        .most_ahead = VTKP_MIN(parser->end - pivot, (uint32_t)VTKP_MAX_MATCH),
        .uncovered = pivot - parser->covered,
        .to_replace =
            price > 0 ? most_back - (price > literal) - (price > 2 * literal) : UINT32_MAX,
        .most_back = most_back,
        .refund = price - (int32_t)(parser->covered - parser->last_start) * literal,
    };
}

/* Before the pivot a match saves literals, and after it whatever else would cover those bytes. */
LOOP_OP uint64_t rate(const struct query *query, uint32_t distance)
{
    const uint8_t *here = query->pivot, *there = here - distance;
    uint32_t ahead = count_ahead(here, there), back = count_back(here, there);
    if (VTKP_RARELY((ahead | back) >= VTKP_COMPARED || query->most_ahead < VTKP_COMPARED)) {
        ahead = count_all_ahead(here, there, query->most_ahead);
        /* Where both do not fit, what lies ahead gives way, since the next match can have it. */
        const uint32_t fitting =
            VTKP_MAX(VTKP_MAX_MATCH - ahead, VTKP_MIN(query->uncovered, VTKP_MAX_MATCH - 1U));
        const uint32_t most = VTKP_MIN(VTKP_MIN(query->most_back, fitting),
                                       query->position - distance - VTKP_COMPARED);
        for (uint32_t more = back; more == VTKP_COMPARED && back < most; back += more)
            more = count_back(here - back, there - back);
        back = VTKP_MIN(VTKP_MIN(back, fitting), query->most_back);
        ahead = VTKP_MIN(ahead, VTKP_MAX_MATCH - back);
    }
    const uint32_t replaces = 0 - (uint32_t)(back >= query->to_replace);
    back = VTKP_MIN(back, (query->most_back & replaces) | (query->uncovered & ~replaces));
    const struct vtkp_prices *prices = query->prices;
    const uint32_t score = SCORE_BIAS + ((uint32_t)query->refund & replaces) +
                           back * (uint32_t)prices->mean_literal +
                           ahead * (uint32_t)prices->mean_byte -
                           (uint32_t)vtkp_match_price(prices, back + ahead, distance);
    return (uint64_t)score << SCORE_SHIFT | (uint64_t)back << BACK_SHIFT | ahead << AHEAD_SHIFT |
           distance;
}

LOOP_OP uint64_t better(uint64_t a, uint64_t b)
{
    return VTKP_MAX(a, b);
}

LOOP_OP bool repeats(const uint8_t *bytes, uint32_t distance, uint32_t length)
{
    return (vtkp_load64(bytes) ^ vtkp_load64(bytes - distance)) << (64 - 8 * length) == 0;
}

LOOP_OP uint64_t follow_chain(const struct vtkp_index *index, const struct query *query,
                              uint32_t chain, uint32_t anchor, uint32_t depth, uint32_t value_size)
{
    const uint32_t furthest = VTKP_MIN(anchor - VTKP_ANCHOR_MARGIN, (uint32_t)VTKP_WINDOW);
    uint32_t distance = index->links[vtkp_link_place(value_size, chain, anchor)] + 1U;
    uint64_t best = 0;
    for (; depth > 0 && distance <= furthest; depth--) {
        const uint32_t link = index->links[vtkp_link_place(value_size, chain, anchor - distance)];
        best = better(best, rate(query, distance));
        distance += link + 1;
    }
    return best;
}

LOOP_OP void take_match(struct vtkp_match_parser *parser, const struct query *query, uint64_t best)
{
    const uint32_t back = best >> BACK_SHIFT & FIELD_MASK, ahead = best >> AHEAD_SHIFT & FIELD_MASK;
    const uint32_t distance = best & UINT16_MAX, length = back + ahead;
    if (length < VTKP_MIN_MATCH)
        return;
    const int32_t price = vtkp_match_price(parser->prices, length, distance);
    const bool replaces = back > query->uncovered;
    if (replaces ? query->refund + (int32_t)length * parser->prices->mean_literal <= price
                 : !pays(parser->prices, price, query->pivot - back, length))
        return;
    parser->matches.count -= replaces;
    append(parser, query->position - back, length, distance, price);
    parser->far_distance =
        distance <= parser->index->near_distance ? parser->far_distance : distance;
    if (VTKP_RARELY(length == VTKP_MAX_MATCH))
        continue_match(parser, distance);
}

LOOP_OP void search_anchor(struct vtkp_match_parser *parser, uint32_t anchor, uint32_t value_size)
{
    const struct vtkp_chains *chains = vtkp_chains_for(value_size);
    const struct vtkp_index *index = parser->index;
    const uint32_t top = anchor + value_size - 1, furthest = anchor - VTKP_ANCHOR_MARGIN;
    const uint32_t near = index->near_distance, far = parser->far_distance;
    struct query query = query_at(parser, top);
    uint64_t best = 0;
    uint32_t found = 0;
#pragma GCC unroll 4
    for (uint32_t k = 0; k < chains->count; k++) {
        const struct vtkp_chain *chain = &chains->of[k];
        const uint32_t depth = chain->depth[VTKP_MIN(found, 2U)];
        /* A key in the low half of a value needs a pivot of its own. */
        const uint32_t key_end = (uint32_t)chain->offset + chain->length;
        if (key_end + 1 < value_size) {
            if (found || parser->covered >= anchor + key_end)
                break;
            const struct query low = query_at(parser, anchor + key_end - 1);
            const uint64_t candidate = follow_chain(index, &low, k, anchor, depth, value_size);
            if (candidate)
                take_match(parser, &low, candidate);
            if (parser->covered > top)
                return;
            query = query_at(parser, top);
        } else {
            const uint64_t candidate = follow_chain(index, &query, k, anchor, depth, value_size);
            found += candidate != 0;
            best = better(best, candidate);
        }
    }
    const uint64_t earlier = index->anchors[(anchor - index->base) / 64] << 1 << (63 - anchor % 64);
    if (value_size <= 2 && earlier) {
        const uint32_t before = anchor - 1 - (uint32_t)__builtin_clzll(earlier);
        best = better(best, follow_chain(index, &query, 0, before, 2, value_size));
    }
    /* The high bytes of a wide value often repeat those of its neighbour. */
    if (value_size > 2 && near <= furthest && repeats(query.pivot - 1, near, 2))
        best = better(best, rate(&query, near));
    /* A run of zeros can start a byte into its first value. */
    if (value_size > 1 && vtkp_load64(index->data + anchor) == 0)
        best = better(best, rate(&query, 1));
    if (far != near && far <= furthest &&
        repeats(query.pivot - VTKP_MIN(value_size - 1, 2U), far, VTKP_MIN_MATCH))
        best = better(best, rate(&query, far));
    if (best)
        take_match(parser, &query, best);
}

LOOP_OP void parse_values(struct vtkp_match_parser *state, uint32_t begin, uint32_t end,
                          uint32_t value_size)
{
    index_batch(state->index, begin, end, state->is_sparse, value_size);
    struct vtkp_match_parser parser = *state;
    const uint32_t near = parser.index->near_distance;
    for (uint32_t position = begin;;) {
        /* An anchor is searched unless its value is covered whole. */
        position = VTKP_MAX(position, parser.covered / value_size * value_size);
        if (position >= end)
            break;
        const uint32_t anchor = vtkp_next_anchor(parser.index, position);
        const uint32_t run = VTKP_MAX(VTKP_MAX(position, parser.covered), near);
        if (anchor >= run + (value_size == 1 ? VTKP_MIN_MATCH : 1) && run < end)
            take_run(&parser, run, value_size);
        position = anchor + value_size;
        if (anchor >= end || position > parser.end)
            break;
        if (parser.covered < position)
            search_anchor(&parser, anchor, value_size);
    }
    *state = parser;
}

LOOP void parse_batch(struct vtkp_match_parser *parser, uint32_t begin, uint32_t end)
{
    const uint32_t value_size = parser->index->value_size, before = parser->matches.count;
    if (value_size == 1)
        parse_values(parser, begin, end, 1);
    else if (value_size == 2)
        parse_values(parser, begin, end, 2);
    else if (value_size == 4)
        parse_values(parser, begin, end, 4);
    else
        parse_values(parser, begin, end, 8);
    uint32_t matched = 0;
    for (uint32_t i = before; i < parser->matches.count; i++)
        matched += parser->matches.shapes[i] >> 16;
    parser->is_sparse = matched < (end - begin) / SPARSE_SHARE;
}

#endif
