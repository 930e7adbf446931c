/* Prediction between known words. The weights count in sixteenths, and apply to differences, which
 * do not overflow where the words themselves would. */

VTKP_INLINE WORD NAMED(interpolate)(enum vtkp_stencil stencil, const WORD *before, int64_t lag)
{
    const WIDE near = *before;
    WIDE sum = 0;
    if (stencil == VTKP_TWO_BEFORE)
        sum = 8 * (near - before[-lag]);
    else if (stencil == VTKP_ONE_EACH)
        sum = 8 * (before[lag] - near);
    else if (stencil == VTKP_TWO_BEFORE_ONE_AFTER)
        sum = 6 * (before[lag] - near) - 2 * (before[-lag] - near);
    else if (stencil == VTKP_ONE_BEFORE_TWO_AFTER)
        sum = 12 * (before[lag] - near) - 2 * (before[2 * lag] - near);
    else if (stencil == VTKP_TWO_EACH)
        sum = 9 * (before[lag] - near) - (before[-lag] - near) - (before[2 * lag] - near);
    return (WORD)(near + (WORD)((SIGNED)(sum + 8) >> 4));
}

TARGET static void NAMED(take_even)(const void *in, int64_t count, void *out)
{
    const WORD *words = in;
    WORD *restrict even = out;
    for (int64_t i = 0; i < count; i++)
        even[i] = words[2 * i];
}

VTKP_INLINE void NAMED(refine_with)(enum vtkp_stencil stencil, bool encodes, bool is_along_row,
                                    const struct vtkp_refinement *run, const WORD *restrict before,
                                    WORD *restrict words, WORD *restrict residuals)
{
    const int64_t count = run->count, lag = is_along_row ? 1 : run->lag;
    const int shift = run->shift;
    for (int64_t i = 0; i < count; i++) {
        int64_t at = is_along_row ? 2 * i + 1 : i;
        WORD prediction = NAMED(interpolate)(stencil, before + i, lag);
        WORD steps = encodes ? NAMED(round_off)((WIDE)words[at] - prediction, shift)
                             : NAMED(unzigzag)(residuals[i]);
        if (encodes)
            residuals[i] = NAMED(zigzag)(steps);
        if (is_along_row)
            words[at - 1] = before[i];
        words[at] = (WORD)(prediction + NAMED(scale_up)(steps, shift));
    }
}

VTKP_INLINE void NAMED(refine)(bool encodes, const struct vtkp_refinement *run)
{
#define REFINE(stencil, is_along_row)                                                              \
    NAMED(refine_with)(stencil, encodes, is_along_row, run, run->before, run->words, run->residuals)
    const enum vtkp_stencil stencil = run->stencil;
    if (run->is_along_row && stencil == VTKP_TWO_EACH)
        REFINE(VTKP_TWO_EACH, true);
    else if (run->is_along_row && stencil == VTKP_ONE_EACH)
        REFINE(VTKP_ONE_EACH, true);
    else if (run->is_along_row) /* These are single words at its ends. */
        REFINE(stencil, true);
    else if (stencil == VTKP_TWO_EACH)
        REFINE(VTKP_TWO_EACH, false);
    else if (stencil == VTKP_ONE_BEFORE_TWO_AFTER)
        REFINE(VTKP_ONE_BEFORE_TWO_AFTER, false);
    else if (stencil == VTKP_TWO_BEFORE_ONE_AFTER)
        REFINE(VTKP_TWO_BEFORE_ONE_AFTER, false);
    else if (stencil == VTKP_ONE_EACH)
        REFINE(VTKP_ONE_EACH, false);
    else if (stencil == VTKP_TWO_BEFORE)
        REFINE(VTKP_TWO_BEFORE, false);
    else
        REFINE(VTKP_ONE_BEFORE, false);
#undef REFINE
}

TARGET static void NAMED(encode_run)(const struct vtkp_refinement *run)
{
    NAMED(refine)(true, run);
}

TARGET static void NAMED(decode_run)(const struct vtkp_refinement *run)
{
    NAMED(refine)(false, run);
}
