/* Takes the literals out from between the matches. */
#ifndef VTKP_DEFLATE_STAGES_GATHER_H
#define VTKP_DEFLATE_STAGES_GATHER_H

enum { WORD_PIECE = 8, SMALL_PIECE = 16 };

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

/* For stored blocks. memcpy() takes string instructions, which on Zen 3 are five times as slow when
 * `to` lies a few bytes further into its page than `from`, as it does behind a header. */
KERNEL void copy(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t at = 0;
    for (; at + VTKP_COPY_PIECE <= size; at += VTKP_COPY_PIECE) {
        __builtin_prefetch(to + at + VTKP_STORED_PREFETCH, 1);
        copy_piece(to + at, from + at, VTKP_COPY_PIECE);
        __asm__(""); /* or the loop becomes that call */
    }
    memcpy(to + at, from + at, size - at);
}

LANE_OP uint8_t *gather_by_pieces(const uint8_t *data, uint32_t position,
                                  const struct vtkp_matches *matches, uint8_t *literals,
                                  size_t piece)
{
    _Alignas(VTKP_CACHE_LINE) uint32_t sources[VTKP_BATCH];
    size_t whole_groups = matches->count / VTKP_GROUP * (size_t)VTKP_GROUP;
    lanes earlier_ends = splat(position);
    for (size_t done = 0; done < whole_groups; done += VTKP_BATCH) {
        size_t batch = VTKP_MIN(whole_groups - done, (size_t)VTKP_BATCH);
        uint32_t *runs = matches->starts + done;
        const uint32_t *shapes = matches->shapes + done;
        for (size_t i = 0; i < batch; i += LANES) {
            lanes starts = load(runs + i), ends = starts + (load(shapes + i) >> 16);
            lanes source = shift_in(ends, earlier_ends);
            store(sources + i, source);
            store(runs + i, starts - source);
            earlier_ends = ends;
        }
        for (size_t i = 0; i < batch; i += 4) {
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++) {
                size_t run = runs[i + j];
                copy_pieces(literals, data + sources[i + j], run, piece);
                literals += run;
            }
        }
    }
    position = earlier_ends[LANES - 1];
    for (size_t i = whole_groups; i < matches->count; i++) {
        uint32_t run = matches->starts[i] -= position;
        copy_pieces(literals, data + position, run, piece);
        literals += run;
        position += run + (matches->shapes[i] >> 16);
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
    const uint32_t span = matches->count > 0 ? matches->starts[matches->count - 1] - position : 0;
    if (span < (WORD_PIECE + 1) * matches->count)
        return gather_by_pieces(data, position, matches, literals, WORD_PIECE);
    if (span < SMALL_PIECE * matches->count)
        return gather_by_pieces(data, position, matches, literals, SMALL_PIECE);
    return gather_by_pieces(data, position, matches, literals, VTKP_COPY_PIECE);
}

#endif
