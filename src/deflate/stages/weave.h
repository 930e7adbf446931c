/* Takes the literals out from between the matches, and puts them back once both are coded. */
#ifndef VTKP_DEFLATE_STAGES_WEAVE_H
#define VTKP_DEFLATE_STAGES_WEAVE_H

enum { SMALL_PIECE = 16 };

/* Reads and writes up to one piece beyond `size`. `piece` is a constant wherever this is inlined.
 */
LANE_OP void copy_pieces(void *to, const void *from, size_t size, size_t piece)
{
    copy_piece(to, from, piece);
    if (VTKP_RARELY(size > piece))
        for (size_t at = piece; at < size; at += VTKP_COPY_PIECE) {
            copy_piece((char *)to + at, (const char *)from + at, VTKP_COPY_PIECE);
            __asm__(""); /* or the loop becomes a call, around which registers are spilled */
        }
}

LANE_OP uint8_t *gather_by_pieces(const uint8_t *data, size_t position,
                                  const struct vtkp_matches *matches, uint8_t *literals,
                                  size_t piece)
{
    uint32_t *starts = matches->starts + matches->count;
    const uint32_t *shapes = matches->shapes + matches->count;
    for (ptrdiff_t i = -(ptrdiff_t)matches->count; i != 0; i++) {
        size_t start = starts[i];
        size_t run = start - position;
        starts[i] = (uint32_t)run;
        copy_pieces(literals, data + position, run, piece);
        literals += run;
        position = start + (shapes[i] >> 16);
    }
    return literals;
}

/* Copies the literals from `position` to the last match, and returns the end of the copy. Each
 * match starts at least a piece from the block's end; its start is replaced by the number of
 * literals before it. */
KERNEL uint8_t *gather_literals(const uint8_t *data, uint32_t position,
                                const struct vtkp_matches *matches, uint8_t *literals)
{
    /* Where matches are dense, a small piece is enough and seldom straddles two cache lines. */
    if (matches->count > 0 &&
        matches->starts[matches->count - 1] - position < SMALL_PIECE * matches->count)
        return gather_by_pieces(data, position, matches, literals, SMALL_PIECE);
    return gather_by_pieces(data, position, matches, literals, VTKP_COPY_PIECE);
}

LANE_OP uint16_t *weave_by_pieces(struct vtkp_weave *state, uint16_t *slots, size_t piece)
{
    const uint32_t *runs = state->runs + state->match_count;
    const uint16_t *match_slots =
        state->match_slots + (size_t)state->match_count * VTKP_SLOTS_PER_MATCH;
    const uint16_t *last_literal = state->literal_slots + state->literal_count;
    ptrdiff_t literal = -(ptrdiff_t)state->literal_count;
    ptrdiff_t i = -(ptrdiff_t)state->match_count;
    for (; i != 0; i++) {
        ptrdiff_t run = runs[i];
        if (VTKP_RARELY(literal + run > 0))
            break;
        copy_pieces(slots, last_literal + literal, (size_t)run * sizeof *slots, piece);
        memcpy(slots + run, match_slots + i * VTKP_SLOTS_PER_MATCH,
               VTKP_SLOTS_PER_MATCH * sizeof *slots);
        slots += run + VTKP_SLOTS_PER_MATCH;
        literal += run;
    }
    state->runs += (ptrdiff_t)state->match_count + i;
    state->match_slots = match_slots + i * VTKP_SLOTS_PER_MATCH;
    state->match_count = (uint32_t)-i;
    state->literal_slots = last_literal + literal;
    state->literal_count = (uint32_t)-literal;
    return slots;
}

/* Appends matches, each after its literals, for as long as those are at hand. Advances `state`
 * and returns the end of the slots. */
KERNEL uint16_t *weave(struct vtkp_weave *state, uint16_t *slots)
{
    if (state->mean_run < 4)
        return weave_by_pieces(state, slots, SMALL_PIECE);
    return weave_by_pieces(state, slots, VTKP_COPY_PIECE);
}

#endif
