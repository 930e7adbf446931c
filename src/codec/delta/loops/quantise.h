/* The way from floats to the fine lattice. Each operation rounds once, as IEEE 754 fixes it. */

VTKP_INLINE WORD NAMED(quantise_one)(int type, const uint8_t *value, double scale, double shift,
                                     double fill)
{
    const double limit = (double)TOP_BIT;
    double x, place;
    if (type == VTKP_FLOAT32) {
        x = (double)VTKP_LOAD_AS(float, value);
        place = (double)rint((float)x * (float)scale - (float)shift);
    } else {
        x = VTKP_LOAD_AS(double, value);
        place = rint(x * scale - shift);
    }
    return ((fabs(place) < limit) & (x != fill)) ? (WORD)(SIGNED)place : TOP_BIT;
}

TARGET VTKP_INLINE void NAMED(quantise_as)(int type, const struct vtkp_lattice *lattice,
                                           double fill, const uint8_t *values, int64_t count,
                                           WORD *restrict words, struct vtkp_word_range *range)
{
    /* Rounding to the nearest takes one instruction, and goes down after this shift. */
    const double scale = 1 / lattice->step, shift = lattice->offset / lattice->step + 0.5;
    SIGNED low = (SIGNED)~TOP_BIT, high = (SIGNED)TOP_BIT;
    int64_t i = 0;
#if HAS_AVX2 && WORD_BITS == 32
    i = vtkp_quantise_avx2(type, values, count, scale, shift, fill, words, range);
#endif
    for (; i < count; i++) {
        words[i] = NAMED(quantise_one)(type, values + i * vtkp_type_size(type), scale, shift, fill);
        low = VTKP_MIN(low, (SIGNED)words[i]);
        high = VTKP_MAX(high, (SIGNED)words[i]);
    }
    *range = (struct vtkp_word_range){ VTKP_MIN(range->low, low), VTKP_MAX(range->high, high) };
}

TARGET static void NAMED(quantise)(int type, const struct vtkp_lattice *lattice, double fill,
                                   const uint8_t *values, int64_t count, void *words,
                                   struct vtkp_word_range *range)
{
    if (type == VTKP_FLOAT32)
        NAMED(quantise_as)(VTKP_FLOAT32, lattice, fill, values, count, words, range);
    else
        NAMED(quantise_as)(VTKP_FLOAT64, lattice, fill, values, count, words, range);
}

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
