/* The choices here come from a sample. If that misleads, it costs size, but never the bound. */
#include "codec/delta/lattice.h"

#include <float.h>
#include <math.h>

#include "codec/delta/components.h"

enum {
    SAMPLES = 128,
    /* Values of a kind that is no more common than this in the sample may become exceptions. */
    FEW = SAMPLES / 64,
    /* A narrow word holds a value of up to 2 to this power times the bound. */
    NARROW_REACH = 32 - VTKP_FINE_BITS,
    /* Within this many bits of the type's precision, either way, a bound is tight. */
    TIGHT_BITS = 3,
    /* The bound keeps this many bits clear of the ends of the type's range, so that the lattice and
     * its inverse are normal numbers. */
    RANGE_MARGIN = 32,
    /* Quantising rounds four times and restoring three. Three more cover the estimate's own. */
    ROUNDINGS = 10,
};

/* It counts the values by how far they are from 0, in units of the bound. */
struct census {
    int wide, tight, beyond;
    double largest;   /* It leaves out the tight ones and those beyond. */
    double low, high; /* A value that has no place on a lattice makes the second infinite. */
};

static double in_type(int type, double value)
{
    return type == VTKP_FLOAT32 ? (double)(float)value : value;
}

static double round_down(int type, double value)
{
    return in_type(type, value) <= value ? in_type(type, value)
                                         : (double)nextafterf((float)value, 0);
}

static struct census take_census(const struct vtkp_chunk *chunk, const uint8_t *component,
                                 int digits, const struct vtkp_quantiser *quantiser)
{
    const double wide = ldexp(quantiser->max_error, NARROW_REACH);
    const double tight = ldexp(quantiser->max_error, digits - TIGHT_BITS);
    const double beyond = ldexp(quantiser->max_error, digits + TIGHT_BITS);
    const int64_t count = vtkp_box_tuples(chunk->lengths);
    struct census census = { .low = (double)INFINITY, .high = -(double)INFINITY };
    double last_beyond = 0;
    for (int64_t i = 0; i < SAMPLES; i++) {
        uint8_t buffer[sizeof(double)];
        const uint8_t *value = vtkp_extract_values(VTKP_CPU_PORTABLE, chunk, component,
                                                   vtkp_sample_place(i, SAMPLES, count), 1, buffer);
        const double x = vtkp_load_real(chunk->type, value);
        if (x == quantiser->fill || !isfinite(x)) {
            census.high = (double)INFINITY;
            continue;
        }
        census.low = VTKP_MIN(census.low, x);
        census.high = VTKP_MAX(census.high, x);
        if (fabs(x) >= beyond) {
            census.beyond += x != last_beyond; /* One that repeats is a mask. */
            last_beyond = x;
            continue;
        }
        census.wide += fabs(x) >= wide;
        census.tight += fabs(x) >= tight;
        census.largest = fabs(x) < tight ? VTKP_MAX(census.largest, fabs(x)) : census.largest;
    }
    return census;
}

static int digits_of(int type)
{
    return type == VTKP_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

/* Returns half of the coarse step. That leaves a margin for the type's own rounding. */
static double choose_reach(double max_error, double roundoff)
{
    /* A margin for twice the sample's largest value spares the check, and is taken where it is
     * cheap. Otherwise it is only so wide that few values fail. */
    const double ample = VTKP_MAX(2 * ROUNDINGS * roundoff, max_error / 512);
    return max_error - VTKP_MAX(VTKP_MIN(ample, max_error / 32), 2 * roundoff);
}

/* The lattice is the values' own, and any value that it would change becomes an exception. */
static bool adopt_spacing(const struct vtkp_chunk *chunk, const struct census *census,
                          struct vtkp_quantiser *quantiser)
{
    quantiser->fine =
        (struct vtkp_lattice){ 0, in_type(chunk->type, ldexp(chunk->spacing, -VTKP_FINE_BITS)), 0 };
    quantiser->max_error = chunk->type == VTKP_FLOAT32 ? (double)FLT_TRUE_MIN : DBL_TRUE_MIN;
    quantiser->is_tight = true;
    return census->tight + census->beyond <= SAMPLES / 2;
}

bool vtkp_choose_quantiser(const struct vtkp_chunk *chunk, const uint8_t *component,
                           struct vtkp_quantiser *quantiser)
{
    const int type = chunk->type, digits = digits_of(type);
    const int range = (type == VTKP_FLOAT32 ? FLT_MAX_EXP : DBL_MAX_EXP) - RANGE_MARGIN;
    const double max_error = chunk->max_error > 0 ? chunk->max_error : chunk->spacing / 2;
    if (vtkp_is_integer_type(type) || max_error < ldexp(1, -range))
        return false;
    quantiser->max_error = round_down(type, VTKP_MIN(max_error, ldexp(1, range)));
    quantiser->fill = in_type(type, chunk->fill);
    const struct census census = take_census(chunk, component, digits, quantiser);
    quantiser->word_size = type == VTKP_FLOAT64 && census.wide > FEW ? 8 : 4;
    quantiser->sampled_low = census.low;
    quantiser->sampled_high = census.high;
    if (chunk->max_error == 0)
        return max_error <= ldexp(1, range) && adopt_spacing(chunk, &census, quantiser);
    quantiser->is_tight = census.tight > FEW;
    /* A power of two needs no margin. */
    const double reach = quantiser->is_tight
                             ? ldexp(1, ilogb(nextafter(quantiser->max_error, 0)))
                             : choose_reach(quantiser->max_error, ldexp(census.largest, -digits));
    const double step = round_down(type, ldexp(reach, 1 - VTKP_FINE_BITS));
    /* Without the offset, all values near 0 would fall on that fill value, and be exceptions. */
    quantiser->fine =
        (struct vtkp_lattice){ 0, step,
                               quantiser->fill == 0 && !quantiser->is_tight ? step / 2 : 0 };
    return census.beyond <= SAMPLES / 2;
}

bool vtkp_join_quantisers(struct vtkp_quantiser *joined, const struct vtkp_quantiser *more)
{
    const double low = VTKP_MIN(joined->sampled_low, more->sampled_low);
    const double high = VTKP_MAX(joined->sampled_high, more->sampled_high);
    if (more->is_tight || more->word_size != 4)
        return false;
    if (more->fine.step < joined->fine.step)
        *joined = *more;
    joined->sampled_low = low;
    joined->sampled_high = high;
    return true;
}

bool vtkp_shorten_quantiser(struct vtkp_quantiser *quantiser)
{
    /* This leaves room for values that the sample has missed, and the weighted sums of
     * interpolation seldom wrap around. */
    const double widest = INT16_MAX / 2.0, furthest = ldexp(1, 29), coarse = 1 << VTKP_FINE_BITS;
    const double low = quantiser->sampled_low / quantiser->fine.step;
    const double high = quantiser->sampled_high / quantiser->fine.step;
    if (!(high - low <= widest && fabs(low) < furthest))
        return false;
    /* Where values are often 0, the words need no prediction if they are too. */
    quantiser->fine.origin =
        low > 0 || high < 0 ? (int64_t)((low + high) / 2 / coarse) * (int64_t)coarse : 0;
    quantiser->word_size = 2;
    return true;
}

/* A word ends up within half a coarse step of its value's place, as that was computed. Each
 * rounding on the way there and back adds at most half a unit in the last place of the furthest
 * word. */
bool vtkp_is_safe(const struct vtkp_quantiser *quantiser, int type, struct vtkp_word_range range)
{
    const double step = quantiser->fine.step, coarse = 1 << VTKP_FINE_BITS;
    const double origin = (double)quantiser->fine.origin;
    const double furthest =
        VTKP_MAX(-(double)range.low - origin, (double)range.high + origin) + coarse;
    const double error = (coarse / 2 + ROUNDINGS * ldexp(furthest, -digits_of(type))) * step;
    const bool may_meet_fill = fabs(quantiser->fill) <= 2 * furthest * step;
    const double largest = type == VTKP_FLOAT32 ? (double)FLT_MAX : DBL_MAX;
    /* Further out, a value could overflow or a word wrap around. */
    return furthest * step < largest / 2 &&
           furthest < ldexp(1, 8 * VTKP_MAX(quantiser->word_size, 4) - 2) &&
           error <= quantiser->max_error && !may_meet_fill;
}
