/* Words for the values that have no place on the lattice. */

/* Bridges a short gap by a line. In a long one the word before it repeats, so that differences
 * vanish within a mask. `last` stands for the word before the row. */
VTKP_INLINE void NAMED(fill_row)(SIGNED *words, int64_t length, SIGNED last)
{
    enum { LONGEST_BRIDGE = 4 };
    for (int64_t end = 0; end < length; end++) {
        if (words[end] != (SIGNED)TOP_BIT)
            continue;
        int64_t i = end;
        while (end < length && words[end] == (SIGNED)TOP_BIT)
            end++;
        last = i > 0 ? words[i - 1] : last;
        const SIGNED steps = (SIGNED)(end - i + 1);
        const bool is_bridged = i > 0 && end < length && end - i <= LONGEST_BRIDGE;
        const SIGNED slope = is_bridged ? words[end] / steps - last / steps : 0;
        for (; i < end; i++)
            words[i] = last = (SIGNED)((WORD)last + (WORD)slope);
    }
}

TARGET static struct vtkp_word_range NAMED(fill_holes)(void *in_out,
                                                       const int64_t lengths[VTKP_CHUNK_AXES])
{
    SIGNED *words = in_out;
    const int64_t row = lengths[2], plane = lengths[1] * row, count = lengths[0] * plane;
    int64_t first = 0;
    while (first < count && words[first] == (SIGNED)TOP_BIT)
        first++;
    NAMED(fill_row)(words, row, first < count ? words[first] : 0);
    for (int64_t start = row; start < count; start += row)
        NAMED(fill_row)(words + start, row, words[start - (start % plane > 0 ? row : plane)]);
    SIGNED low = words[0], high = low;
    for (int64_t i = 0; i < count; i++) {
        low = VTKP_MIN(low, words[i]);
        high = VTKP_MAX(high, words[i]);
    }
    return (struct vtkp_word_range){ low, high };
}
