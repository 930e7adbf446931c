/* The way from floats to the fine lattice. Each operation rounds once, as IEEE 754 fixes it. */

VTKP_INLINE WORD NAMED(quantise_one)(int type, const uint8_t *value, double scale, double shift,
                                     double fill, int64_t origin)
{
    const WIDE hole = (WIDE)1 << (8 * sizeof hole - 1);
    double x, place;
    if (type == VTKP_FLOAT32) {
        x = (double)VTKP_LOAD_AS(float, value);
        place = (double)rint((float)x * (float)scale - (float)shift);
    } else {
        x = VTKP_LOAD_AS(double, value);
        place = rint(x * scale - shift);
    }
    const WIDE word =
        ((fabs(place) < (double)hole) & (x != fill)) ? (WIDE)(SIGNED_WIDE)place : hole;
    if (WORD_BITS > 16)
        return (WORD)word;
    const SIGNED_WIDE distance = (SIGNED_WIDE)(word - (WIDE)origin);
    return (WORD)VTKP_MIN(VTKP_MAX(distance, INT16_MIN), INT16_MAX);
}

TARGET VTKP_INLINE void NAMED(quantise_as)(int type, const struct vtkp_lattice *lattice,
                                           double fill, const uint8_t *values, int64_t count,
                                           WORD *restrict words, struct vtkp_word_range *range)
{
    /* Rounding to the nearest takes one instruction, and goes down after this shift. */
    const double scale = 1 / lattice->step, shift = lattice->offset / lattice->step + 0.5;
    SIGNED low = (SIGNED)~TOP_BIT, high = (SIGNED)TOP_BIT;
    int64_t i = 0;
    const int64_t origin = lattice->origin;
#if HAS_AVX2 && WORD_BITS == 16
    i = vtkp_quantise_short_avx2(type, values, count, scale, shift, fill, origin, words, range);
#elif HAS_AVX2 && WORD_BITS == 32
    i = vtkp_quantise_avx2(type, values, count, scale, shift, fill, words, range);
#endif
    for (; i < count; i++) {
        words[i] = NAMED(quantise_one)(type, values + i * vtkp_type_size(type), scale, shift, fill,
                                       origin);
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
