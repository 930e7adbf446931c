/* Parses a segment piece by piece. Each piece teaches the next its prices, and joins the part
 * before it unless codes of its own repay their header. A part becomes one deflate block. */
#include "deflate/search/search.h"

#include "deflate/codes.h"
#include "deflate/search/parser.h"
#include "deflate/search/progress.h"

enum {
    /* A piece has about this many literals and matches, or fewer while the prices are guesses.
     * Weighing it takes as long as parsing 50 matches. */
    PIECE_MATCHES = 1024,
    PIECE_BYTES = 16 * 1024,
    FIRST_PIECE_MATCHES = 128,
    MOST_PARTS = 32,
    /* The emitters work in whole vectors, so the matches of two parts lie this far apart. */
    PART_GAP = 2 * VTKP_GROUP,
    MATCH_CAPACITY = VTKP_LONGEST_SEARCH / VTKP_MIN_MATCH + (MOST_PARTS + 1) * PART_GAP,
    SHORT_COPY = 16,
    /* The first prices come from this many words of the segment. */
    SAMPLE_WORDS = 64,
};

struct part {
    struct vtkp_tokens tokens;
    struct vtkp_codes codes;
};

struct vtkp_search {
    const struct vtkp_kernels *kernels;
    vtkp_parse_batch_fn parse_batch;
    struct vtkp_index index;
    struct vtkp_prices prices;
    struct part parts[MOST_PARTS];
    uint32_t part_count;
    uint32_t starts[MATCH_CAPACITY], shapes[MATCH_CAPACITY];
    uint8_t literals[VTKP_LONGEST_SEARCH + VTKP_COPY_PIECE];
};

/* A piece, or the pieces of the part that is still growing. */
struct stretch {
    struct vtkp_tokens tokens;
    struct vtkp_histogram histogram;
    uint32_t size;
    uint32_t last_literals; /* those after its last match */
    uint32_t estimate;
};

size_t vtkp_search_size(void)
{
    return sizeof(struct vtkp_search);
}

void vtkp_open_search(struct vtkp_search *search, const struct vtkp_kernels *kernels,
                      struct vtkp_value_shape shape, const uint8_t *data, uint32_t size)
{
    search->kernels = kernels;
    search->parse_batch = vtkp_parse_batch_portable;
#if VTKP_HAVE_X86
    if (kernels != &vtkp_kernels_portable)
        search->parse_batch = vtkp_parse_batch_avx2;
#endif
    vtkp_open_index(&search->index, shape, data, size);
}

static void guess_prices(struct vtkp_search *search, uint32_t begin, uint32_t end)
{
    struct vtkp_histogram histogram = { .litlen = { 0 } };
    const uint32_t length = VTKP_MIN(end - begin, 8U);
    for (uint32_t word = 0; word < SAMPLE_WORDS; word++)
        for (uint32_t i = 0, at = begin + vtkp_jitter(word, end - begin - length); i < length; i++)
            histogram.litlen[search->index.data[at + i]]++;
    /* Matches are expected to halve the price of a byte. */
    vtkp_set_prices(&search->prices, &histogram, 2 * SAMPLE_WORDS * length);
}

/* Parses on from `position` until there is enough for a piece, and returns where it has stopped. */
static uint32_t parse_piece(struct vtkp_search *search, struct vtkp_match_parser *parser,
                            uint32_t position, bool is_first)
{
    uint32_t searched = 0;
    while (position < parser->end && searched < (is_first ? PIECE_BYTES / 4 : PIECE_BYTES) &&
           parser->matches.count < (is_first ? FIRST_PIECE_MATCHES : PIECE_MATCHES)) {
        const uint32_t stop =
            VTKP_MIN((position / VTKP_INDEX_BATCH + 1) * VTKP_INDEX_BATCH, parser->end);
        search->parse_batch(parser, position, stop);
        searched += stop - position;
        /* A run holds no anchors, but what a far match has covered must still be indexed. */
        const bool is_in_run = parser->matches.count > 0 &&
                               parser->covered > stop + VTKP_MAX_MATCH &&
                               (parser->matches.shapes[parser->matches.count - 1] & UINT16_MAX) <=
                                   search->index.near_distance;
        position = is_in_run ? parser->covered / 64 * 64 : stop;
    }
    return position;
}

/* Copies the literals of a piece, and turns the start of each match into the number before it. */
static void gather_piece(const struct vtkp_index *index, uint32_t position, uint8_t *literals,
                         struct stretch *piece)
{
    const struct vtkp_matches matches = piece->tokens.matches;
    const uint32_t end = position + piece->size;
    const uint8_t *data = index->data;
    uint8_t *next = literals;
    for (uint32_t i = 0; i < matches.count; i++) {
        const uint32_t count = matches.starts[i] -= position;
        if (VTKP_RARELY(count > SHORT_COPY || position + SHORT_COPY > index->size))
            memcpy(next, data + position, count);
        else
            memcpy(next, data + position, SHORT_COPY);
        next += count;
        position += count + (matches.shapes[i] >> 16);
    }
    piece->last_literals = end - position;
    memcpy(next, data + position, piece->last_literals);
    piece->tokens.upcoming = piece->tokens.literals = literals;
    piece->tokens.literal_count = (uint32_t)(next - literals) + piece->last_literals;
}

static void count_piece(const struct vtkp_kernels *kernels, struct stretch *piece)
{
    const struct vtkp_tokens *tokens = &piece->tokens;
    vtkp_count_literals(&piece->histogram, tokens->literals, tokens->literal_count);
    /* The kernel reads whole groups. */
    memset(tokens->matches.shapes + tokens->matches.count, 0, VTKP_GROUP * sizeof(uint32_t));
    kernels->count_matches(tokens->matches.shapes, tokens->matches.count, &piece->histogram);
    piece->estimate = vtkp_estimate_block(&piece->histogram);
}

/* Returns false, and changes nothing, if they are better apart. */
static bool join(struct stretch *part, const struct stretch *piece, bool must_join)
{
    struct vtkp_histogram sum = part->histogram;
    for (size_t symbol = 0; symbol < VTKP_LITLEN_SYMBOLS; symbol++)
        sum.litlen[symbol] += piece->histogram.litlen[symbol];
    for (size_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++)
        sum.distance[symbol] += piece->histogram.distance[symbol];
    const uint32_t estimate = vtkp_estimate_block(&sum);
    if (!must_join && estimate > part->estimate + piece->estimate)
        return false;
    if (piece->tokens.matches.count > 0) {
        piece->tokens.matches.starts[0] += part->last_literals;
        part->last_literals = 0;
    }
    part->last_literals += piece->last_literals;
    part->tokens.matches.count += piece->tokens.matches.count;
    part->tokens.literal_count += piece->tokens.literal_count;
    part->size += piece->size;
    part->histogram = sum;
    part->estimate = estimate;
    return true;
}

static uint32_t header_bits(const struct vtkp_codes *codes)
{
    uint8_t header[VTKP_LONGEST_HEADER + sizeof(uint64_t)];
    struct vtkp_bit_writer writer = { .next = header };
    vtkp_write_header(codes, false, &writer);
    return (uint32_t)(writer.next - header) * 8 + (uint32_t)writer.pending_count;
}

/* Returns the bits that the part takes. */
static uint32_t close_part(struct vtkp_search *search, struct stretch *stretch)
{
    struct part *part = &search->parts[search->part_count++];
    part->tokens = stretch->tokens;
    stretch->histogram.litlen[VTKP_END_OF_BLOCK] = 1;
    const uint32_t bits = vtkp_build_codes(&part->codes, &stretch->histogram);
    return bits + header_bits(&part->codes);
}

static void leave_gap(struct vtkp_matches *matches)
{
    const size_t size = matches->count * sizeof(uint32_t);
    matches->starts = memmove(matches->starts + PART_GAP, matches->starts, size);
    matches->shapes = memmove(matches->shapes + PART_GAP, matches->shapes, size);
}

/* Returns the bits that all parts take, or UINT32_MAX if it has given up. */
static uint32_t draft_parts(struct vtkp_search *search, const struct vtkp_usual_draft *usual,
                            uint32_t begin, uint32_t end)
{
    struct vtkp_match_parser parser = { .index = &search->index,
                                        .prices = &search->prices,
                                        .matches = { .starts = search->starts,
                                                     .shapes = search->shapes },
                                        .end = end,
                                        .far_distance = search->index.near_distance };
    struct stretch part = { .size = 0 };
    uint8_t *literals = search->literals;
    uint32_t bits = 0;
    struct vtkp_search_trial trial =
        vtkp_begin_trial(search->kernels, &search->index, usual, begin, end);
    search->part_count = 0;
    guess_prices(search, begin, end);
    for (uint32_t at = begin, parsed = begin / 64 * 64; at < end;) {
        parser.covered = parser.last_start = at;
        parser.last_price = 0;
        parsed = parse_piece(search, &parser, parsed, at == begin);
        struct stretch piece = { .tokens.matches = parser.matches,
                                 .size = VTKP_MAX(parsed, parser.covered) - at };
        gather_piece(&search->index, at, literals, &piece);
        count_piece(search->kernels, &piece);
        if (at == begin) {
            part = piece;
        } else if (!join(&part, &piece, search->part_count + 1 == MOST_PARTS)) {
            bits += close_part(search, &part);
            part = piece;
            leave_gap(&part.tokens.matches);
        }
        at += piece.size;
        if (at < end && vtkp_should_give_up(&trial, &part.histogram, bits, at, parser.is_sparse))
            return UINT32_MAX;
        literals += piece.tokens.literal_count;
        const struct vtkp_matches *all = &part.tokens.matches;
        parser.matches = (struct vtkp_matches){ .starts = all->starts + all->count,
                                                .shapes = all->shapes + all->count };
        if (at < end)
            vtkp_set_prices(&search->prices, &part.histogram, part.size);
    }
    return bits + close_part(search, &part);
}

bool vtkp_search_segment(struct vtkp_search *search, uint32_t begin, uint32_t end,
                         const struct vtkp_tokens *tokens, const struct vtkp_codes *codes,
                         uint32_t *expected)
{
    const struct vtkp_usual_draft usual = { tokens, codes, *expected * 8 };
    const uint32_t header = header_bits(codes) / 8,
                   size = draft_parts(search, &usual, begin, end) / 8;
    if (size >= *expected + header)
        return false;
    *expected = size - VTKP_MIN(size, header);
    return true;
}

bool vtkp_write_searched(struct vtkp_search *search, bool is_last, const uint8_t *limit,
                         struct vtkp_bit_writer *writer)
{
    for (uint32_t i = 0; i < search->part_count; i++) {
        const struct part *part = &search->parts[i];
        vtkp_write_header(&part->codes, is_last && i + 1 == search->part_count, writer);
        if (!search->kernels->emit(&part->codes, part->tokens, limit, writer))
            return false;
    }
    return true;
}
