#include "deflate/emit.h"

static void tabulate(const struct vtkp_codes *codes, struct vtkp_slot_tables *tables)
{
    memcpy(tables->literal, codes->litlen, sizeof tables->literal);
    for (int byte = 0; byte < 256; byte++) {
        tables->literal_low[byte] = (uint8_t)codes->litlen[byte];
        tables->literal_high[byte] = (uint8_t)(codes->litlen[byte] >> 8);
    }
    for (uint32_t i = 0; i < VTKP_COUNT_OF(tables->length); i++) {
        uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL + i;
        tables->length[i] = symbol < VTKP_LITLEN_SYMBOLS ? codes->litlen[symbol] : 0;
        tables->distance[i] = i < VTKP_DISTANCE_SYMBOLS ? codes->distance[i] : 0;
    }
}

static void pack_slots(const struct vtkp_kernels *kernels, uint16_t *slots, uint32_t count,
                       struct vtkp_bit_writer *writer)
{
    memset(slots + count, 0, VTKP_SLOT_PADDING / 2 * sizeof *slots);
    kernels->pack(slots, count, writer);
}

bool vtkp_emit_body(const struct vtkp_kernels *kernels, const struct vtkp_codes *codes,
                    struct vtkp_tokens tokens, const uint8_t *limit, struct vtkp_bit_writer *writer)
{
    _Alignas(VTKP_CACHE_LINE) uint16_t literal_slots[VTKP_EMIT_LITERALS + VTKP_SLOT_PADDING];
    _Alignas(VTKP_CACHE_LINE) uint16_t match_slots[VTKP_EMIT_MATCHES * VTKP_SLOTS_PER_MATCH];
    _Alignas(VTKP_CACHE_LINE) uint16_t woven[VTKP_EMIT_SLOTS + VTKP_SLOT_PADDING];
    struct vtkp_slot_tables tables;
    tabulate(codes, &tables);

    struct vtkp_weave weave = { .runs = tokens.matches.starts,
                                .literal_slots = literal_slots,
                                .mean_run = tokens.literal_count / (tokens.matches.count + 1) };
    while (tokens.literal_count + tokens.matches.count + weave.literal_count + weave.match_count >
           0) {
        if (weave.literal_count == 0) {
            weave.literal_slots = literal_slots;
            weave.literal_count = VTKP_MIN(tokens.literal_count, (uint32_t)VTKP_EMIT_LITERALS);
            kernels->code_literals(&tables, tokens.literals, weave.literal_count, literal_slots);
            tokens.literals += weave.literal_count;
            tokens.literal_count -= weave.literal_count;
        }
        if (weave.match_count == 0) {
            weave.match_slots = match_slots;
            weave.match_count = VTKP_MIN(tokens.matches.count, (uint32_t)VTKP_EMIT_MATCHES);
            kernels->code_matches(&tables, tokens.matches.shapes, weave.match_count, match_slots);
            tokens.matches.shapes += weave.match_count;
            tokens.matches.count -= weave.match_count;
        }
        uint32_t woven_count = (uint32_t)(kernels->weave(&weave, woven) - woven);
        if (woven_count > 0)
            pack_slots(kernels, woven, woven_count, writer);

        /* Literals that no match follows within this round are packed where they lie. */
        if (weave.match_count > 0 || tokens.matches.count == 0) {
            pack_slots(kernels, literal_slots + (weave.literal_slots - literal_slots),
                       weave.literal_count, writer);
            if (weave.match_count > 0)
                *weave.runs -= weave.literal_count;
            weave.literal_count = 0;
        }
        if (writer->next > limit)
            return false;
    }
    uint32_t end = codes->litlen[VTKP_END_OF_BLOCK];
    vtkp_put_bits(writer, end >> VTKP_SLOT_SHIFT, end & VTKP_SLOT_COUNT_MASK);
    return writer->next <= limit;
}
