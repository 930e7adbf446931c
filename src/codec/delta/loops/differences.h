/* Differences between neighbours, and the sums that undo them. */

VTKP_INLINE WORD NAMED(difference)(const WORD *at, int64_t lag, int order)
{
    return (WORD)(order == 1 ? *at - at[-lag] : *at - 2 * at[-lag] + at[-2 * lag]);
}

TARGET static void NAMED(subtract)(const void *in, int64_t count, int64_t lag, int order, void *out)
{
    const WORD *words = in;
    WORD *restrict differences = out;
    for (int64_t i = 0; order == 1 && i < count; i++)
        differences[i] = NAMED(difference)(words + i, lag, 1);
    for (int64_t i = 0; order == 2 && i < count; i++)
        differences[i] = NAMED(difference)(words + i, lag, 2);
}

TARGET static void NAMED(add)(void *in_out, int64_t count, int64_t lag, int order)
{
    for (WORD *line = in_out, *end = line + count; line < end; line += lag) {
        WORD *restrict words = line;
        const WORD *before = line - lag, *second = line - order * lag;
        for (int64_t i = 0; order == 1 && i < lag; i++)
            words[i] = (WORD)(words[i] + before[i]);
        for (int64_t i = 0; order == 2 && i < lag; i++)
            words[i] = (WORD)(words[i] + 2 * before[i] - second[i]);
    }
}

TARGET static void NAMED(subtract_in_rows)(const void *in, int64_t rows, int64_t length, int order,
                                           int64_t base, void *out)
{
    const WORD *words = in;
    WORD *restrict residuals = out;
    const int64_t count = rows * length;
    /* One loop runs over all rows, and their starts are corrected afterwards. */
    for (int64_t i = 0; order == 0 && i < count; i++)
        residuals[i] = NAMED(zigzag)(words[i] - (WIDE)base);
    for (int64_t i = 1; order == 1 && i < count; i++)
        residuals[i] = NAMED(zigzag)(NAMED(difference)(words + i, 1, 1));
    for (int64_t i = 2; order == 2 && i < count; i++)
        residuals[i] = NAMED(zigzag)(NAMED(difference)(words + i, 1, 2));
    for (int64_t i = 0; order > 0 && i < count; i += length) {
        residuals[i] = NAMED(zigzag)(words[i] - (WIDE)base);
        if (length > 1)
            residuals[i + 1] = NAMED(zigzag)(NAMED(difference)(words + i + 1, 1, 1));
    }
}

TARGET VTKP_INLINE void NAMED(sum_up)(WORD *words, int64_t count)
{
    int64_t i = 0;
#if HAS_AVX2 && WORD_BITS < 64
    i = vtkp_sum_up_avx2(words, count, sizeof(WORD));
#endif
    for (WORD sum = i > 0 ? words[i - 1] : 0; i < count; i++)
        words[i] = sum += words[i];
}

TARGET static void NAMED(add_in_rows)(void *in_out, int64_t rows, int64_t length, int order,
                                      int64_t base)
{
    WORD *words = in_out;
    const WORD base_of_all = order == 0 ? (WORD)base : 0;
    for (int64_t i = 0; i < rows * length; i++)
        words[i] = NAMED(unzigzag)(words[i]) + base_of_all;
    for (int64_t row = 0; order > 0 && row < rows; row++) {
        words[row * length] += (WORD)base;
        /* The first word must not enter the first of two sums. */
        if (order == 2 && length > 1)
            words[row * length + 1] -= words[row * length];
    }
    for (int pass = 0; pass < order; pass++)
        for (int64_t row = 0; row < rows; row++)
            NAMED(sum_up)(words + row * length, length);
}
