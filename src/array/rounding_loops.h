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

/* The step is the largest power of two whose half keeps the bound. */
VTKP_INLINE struct vtkp_steps NAMED(plan_steps)(const struct vtkp_rounding *rounding)
{
    /* Capped so that no sum overflows. A step too small for the type makes `limit` so small that
     * all values pass, or are multiples already. */
    int exponent = VTKP_MIN(ilogb(rounding->max_error), LARGEST_EXPONENT - DIGITS - 3) + 1;
    const REAL step = (REAL)ldexp(1.0, exponent);
    REAL reach = rounding->predicts ? (REAL)VTKP_MIN(rounding->max_error, (double)step) : 0;
    reach = VTKP_MAX(nextafter(reach, (REAL)0), step / 2); /* It may have been rounded up. */
    return (struct vtkp_steps){ (double)step, ldexp(1.0, exponent + DIGITS - 1), (double)reach,
                                (double)VTKP_MIN(step - reach, reach) };
}

/* A value lies between an even and an odd multiple of the step. Where both keep the bound, `usual`
 * gets the even one, which has a bit less, and `other` the odd one; elsewhere both get the same.
 * Unless it `is_careful`, it returns false if a value might have to stay as it is. */
VTKP_INLINE bool NAMED(round_to_step)(const struct vtkp_rounder *rounder, bool is_careful,
                                      const uint8_t *restrict from, int64_t count,
                                      uint8_t *restrict usual, uint8_t *restrict other)
{
    const struct vtkp_steps *steps = &rounder->steps;
    const REAL step = (REAL)steps->step, limit = (REAL)steps->limit;
    const REAL even_until = (REAL)steps->even_until, odd_beyond = (REAL)steps->odd_beyond;
    const REAL fill = (REAL)rounder->rounding->fill;
    /* Adding this leaves no bit below two steps. */
    const REAL magic = 3 * limit;
    WORD changed_bits = 0;
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = i * (int64_t)sizeof(REAL);
        REAL x = VTKP_LOAD_AS(REAL, from + at);
        REAL sum = x + magic, even = sum - magic, distance = fabs(x - even);
        REAL onward = copysign(step, x - even);
        REAL first = even + (distance > even_until ? onward : 0);
        REAL second = even + (distance > odd_beyond ? onward : 0);
        if (is_careful) {
            bool stays = !(fabs(x) < limit) | (x == fill) | (first == fill);
            first = stays ? x : first;
            second = (stays | (second == fill)) ? first : second;
        }
        changed_bits |= VTKP_LOAD_AS(WORD, &sum) ^ VTKP_LOAD_AS(WORD, &magic);
        memcpy(usual + at, &first, sizeof first);
        memcpy(other + at, &second, sizeof second);
    }
    /* Within the limit, each sum has the sign and exponent of `magic`. */
    return is_careful || changed_bits >> (DIGITS - 1) == 0;
}

/* Subnormals have fewer bits than they seem to, so they stay, as does what would overflow. */
VTKP_INLINE void NAMED(round_to_bits)(const struct vtkp_rounding *rounding, const uint8_t *from,
                                      int64_t count, uint8_t *restrict to)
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
        rounded = changes ? rounded : x;
        memcpy(to + i * (int64_t)sizeof x, &rounded, sizeof rounded);
    }
}

#undef REAL
#undef WORD
#undef NAMED
#undef DIGITS
#undef LARGEST_EXPONENT
