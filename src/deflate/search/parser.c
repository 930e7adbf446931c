#include "deflate/search/parser.h"

#include "deflate/words.h"

enum {
    /* A match replaces the one before if it leaves no more than this many of its bytes. */
    MOST_LEFT_OVER = 2,
    /* A longer match is taken without adding up the literals that it saves. */
    SURELY_PAYS = 24,
    NO_SCORE = -10000,
};

struct candidate {
    int32_t score;
    uint32_t start, end, distance;
};

VTKP_INLINE void append(struct vtkp_parser *parser, uint32_t start, uint32_t length,
                        uint32_t distance, int32_t price)
{
    parser->matches.starts[parser->matches.count] = start;
    parser->matches.shapes[parser->matches.count++] = length << 16 | distance;
    parser->covered = start + length;
    parser->last_start = start;
    parser->last_price = price;
}

/* Whether the literals from `start` to `end` would take more than `price`. */
VTKP_INLINE bool is_cheaper(const struct vtkp_parser *parser, int32_t price, uint32_t start,
                            uint32_t end)
{
    const uint8_t *bytes = parser->index->data + start;
    const int16_t *literal = parser->prices->literal;
    const uint32_t length = end - start;
    if (length > SURELY_PAYS)
        return true;
    price -= literal[bytes[0]] + literal[bytes[1]] + literal[bytes[2]];
    for (size_t i = VTKP_MIN_MATCH; price >= 0 && i < length; i++)
        price -= literal[bytes[i]];
    return price < 0;
}

/* Takes the run that includes `start`, which is not yet covered. */
VTKP_INLINE void take_run(struct vtkp_parser *parser, uint32_t start, uint32_t value_size)
{
    const uint8_t *data = parser->index->data;
    const uint32_t near = parser->index->near_distance, least = VTKP_MAX(parser->covered, near);
    const uint32_t end =
        start + vtkp_count_equal_words(data + start, data + start - near, parser->end - start);
    while (value_size > 1 && start > least && data[start - 1] == data[start - 1 - near])
        start--;
    for (; end - start > VTKP_MAX_MATCH; start += VTKP_MAX_MATCH)
        append(parser, start, VTKP_MAX_MATCH, near,
               vtkp_match_price(parser->prices, VTKP_MAX_MATCH, near));
    const int32_t price = vtkp_match_price(parser->prices, end - start, near);
    if (end - start >= VTKP_MIN_MATCH && is_cheaper(parser, price, start, end))
        append(parser, start, end - start, near, price);
}

/* Counts the equal bytes before `a` and `b`, up to `limit`. It may read 8 bytes beyond that. */
VTKP_INLINE uint32_t count_equal_before(const uint8_t *a, const uint8_t *b, uint32_t limit)
{
    uint32_t length = 0;
    uint64_t difference = vtkp_load64(a - 8) ^ vtkp_load64(b - 8);
    while (!difference) {
        length += 8;
        if (length >= limit)
            return limit;
        difference = vtkp_load64(a - 8 - length) ^ vtkp_load64(b - 8 - length);
    }
    length += (uint32_t)__builtin_clzll(difference) / 8;
    return VTKP_MIN(length, limit);
}

/* Measures a match both ways from `pivot`. Up to the end of the anchor's value it saves literals,
 * and beyond that whatever else would have covered those bytes. */
VTKP_INLINE void consider(const struct vtkp_parser *parser, uint32_t pivot, uint32_t value_end,
                          uint32_t distance, struct candidate *best)
{
    const struct vtkp_prices *prices = parser->prices;
    const uint8_t *here = parser->index->data + pivot, *there = here - distance;
    const uint32_t most_ahead = VTKP_MIN(parser->end - pivot, (uint32_t)VTKP_MAX_MATCH);
    const uint64_t difference = vtkp_load64(here) ^ vtkp_load64(there);
    const uint32_t ahead = difference ? VTKP_MIN(vtkp_trailing_zeros(difference) / 8, most_ahead)
                                      : vtkp_count_equal_words(here, there, most_ahead);
    const uint32_t most_back = VTKP_MIN(VTKP_MIN(pivot - parser->last_start, pivot - distance - 8),
                                        VTKP_MAX_MATCH - ahead);
    const uint32_t reach = pivot - count_equal_before(here, there, most_back), end = pivot + ahead;

    const uint32_t left_over = reach - parser->last_start;
    const int32_t refund = parser->last_price - (int32_t)left_over * prices->mean_literal;
    const bool replaces = (left_over <= MOST_LEFT_OVER) & (refund > 0);
    const uint32_t first_new = VTKP_MAX(reach, parser->covered);
    const uint32_t start = replaces ? reach : first_new, turn = VTKP_MIN(end, value_end);
    const int32_t score =
        (refund & -(int32_t)replaces) + (int32_t)(turn - first_new) * prices->mean_literal +
        (int32_t)(end - turn) * prices->mean_byte - vtkp_match_price(prices, end - start, distance);
    const bool is_better = score > best->score;
    best->start = is_better ? start : best->start;
    best->end = is_better ? end : best->end;
    best->distance = is_better ? distance : best->distance;
    best->score = is_better ? score : best->score;
}

VTKP_INLINE bool repeats(const uint8_t *bytes, uint32_t distance, uint32_t length)
{
    return (vtkp_load64(bytes) ^ vtkp_load64(bytes - distance)) << (64 - 8 * length) == 0;
}

VTKP_INLINE struct candidate find_best(const struct vtkp_parser *parser, uint32_t anchor,
                                       uint32_t value_size)
{
    const struct vtkp_chains *chains = vtkp_chains_for(value_size);
    const struct vtkp_index *index = parser->index;
    const uint32_t value_end = anchor + value_size, top = value_end - 1;
    const uint32_t furthest = VTKP_MIN(anchor - VTKP_ANCHOR_MARGIN, (uint32_t)VTKP_WINDOW);
    const uint32_t near = index->near_distance, far = parser->far_distance;
    struct candidate best = { NO_SCORE, 0, 0, 0 };
    /* The high bytes of a wide value often repeat those of its neighbour. */
    if (value_size > 2 && near <= furthest && repeats(index->data + top - 1, near, 2))
        consider(parser, top, value_end, near, &best);
    if (far != near && far <= furthest &&
        repeats(index->data + top - VTKP_MIN(value_size - 1, 2U), far, VTKP_MIN_MATCH))
        consider(parser, top, value_end, far, &best);

    uint32_t found = 0;
#pragma GCC unroll 4
    for (uint32_t k = 0; k < chains->count; k++) {
        const struct vtkp_chain *chain = &chains->of[k];
        const uint32_t key_end = anchor + (uint32_t)chain->offset + chain->length;
        const uint32_t pivot = chain->offset + (int)chain->length >= (int)value_size
                                   ? top
                                   : VTKP_MAX(key_end - 1, parser->covered);
        uint32_t distance = index->links[vtkp_link_place(value_size, k, anchor)];
        uint32_t left = chain->depth[VTKP_MIN(found, 2U)];
        if (distance > furthest || left == 0)
            continue;
        found++;
        do {
            const uint32_t next =
                distance + index->links[vtkp_link_place(value_size, k, anchor - distance)];
            consider(parser, pivot, value_end, distance, &best);
            distance = next;
        } while (--left > 0 && distance <= furthest);
    }
    return best;
}

VTKP_INLINE void take_match(struct vtkp_parser *parser, struct candidate best)
{
    const struct vtkp_prices *prices = parser->prices;
    const int32_t price = vtkp_match_price(prices, best.end - best.start, best.distance);
    if (best.start < parser->covered) {
        int32_t gain = parser->last_price - price +
                       (int32_t)(best.end - parser->covered + parser->last_start - best.start) *
                           prices->mean_literal;
        if (gain <= 0)
            return;
        parser->matches.count--;
    } else if (!is_cheaper(parser, price, best.start, best.end)) {
        return;
    }
    append(parser, best.start, best.end - best.start, best.distance, price);
    if (best.distance != parser->index->near_distance)
        parser->far_distance = best.distance;
}

VTKP_INLINE void parse_values(struct vtkp_parser *state, uint32_t position, uint32_t end,
                              uint32_t value_size)
{
    struct vtkp_parser parser = *state;
    const uint32_t near = parser.index->near_distance;
    for (;;) {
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
        if (parser.covered >= position)
            continue;
        const struct candidate best = find_best(&parser, anchor, value_size);
        if (best.score > NO_SCORE)
            take_match(&parser, best);
    }
    *state = parser;
}

void vtkp_parse_batch(struct vtkp_parser *parser, uint32_t begin, uint32_t end)
{
    switch (parser->index->value_size) {
    case 1:
        parse_values(parser, begin, end, 1);
        break;
    case 2:
        parse_values(parser, begin, end, 2);
        break;
    case 4:
        parse_values(parser, begin, end, 4);
        break;
    default:
        parse_values(parser, begin, end, 8);
    }
}
