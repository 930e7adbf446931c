#include "array/rounding.h"

#include <float.h>
#include <tgmath.h>

#include "base/cpu.h"
#include "base/number.h"

#if FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "rounding needs arithmetic in each value's own precision; on x86, add -msse2 -mfpmath=sse"
#endif

#define REAL float
#define WORD uint32_t
#define NAMED(name) name##_32
#define DIGITS FLT_MANT_DIG
#define LARGEST_EXPONENT FLT_MAX_EXP
#include "array/rounding_loops.h"

#define REAL double
#define WORD uint64_t
#define NAMED(name) name##_64
#define DIGITS DBL_MANT_DIG
#define LARGEST_EXPONENT DBL_MAX_EXP
#include "array/rounding_loops.h"

static const struct vtkp_options *giver_of(int key, const struct vtkp_options *own,
                                           const struct vtkp_options *context)
{
    return own->is_given[key] || !context ? own : context;
}

struct vtkp_rounding vtkp_rounding_from(const struct vtkp_options *own,
                                        const struct vtkp_options *context, int cpu)
{
    const struct vtkp_options *bounds = context;
    for (int key = VTKP_OPT_ABS_ERROR; key <= VTKP_OPT_KEEP_BITS; key++)
        bounds = giver_of(key, own, bounds);
    int mode = vtkp_error_mode(bounds);
    if (!mode)
        return (struct vtkp_rounding){ .mode = 0 };
    double bound = mode == VTKP_OPT_KEEP_BITS ? (int)vtkp_option(bounds, mode)
                                              : vtkp_real_option(bounds, mode);
    return (struct vtkp_rounding){
        mode,
        cpu,
        vtkp_option(giver_of(VTKP_OPT_PREDICT, own, context), VTKP_OPT_PREDICT) != 0,
        bound,
        mode == VTKP_OPT_ABS_ERROR ? bound : 0,
        vtkp_real_option(giver_of(VTKP_OPT_FILL_VALUE, own, context), VTKP_OPT_FILL_VALUE),
    };
}

struct vtkp_range vtkp_range_union(struct vtkp_range a, struct vtkp_range b)
{
    return (struct vtkp_range){ vtkp_is_before(b.low, a.low) ? b.low : a.low,
                                vtkp_is_before(a.high, b.high) ? b.high : a.high };
}

void vtkp_scale_bound(struct vtkp_rounding *rounding, struct vtkp_range range)
{
    double width = range.high > range.low ? range.high - range.low : 0;
    rounding->max_error =
        isfinite(width) ? rounding->bound * width
                        : fmin(rounding->bound * (range.high / 2 - range.low / 2) * 2, DBL_MAX);
}

/* Finds the Float32 nearest to `x` that keeps the bound and is not the fill value. */
static bool narrow_with_care(const struct vtkp_rounding *rounding, double x, float *narrow)
{
    const float nearest = (float)x, fill = (float)rounding->fill;
    *narrow = nearest;
    if (!isfinite(x) || x == rounding->fill)
        return !isfinite(x) || isfinite(nearest);
    double allowed = rounding->mode == VTKP_OPT_KEEP_BITS
                         ? ldexp(fabs(x), -1 - (int)rounding->bound)
                         : rounding->max_error;
    const float onward = (double)nearest < x ? INFINITY : -INFINITY;
    const float candidates[] = { nearest, nextafter(nearest, onward), nextafter(nearest, -onward) };
    for (size_t i = 0; i < VTKP_COUNT_OF(candidates); i++) {
        *narrow = candidates[i];
        if (*narrow != fill && fabs((double)*narrow - x) <= allowed)
            return true;
    }
    return false;
}

/* A rounded value that is no Float32 is rare, unless the bound is about as fine as that type. */
VTKP_INLINE bool narrow(const struct vtkp_rounding *rounding, const uint8_t *from, int64_t count,
                        const double *wide_usual, const double *wide_other, uint8_t *restrict usual,
                        uint8_t *restrict other)
{
    const float fill = (float)rounding->fill;
    int64_t doubts = 0;
    for (int64_t i = 0; i < count; i++) {
        float first = (float)wide_usual[i], second = (float)wide_other[i];
        doubts += ((double)first != wide_usual[i]) | (first == fill);
        second = (((double)second == wide_other[i]) & (second != fill)) ? second : first;
        memcpy(usual + 4 * i, &first, sizeof first);
        memcpy(other + 4 * i, &second, sizeof second);
    }
    for (int64_t i = 0; doubts > 0 && i < count; i++) {
        float first = (float)wide_usual[i];
        if ((double)first == wide_usual[i] && first != fill)
            continue;
        if (!narrow_with_care(rounding, VTKP_LOAD_AS(double, from + 8 * i), &first))
            return false;
        memcpy(usual + 4 * i, &first, sizeof first);
        memcpy(other + 4 * i, &first, sizeof first);
    }
    return true;
}

struct vtkp_rounder vtkp_start_rounding(const struct vtkp_rounding *rounding, int from_type,
                                        int to_type, int components)
{
    struct vtkp_rounder rounder = { rounding, from_type, to_type, components, .done = 0 };
    if (rounding->max_error > 0) {
        bool is_wide = from_type == VTKP_FLOAT64;
        rounder.steps = is_wide ? plan_steps_64(rounding) : plan_steps_32(rounding);
        /* The quick loop finds only values beyond the limit, and that by their normal exponent. */
        rounder.is_careful = fabs(rounding->fill) < 2 * rounder.steps.limit ||
                             rounder.steps.step < (is_wide ? DBL_MIN : (double)FLT_MIN);
    }
    return rounder;
}

/* Once a batch has needed care, the later ones are likely to. */
VTKP_INLINE void round_to_step(struct vtkp_rounder *rounder, const uint8_t *from, int64_t count,
                               uint8_t *usual, uint8_t *other)
{
    bool is_wide = rounder->from_type == VTKP_FLOAT64;
    if (!rounder->is_careful)
        rounder->is_careful = is_wide
                                  ? !round_to_step_64(rounder, false, from, count, usual, other)
                                  : !round_to_step_32(rounder, false, from, count, usual, other);
    if (rounder->is_careful && is_wide)
        round_to_step_64(rounder, true, from, count, usual, other);
    else if (rounder->is_careful)
        round_to_step_32(rounder, true, from, count, usual, other);
}

VTKP_INLINE void round_to_bits(const struct vtkp_rounder *rounder, const uint8_t *from,
                               int64_t count, uint8_t *to)
{
    /* A relative bound on a constant array keeps every bit. */
    struct vtkp_rounding by_bits = *rounder->rounding;
    by_bits.bound = by_bits.mode == VTKP_OPT_KEEP_BITS ? by_bits.bound : VTKP_ALL_BITS;
    if (rounder->from_type == VTKP_FLOAT64)
        round_to_bits_64(&by_bits, from, count, to);
    else
        round_to_bits_32(&by_bits, from, count, to);
}

VTKP_INLINE bool round_batch(struct vtkp_rounder *rounder, const uint8_t *from, int64_t count,
                             uint8_t *to)
{
    _Alignas(VTKP_CACHE_LINE) double wide[2][VTKP_ROUNDING_BATCH];
    _Alignas(VTKP_CACHE_LINE) uint8_t memory[VTKP_ALTERNATIVES_SIZE];
    uint8_t *alternatives = memory + VTKP_CHOICE_GROUP * sizeof(double);
    const struct vtkp_rounding *rounding = rounder->rounding;
    const bool has_step = rounding->max_error > 0, narrows = rounder->from_type != rounder->to_type;
    uint8_t *usual = narrows ? (uint8_t *)wide[0] : to;
    if (has_step)
        round_to_step(rounder, from, count, usual, narrows ? (uint8_t *)wide[1] : alternatives);
    else
        round_to_bits(rounder, from, count, usual);
    if (narrows && !narrow(rounding, from, count, wide[0], wide[has_step], to, alternatives))
        return false;
    if (has_step && rounding->predicts)
        vtkp_predict(rounding->cpu,
                     &(struct vtkp_choices){ to, alternatives, vtkp_type_size(rounder->to_type),
                                             count, rounder->done, rounder->components });
    rounder->done += count;
    return true;
}

/* Errors are not negative, so their bits have their order, and those vectorise. */
VTKP_INLINE bool narrow_within(const struct vtkp_rounding *rounding, const uint8_t *from,
                               int64_t count, uint8_t *to, int64_t *worst_bits)
{
    const double bound = rounding->max_error, wide_fill = rounding->fill;
    const float fill = (float)wide_fill;
    float narrow[VTKP_ROUNDING_BATCH];
    int64_t doubts = 0, worst = *worst_bits;
    for (int64_t i = 0; i < count; i++) {
        double x = VTKP_LOAD_AS(double, from + 8 * i);
        narrow[i] = (float)x;
        double error = fabs((double)narrow[i] - x);
        bool is_plain = (error <= bound) & (narrow[i] != fill);
        int64_t bits = VTKP_LOAD_AS(int64_t, &error) & -(int64_t)is_plain;
        worst = VTKP_MAX(worst, bits);
        doubts += !is_plain;
    }
    for (int64_t i = 0; doubts > 0 && i < count; i++) {
        double x = VTKP_LOAD_AS(double, from + 8 * i);
        if (fabs((double)narrow[i] - x) <= bound && narrow[i] != fill)
            continue;
        if (!narrow_with_care(rounding, x, &narrow[i]))
            return false;
        double error = isfinite(x) && x != wide_fill ? fabs((double)narrow[i] - x) : 0;
        worst = VTKP_MAX(worst, VTKP_LOAD_AS(int64_t, &error));
    }
    memcpy(to, narrow, (size_t)count * sizeof *narrow);
    *worst_bits = worst;
    return true;
}

VTKP_INLINE void widen_range(double fill, int type, const uint8_t *values, int64_t count,
                             struct vtkp_range *range)
{
    if (type == VTKP_FLOAT32)
        widen_range_32(values, count, (float)fill, range);
    else
        widen_range_64(values, count, fill, range);
}

#if VTKP_HAVE_X86
VTKP_TARGET_AVX2 static bool round_batch_avx2(struct vtkp_rounder *rounder, const uint8_t *from,
                                              int64_t count, uint8_t *to)
{
    return round_batch(rounder, from, count, to);
}

VTKP_TARGET_AVX2 static bool narrow_within_avx2(const struct vtkp_rounding *rounding,
                                                const uint8_t *from, int64_t count, uint8_t *to,
                                                int64_t *worst_bits)
{
    return narrow_within(rounding, from, count, to, worst_bits);
}

VTKP_TARGET_AVX2 static void widen_range_avx2(double fill, int type, const uint8_t *values,
                                              int64_t count, struct vtkp_range *range)
{
    widen_range(fill, type, values, count, range);
}
#endif

bool vtkp_round(struct vtkp_rounder *rounder, const uint8_t *from, int64_t count, uint8_t *to)
{
#if VTKP_HAVE_X86
    if (rounder->rounding->cpu != VTKP_CPU_PORTABLE)
        return round_batch_avx2(rounder, from, count, to);
#endif
    return round_batch(rounder, from, count, to);
}

static bool narrow_batch(const struct vtkp_rounding *rounding, const uint8_t *from, int64_t count,
                         uint8_t *to, int64_t *worst_bits)
{
#if VTKP_HAVE_X86
    if (rounding->cpu != VTKP_CPU_PORTABLE)
        return narrow_within_avx2(rounding, from, count, to, worst_bits);
#endif
    return narrow_within(rounding, from, count, to, worst_bits);
}

bool vtkp_narrow_within(const struct vtkp_rounding *rounding, const uint8_t *from, int64_t count,
                        uint8_t *to, double *error_left)
{
    int64_t worst_bits = 0;
    for (int64_t done = 0; done < count; done += VTKP_ROUNDING_BATCH)
        if (!narrow_batch(rounding, from + 8 * done,
                          VTKP_MIN(count - done, (int64_t)VTKP_ROUNDING_BATCH), to + 4 * done,
                          &worst_bits))
            return false;
    /* Both differences may have been rounded, so each goes a step to the safe side. */
    double worst = nextafter(VTKP_LOAD_AS(double, &worst_bits), (double)INFINITY);
    *error_left = worst_bits == 0 ? rounding->max_error
                                  : nextafter(fmax(rounding->max_error - worst, 0.0), 0.0);
    return true;
}

void vtkp_widen_range(const struct vtkp_rounding *rounding, int type, const uint8_t *values,
                      int64_t count, struct vtkp_range *range)
{
#if VTKP_HAVE_X86
    if (rounding->cpu != VTKP_CPU_PORTABLE) {
        widen_range_avx2(rounding->fill, type, values, count, range);
        return;
    }
#endif
    widen_range(rounding->fill, type, values, count, range);
}
