/* What a predictor would cost on one span. A residual is priced at its number of bits. */

TARGET VTKP_INLINE int32_t NAMED(price_span)(const WORD *differences)
{
#if HAS_AVX2 && WORD_BITS < 64
    return vtkp_price_span_avx2(differences, sizeof(WORD));
#else
    int32_t cost = 0;
    for (int i = 0; i < VTKP_SPAN; i++) {
        const uint64_t residual = NAMED(zigzag)(differences[i]);
        cost += 64 - __builtin_clzll(residual | 1) - (residual == 0);
    }
    return cost;
#endif
}

/* Turns the words at 0, 1 and 2 steps back into their differences of order 0, 1 and 2. */
VTKP_INLINE void NAMED(raise_orders)(WORD *restrict own, WORD *restrict first,
                                     WORD *restrict second, int count)
{
#pragma GCC unroll 1
    for (int i = 0; i < count; i++) {
        second[i] = (WORD)(own[i] - 2 * first[i] + second[i]);
        first[i] = (WORD)(own[i] - first[i]);
    }
}

TARGET static void NAMED(price_differences)(const void *span, const int64_t lags[VTKP_CHUNK_AXES],
                                            const int highest[VTKP_CHUNK_AXES], int shift,
                                            int64_t costs[VTKP_ORDERS][VTKP_ORDERS][VTKP_ORDERS])
{
    enum { ROW = VTKP_ORDERS * VTKP_SPAN, PLANE = VTKP_ORDERS * ROW };
    _Alignas(VTKP_CACHE_LINE) WORD cube[VTKP_ORDERS][PLANE];
    const int planes = highest[0] > 0 ? VTKP_ORDERS : 1, rows = highest[1] > 0 ? VTKP_ORDERS : 1;
    for (int z = 0; z < planes; z++) {
        for (int64_t y = 0; y < rows; y++) {
            const WORD *words = (const WORD *)span - VTKP_MIN(z, highest[0]) * lags[0] -
                                VTKP_MIN(y, highest[1]) * lags[1];
            WORD *row = &cube[z][y * ROW];
            for (int x = 0; x < VTKP_ORDERS; x++)
#pragma GCC unroll 1
                for (int i = 0; i < VTKP_SPAN; i++)
                    row[x * VTKP_SPAN + i] =
                        NAMED(round_off)(words[i - VTKP_MIN(x, highest[2])], shift);
            NAMED(raise_orders)(row, row + VTKP_SPAN, row + VTKP_SPAN + VTKP_SPAN, VTKP_SPAN);
        }
        if (rows > 1)
            NAMED(raise_orders)(cube[z], cube[z] + ROW, cube[z] + ROW + ROW, ROW);
    }
    if (planes > 1)
        NAMED(raise_orders)(cube[0], cube[1], cube[2], rows * ROW);
    for (int z = 0; z <= highest[0]; z++)
        for (int y = 0; y <= highest[1]; y++)
            for (int x = 0; x <= highest[2]; x++)
                costs[z][y][x] += NAMED(price_span)(&cube[z][y * ROW + x * VTKP_SPAN]);
}

VTKP_INLINE WORD NAMED(as_decoded)(WORD word, int shift)
{
    const WORD step = (WORD)((WIDE)1 << shift);
    return (WORD)((word + step / 2) & (0 - (WIDE)step));
}

/* The known words are rounded too, since the decoder will not have them exactly. */
TARGET static void NAMED(price_interpolation)(const void *span, int64_t near, int64_t far,
                                              int shift, int64_t costs[2])
{
    const WORD *words = span;
    WORD linear[VTKP_SPAN], cubic[VTKP_SPAN];
#pragma GCC unroll 1
    for (int i = 0; i < VTKP_SPAN; i++) {
        const WORD known[] = { NAMED(as_decoded)(words[i - far], shift),
                               NAMED(as_decoded)(words[i - near], shift),
                               NAMED(as_decoded)(words[i + near], shift),
                               NAMED(as_decoded)(words[i + far], shift) };
        linear[i] = NAMED(round_off)(
            (WIDE)words[i] - NAMED(interpolate)(VTKP_ONE_EACH, known + 1, 1), shift);
        cubic[i] = NAMED(round_off)(
            (WIDE)words[i] - NAMED(interpolate)(VTKP_TWO_EACH, known + 1, 1), shift);
    }
    costs[0] += NAMED(price_span)(linear);
    costs[1] += NAMED(price_span)(cubic);
}
