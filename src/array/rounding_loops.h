/* The loops of rounding.c, which includes this once for each REAL type. WORD is the unsigned
 * integer of its size, and NAMED() gives each function a suffix. They have no branches, so that
 * compilers vectorise them for each instruction set, and only operations that IEEE 754 fixes. */

/* NaN never counts. Infinities and the fill value do, unless it `skips` them. */
VTKP_INLINE struct vtkp_range NAMED(extremes)(const uint8_t *values, int64_t count, bool skips,
                                              REAL fill)
{
    struct vtkp_range range = VTKP_EMPTY_RANGE;
    enum { LANES = 128 / sizeof(REAL) };
    REAL low[LANES], high[LANES];
    for (size_t j = 0; j < LANES; j++) {
        low[j] = (REAL)INFINITY;
        high[j] = -(REAL)INFINITY;
    }
    for (int64_t first = 0; first < count; first += LANES) {
        REAL padded[LANES];
        const uint8_t *group = values + first * (int64_t)sizeof(REAL);
        vtkp_prefetch_ahead(group);
        vtkp_prefetch_ahead(group + VTKP_CACHE_LINE);
        if (count - first < LANES) {
            memset(padded, 0xFF, sizeof padded); /* NaN */
            group = memcpy(padded, group, (size_t)(count - first) * sizeof(REAL));
        }
#pragma GCC unroll 1
        for (size_t j = 0; j < LANES; j++) {
            REAL x = VTKP_LOAD_AS(REAL, group + j * sizeof x);
            x = (skips & ((fabs(x) == (REAL)INFINITY) | (x == fill))) ? (REAL)NAN : x;
            low[j] = x < low[j] ? x : low[j];
            high[j] = x > high[j] ? x : high[j];
        }
    }
    for (size_t j = 0; j < LANES; j++) {
        range.low = VTKP_MIN((double)low[j], range.low);
        range.high = VTKP_MAX((double)high[j], range.high);
    }
    return range;
}

/* Skipping triples the work, and matters only if such a value is one of the extremes. */
VTKP_INLINE void NAMED(widen_range)(const uint8_t *values, int64_t count, REAL fill,
                                    struct vtkp_range *range)
{
    struct vtkp_range own = NAMED(extremes)(values, count, false, fill);
    if (isinf(own.low) || isinf(own.high) || own.low == (double)fill || own.high == (double)fill)
        own = NAMED(extremes)(values, count, true, fill);
    range->low = VTKP_MIN(own.low, range->low);
    range->high = VTKP_MAX(own.high, range->high);
}

/* Goes to a multiple of the largest power of two that keeps the bound. Where both neighbouring
 * multiples keep it, `chosen` gets the even one, which has a bit less, and `other` the odd one. */
VTKP_INLINE void NAMED(round_to_step)(const struct vtkp_rounding *rounding, const uint8_t *from,
                                      int64_t count, REAL *restrict chosen, REAL *restrict other)
{
    /* Capped so that no sum below overflows. A step too small for the type makes `magic` so small
     * that all values pass, or are multiples already. */
    int exponent = VTKP_MIN(ilogb(rounding->max_error), LARGEST_EXPONENT - DIGITS - 3) + 1;
    const REAL step = (REAL)ldexp(1.0, exponent), fill = (REAL)rounding->fill;
    /* Adding this leaves no bit below the step, and ties go to even. */
    const REAL magic = (REAL)ldexp(1.0, exponent + DIGITS - 1);
    REAL reach = rounding->predicts ? (REAL)VTKP_MIN(rounding->max_error, (double)step) : 0;
    reach = (double)reach > rounding->max_error ? nextafter(reach, (REAL)0) : reach;
    for (int64_t i = 0; i < count; i++) {
        REAL x = VTKP_LOAD_AS(REAL, from + i * (int64_t)sizeof x);
        REAL once = copysign(magic, x), twice = once + once;
        REAL nearest = (x + once) - once, even = (x + twice) - twice;
        REAL second = nearest + copysign(step, x - nearest);
        /* Strictly below, as the difference may have been rounded. */
        bool has_choice = fabs(second - x) < reach;
        REAL first = has_choice ? even : nearest, odd = (nearest - even) + second;
        bool stays = !(fabs(x) < magic) | (x == fill) | (first == fill);
        chosen[i] = stays ? x : first;
        other[i] = (has_choice & !stays & (odd != fill)) ? odd : chosen[i];
    }
}

/* Subnormals have fewer bits than they seem to, so they stay, as does what would overflow. */
VTKP_INLINE void NAMED(round_to_bits)(const struct vtkp_rounding *rounding, const uint8_t *from,
                                      int64_t count, REAL *restrict chosen)
{
    const int dropped = VTKP_MAX(DIGITS - 1 - (int)rounding->bound, 0);
    const WORD lowest_kept = (WORD)1 << dropped, odd_adds = dropped > 0;
    const REAL fill = (REAL)rounding->fill, least_normal = (REAL)ldexp(1.0, 2 - LARGEST_EXPONENT);
    for (int64_t i = 0; i < count; i++) {
        REAL x = VTKP_LOAD_AS(REAL, from + i * (int64_t)sizeof x);
        WORD bits = VTKP_LOAD_AS(WORD, &x);
        bits = (bits + (lowest_kept - 1) / 2 + (bits >> dropped & odd_adds)) & (0 - lowest_kept);
        REAL rounded = VTKP_LOAD_AS(REAL, &bits);
        bool is_normal = fabs(x) >= least_normal, stays_finite = fabs(rounded) < (REAL)INFINITY;
        bool changes = is_normal & stays_finite & (x != fill) & (rounded != fill);
        chosen[i] = changes ? rounded : x;
    }
}

/* Takes the other value where it repeats the tuple before, which lengthens a match. */
VTKP_INLINE void NAMED(predict)(const struct vtkp_rounding_batch *batch, const REAL *chosen,
                                const REAL *other)
{
    const int64_t size = sizeof(WORD), count = batch->count, lag = batch->components;
    uint8_t *to = batch->to;
    int64_t i = VTKP_MIN(VTKP_MAX(lag - batch->earlier, 0), count);
    memcpy(to, chosen, (size_t)(i * size));
    for (int64_t first = i; first < VTKP_MIN(i + lag, count); first++) {
        WORD last = VTKP_LOAD_AS(WORD, to + (first - lag) * size);
#pragma GCC unroll 4
        for (int64_t at = first; at < count; at += lag) {
            WORD usual = VTKP_LOAD_AS(WORD, chosen + at), odd = VTKP_LOAD_AS(WORD, other + at);
            /* Compilers make a branch of ?: here, and it is seldom predicted. */
            last = usual ^ ((usual ^ odd) & (0 - (WORD)(last == odd)));
            memcpy(to + at * size, &last, sizeof last);
        }
    }
}

#undef REAL
#undef WORD
#undef NAMED
#undef DIGITS
#undef LARGEST_EXPONENT
