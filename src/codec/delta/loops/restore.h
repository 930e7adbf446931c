/* The way from the fine lattice to the words of a field, and from those to floats. */

#if WORD_BITS == 16
TARGET static void NAMED(coarsen)(const void *in, int64_t count, int shift, int64_t origin,
                                  void *out)
{
    const WIDE *fine = in, start = ((WIDE)origin << shift) - ((WIDE)1 << shift >> 1);
    WORD *restrict words = out;
    for (int64_t i = 0; i < count; i++)
        words[i] = (WORD)((SIGNED_WIDE)(fine[i] - start) >> shift);
}
#endif

TARGET static void NAMED(round_in_place)(void *in_out, int64_t count, int shift)
{
    WORD *words = in_out;
    for (int64_t i = 0; i < count; i++)
        words[i] = NAMED(round_off)(words[i], shift);
}

/* Each operation rounds once, as IEEE 754 fixes it. */
TARGET static void NAMED(restore)(int type, const struct vtkp_lattice *lattice, const void *in,
                                  int64_t count, uint8_t *restrict values)
{
    const SIGNED *words = in;
    const WIDE origin = (WIDE)lattice->origin;
    const double step = lattice->step, offset = lattice->offset;
    for (int64_t i = 0; type == VTKP_FLOAT32 && i < count; i++) {
        float x = (float)(SIGNED_WIDE)((WIDE)words[i] + origin) * (float)step + (float)offset;
        memcpy(values + 4 * i, &x, sizeof x);
    }
    for (int64_t i = 0; type == VTKP_FLOAT64 && i < count; i++) {
        double x = (double)(SIGNED_WIDE)((WIDE)words[i] + origin) * step + offset;
        memcpy(values + 8 * i, &x, sizeof x);
    }
}
