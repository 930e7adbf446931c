/* A piece of the stream is a word with its bits at the top and their number at the bottom, so that
 * joining two takes one shift and one OR. The numbers smear the lowest bits, which are never used.
 */
#include "deflate/emit.h"

enum {
    /* The bits of a word that no count of up to 63 smears. */
    CLEAN_BITS = 58,
    /* Literals average 8 bits at most, so this many nearly always fit beside the unfinished byte.
     */
    GROUP = 6,
    DISTANCE_CLASSES = 32,
};

struct pieces {
    uint64_t literal[256];
    uint64_t length[VTKP_MAX_MATCH + 1];
    uint64_t distance[DISTANCE_CLASSES];    /* with room on top for the extra bits */
    uint64_t extra_scale[DISTANCE_CLASSES]; /* multiplying by this puts them there */
};

/* Only the low byte of `count` means anything. */
struct joined {
    uint64_t bits, count;
};

struct output {
    uint8_t *next;
    struct joined waiting;
};

VTKP_INLINE uint64_t piece_of(uint32_t codeword, uint64_t extra, uint64_t extra_bits)
{
    uint64_t code_bits = vtkp_codeword_count(codeword), count = code_bits + extra_bits;
    return (vtkp_codeword_bits(codeword) | extra << code_bits) << 1 << (63 - count) | count;
}

/* The exponent and first fraction bit of a float, which is exact here, tell the symbols apart. */
VTKP_INLINE size_t distance_class(uint32_t distance)
{
    float odd = (float)(int32_t)(2 * distance - 1);
    uint32_t bits;
    memcpy(&bits, &odd, sizeof bits);
    return (bits >> 22) - 2 * 127;
}

static void tabulate(const struct vtkp_codes *codes, struct pieces *pieces)
{
    for (size_t byte = 0; byte < 256; byte++)
        pieces->literal[byte] = piece_of(codes->litlen[byte], 0, 0);
    uint64_t *length = pieces->length + VTKP_MIN_MATCH;
    for (uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL; symbol < VTKP_LITLEN_SYMBOLS - 1; symbol++) {
        uint32_t extra_bits = vtkp_length_extra_bits(symbol);
        for (uint32_t extra = 0; extra < 1U << extra_bits; extra++)
            *length++ = piece_of(codes->litlen[symbol], extra, extra_bits);
    }
    pieces->length[VTKP_MAX_MATCH] = piece_of(codes->litlen[VTKP_LITLEN_SYMBOLS - 1], 0, 0);
    for (uint32_t symbol = 0, first = 1; symbol < VTKP_DISTANCE_SYMBOLS; symbol++) {
        uint32_t extra_bits = vtkp_distance_extra_bits(symbol);
        pieces->distance[distance_class(first)] = piece_of(codes->distance[symbol], 0, extra_bits);
        pieces->extra_scale[distance_class(first)] = (uint64_t)2 << (63 - extra_bits);
        first += 1U << extra_bits;
    }
}

VTKP_INLINE struct joined join(struct joined first, uint64_t bits, uint64_t count)
{
    return (struct joined){ first.bits >> count % 64 | bits, first.count + count };
}

/* Returns false, and does nothing, if the bits do not fit a word. There must be some. */
VTKP_INLINE bool try_to_put(struct output *out, struct joined more)
{
    struct joined all = join(out->waiting, more.bits, more.count);
    uint64_t count = (uint8_t)all.count;
    if (VTKP_RARELY(count > CLEAN_BITS))
        return false;
    vtkp_store64(out->next, all.bits >> (0 - count) % 64);
    out->next += count / 8;
    out->waiting = (struct joined){ all.bits, count % 8 };
    return true;
}

VTKP_INLINE void put_piece(struct output *out, uint64_t piece)
{
    try_to_put(out, (struct joined){ piece, piece });
}

VTKP_INLINE void put_singly(struct output *out, const struct pieces *pieces,
                            const uint8_t *literals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_piece(out, pieces->literal[literals[i]]);
}

/* Reads `most` literals, a constant, and joins the first `count` without a branch. */
VTKP_INLINE struct joined join_literals(const struct pieces *pieces, const uint8_t *literals,
                                        size_t count, size_t most)
{
    static const uint64_t masks[2 * GROUP] = { UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                               UINT64_MAX, UINT64_MAX, UINT64_MAX };
    struct joined joined = { 0, 0 };
#pragma GCC unroll 6
    for (size_t i = 0; i < most; i++) {
        uint64_t piece = pieces->literal[literals[i]] & (masks + GROUP - count)[i];
        joined = join(joined, piece, piece);
    }
    return joined;
}

/* Returns false once past the limit. */
VTKP_INLINE bool put_groups(struct output *out, const struct pieces *pieces,
                            const uint8_t *literals, const uint8_t *end, const uint8_t *limit)
{
    for (; literals < end; literals += GROUP) {
        if (!try_to_put(out, join_literals(pieces, literals, GROUP, GROUP)))
            put_singly(out, pieces, literals, GROUP);
        if (VTKP_RARELY(out->next > limit))
            return false;
    }
    return true;
}

/* Up to `usual_run` literals before a match take no branch. */
VTKP_INLINE bool put_matches(struct output *out, const struct pieces *pieces,
                             struct vtkp_tokens *tokens, const uint8_t *limit, size_t usual_run)
{
    const uint8_t *literals = tokens->literals;
    const uint32_t *runs = tokens->matches.starts + tokens->matches.count;
    const uint32_t *shapes = tokens->matches.shapes + tokens->matches.count;
    for (ptrdiff_t i = -(ptrdiff_t)tokens->matches.count; i != 0; i++) {
        size_t run = runs[i];
        while (run > usual_run) {
            size_t count = usual_run == GROUP - 1 ? GROUP : usual_run + 1;
            if (!try_to_put(out, join_literals(pieces, literals, count, count)))
                put_singly(out, pieces, literals, count);
            literals += count;
            run -= count;
            if (VTKP_RARELY(out->next > limit))
                return false;
        }
        uint32_t distance = shapes[i] & 0xFFFF;
        size_t class = distance_class(distance);
        uint64_t length = pieces->length[shapes[i] >> 16];
        uint64_t place = pieces->distance[class] + (distance - 1) * pieces->extra_scale[class];
        struct joined before = join_literals(pieces, literals, run, usual_run);
        if (usual_run > 3) {
            before = join(before, length, length);
            if (!try_to_put(out, before)) {
                put_singly(out, pieces, literals, run);
                put_piece(out, length);
            }
            put_piece(out, place);
        } else if (!try_to_put(out, join(join(before, length, length), place, place))) {
            put_singly(out, pieces, literals, run);
            put_piece(out, length);
            put_piece(out, place);
        }
        literals += run;
        if (VTKP_RARELY(out->next > limit))
            return false;
    }
    tokens->literal_count -= (uint32_t)(literals - tokens->literals);
    tokens->literals = literals;
    return true;
}

bool vtkp_emit(const struct vtkp_codes *codes, struct vtkp_tokens tokens, const uint8_t *limit,
               struct vtkp_bit_writer *writer)
{
    struct pieces pieces;
    tabulate(codes, &pieces);
    struct output out = { writer->next,
                          { writer->pending << 1 << (63 - writer->pending_count),
                            writer->pending_count } };

    bool is_dense = tokens.literal_count < 2 * tokens.matches.count;
    if (!(is_dense ? put_matches(&out, &pieces, &tokens, limit, 2)
                   : put_matches(&out, &pieces, &tokens, limit, GROUP - 1)))
        return false;
    size_t rest = tokens.literal_count % GROUP;
    const uint8_t *groups_end = tokens.literals + tokens.literal_count - rest;
    if (!put_groups(&out, &pieces, tokens.literals, groups_end, limit))
        return false;
    put_singly(&out, &pieces, groups_end, rest);
    put_piece(&out, piece_of(codes->litlen[VTKP_END_OF_BLOCK], 0, 0));

    *writer = (struct vtkp_bit_writer){ out.next, out.waiting.bits >> 1 >> (63 - out.waiting.count),
                                        out.waiting.count };
    return writer->next <= limit;
}
