/* Takes the literals out from between the matches. */
#ifndef VTKP_DEFLATE_STAGES_GATHER_H
#define VTKP_DEFLATE_STAGES_GATHER_H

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
#pragma GCC unroll 4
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

#endif
