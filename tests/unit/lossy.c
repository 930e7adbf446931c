/* Error bounds, checked in exact arithmetic on every class of bit pattern. */
#include "harness.h"

#include <float.h>
#include <math.h>

#include "array/type.h"

enum { VALUES = 3 * 1111 };

static double value_at(int type, const void *values, int64_t index)
{
    const uint8_t *bytes = values;
    return type == VTKP_FLOAT32 ? (double)VTKP_LOAD_AS(float, bytes + 4 * index)
                                : VTKP_LOAD_AS(double, bytes + 8 * index);
}

/* The difference is taken with its rounding error, by Knuth's two-sum. */
static bool is_within(double a, double b, double bound)
{
    double high = fmax(a, b), low = -fmin(a, b), sum = high + low, part = sum - high;
    double lost = (high - (sum - part)) + (low - part);
    return sum < bound || (sum == bound && !(lost > 0));
}

static vtkp_dataset *image_with(int type, const void *values, int64_t count, const char *options)
{
    int components = count % 3 ? 1 : 3;
    vtkp_dataset *image = image_of(vtkp_packed(type, values, count / components, components));
    vtkp_set_array_options(image, VTKP_POINT_DATA, "values", options);
    return image;
}

static const uint8_t *stored_values(const vtkp_dataset *image)
{
    ASSERT_OK(vtkp_set_options(context, "codec=none"));
    const struct bytes file = written(image);
    const uint8_t *array = appended_array(file, "values");
    return reordered(array + 8, vtkp_load64(array), count_in(file, "type=\"Float32\"") ? 4 : 8);
}

/* Zeros, subnormals, extremes, NaNs and ties, and values that lie around `scale` and the fill. */
static void *awkward_values(int type, double scale, double fill, uint64_t *seed)
{
    int size = vtkp_type_size(type), digits = size == 4 ? 23 : 52;
    uint64_t mantissa = ((uint64_t)1 << digits) - 1, exponent = size == 4 ? 0xFF : 0x7FF;
    uint8_t *bytes = test_memory((size_t)size * VALUES);
    for (int64_t i = 0; i < VALUES; i++) {
        const uint64_t exponents[] = { 0, 1, exponent - 1, exponent, next_random(seed) & exponent };
        const uint64_t mantissas[] = { 0, 1, mantissa, next_random(seed),
                                       next_random(seed) << random_below(seed, 52) };
        uint64_t bits = (next_random(seed) & (exponent + 1)) << digits |
                        exponents[random_below(seed, 5)] << digits |
                        (mantissas[random_below(seed, 5)] & mantissa);
        double near = (i % 2 ? fill : 0) + scale * ((double)random_below(seed, 513) - 256) / 32;
        float narrow = (float)near;
        if (i % 8 >= 4)
            bits = size == 4 ? VTKP_LOAD_AS(uint32_t, &narrow) : VTKP_LOAD_AS(uint64_t, &near);
        vtkp_store_le(bytes + i * size, bits, size);
    }
    return reordered(bytes, (size_t)size * VALUES, (size_t)size);
}

struct promise {
    int from, to;
    double bound; /* absolute, unless there are bits */
    int bits;
    double fill;
};

static void check_promise(struct promise promise, const uint8_t *given, const uint8_t *stored)
{
    double fill = promise.from == VTKP_FLOAT32 ? (double)(float)promise.fill : promise.fill;
    double stored_fill = promise.to == VTKP_FLOAT32 ? (double)(float)fill : fill;
    size_t size = (size_t)vtkp_type_size(promise.from);
    for (size_t i = 0; i < VALUES; i++) {
        double x = value_at(promise.from, given, (int64_t)i);
        double y = value_at(promise.to, stored, (int64_t)i);
        double bound = promise.bits < 0 ? promise.bound : ldexp(fabs(x), -1 - promise.bits);
        bool is_kept = isfinite(y) && y != stored_fill && is_within(x, y, bound);
        if ((!isfinite(x) || x == fill) && promise.from == promise.to)
            is_kept = memcmp(given + i * size, stored + i * size, size) == 0;
        else if (!isfinite(x) || x == fill)
            is_kept = isnan(x) ? isnan(y) : y == (double)(float)x;
        if (!is_kept)
            fail_msg("%a became %a under %a, %d bits and fill %a", x, y, bound, promise.bits, fill);
    }
}

/* Also checks that all instruction sets agree, and that the caller's values stay. */
static void try_promise(struct promise promise, const void *values)
{
    size_t size = (size_t)vtkp_type_size(promise.from) * VALUES;
    const void *before = memcpy(test_memory(size), values, size);
    vtkp_dataset *image =
        image_with(promise.from, values, VALUES, promise.from == promise.to ? "" : "store=f32");
    vtkp_set_array_real(image, VTKP_POINT_DATA, NULL, VTKP_OPT_FILL_VALUE, promise.fill);
    if (promise.bits < 0)
        vtkp_set_array_real(image, VTKP_POINT_DATA, NULL, VTKP_OPT_ABS_ERROR, promise.bound);
    else
        vtkp_set_array_int(image, VTKP_POINT_DATA, NULL, VTKP_OPT_KEEP_BITS, promise.bits);
    for (int predicts = 0; predicts <= 1; predicts++) {
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_PREDICT, predicts));
        check_promise(promise, values, stored_values(image));
    }
    struct bytes best = written(image);
    ASSERT_OK(vtkp_set_options(context, "cpu=portable"));
    assert_same(written(image), best);
    ASSERT_OK(vtkp_set_options(context, "cpu=auto"));
    assert_memory_equal(values, before, size);
}

static double some_fill(double scale, uint64_t *seed)
{
    const double fills[] = { (double)NAN, 0, -999, 1e30, 4 * scale, -0.1 };
    double fill = fills[random_below(seed, VTKP_COUNT_OF(fills))];
    return fabs(fill) > (double)FLT_MAX ? 1 : fill;
}

TEST(an_absolute_bound_holds_for_every_bit_pattern)
{
    static const double extremes[] = { 5e-324,   1e-320, DBL_MIN, 1e-46, 0x1p-149,
                                       0x1p-126, 1e38,   1e39,    1e300, DBL_MAX };
    uint64_t seed = 1;
    for (size_t round = 0; round < 300; round++) {
        int type = round % 2 ? VTKP_FLOAT32 : VTKP_FLOAT64, most = round % 2 ? 150 : 1020;
        double bound = ldexp(round % 3 ? 1 + (double)random_below(&seed, 1000) / 1000 : 1,
                             (int)random_below(&seed, (size_t)most * 2) - most);
        bound = round / 2 < VTKP_COUNT_OF(extremes) ? extremes[round / 2] : bound;
        double fill = some_fill(bound, &seed);
        try_promise((struct promise){ type, type, bound, -1, fill },
                    awkward_values(type, bound, isnan(fill) ? 0 : fill, &seed));
    }
}

TEST(kept_bits_hold_for_every_bit_pattern)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2 * 52; round++) {
        int type = round % 2 ? VTKP_FLOAT32 : VTKP_FLOAT64;
        double fill = some_fill(1, &seed);
        try_promise((struct promise){ type, type, 0, round / 2, fill },
                    awkward_values(type, 0.01, isnan(fill) ? 0 : fill, &seed));
    }
}

TEST(a_bound_covers_the_step_to_float32)
{
    uint64_t seed = 3;
    for (int round = 0; round < 150; round++) {
        double bound = ldexp(1 + (double)random_below(&seed, 8) / 8, round * 3 / 2 - 135);
        const struct promise promise = { VTKP_FLOAT64, VTKP_FLOAT32, bound,
                                         round % 4 || round < 30 ? -1 : round % 22,
                                         round % 3 ? (double)NAN : 3 * bound };
        double *values = awkward_values(VTKP_FLOAT64, bound, 3 * bound, &seed);
        /* Up to where two neighbours in Float32 are a bound apart. */
        for (int i = 0; i < VALUES; i++)
            if (isfinite(values[i]) && (fabs(values[i]) > 0x1p23 * bound ||
                                        (promise.bits >= 0 && fabs(values[i]) < 1e-37)))
                values[i] = bound * (1 + (double)random_below(&seed, 1 << 30) / 129);
        try_promise(promise, values);
    }
}

TEST(what_float32_cannot_hold_within_the_bound_is_an_error)
{
    const double too_fine[] = { 1, 1000.0001 }, too_large[] = { 1, 1e300 };
    for (int i = 0; i < 2; i++)
        ASSERT_FAILS(vtkp_write(context,
                                image_with(VTKP_FLOAT64, i ? too_fine : too_large, 2,
                                           "store=f32 abs-error=1e-6"),
                                "out.vti"),
                     VTKP_ERROR_DATA, "'values': a value has no Float32 within the error bound");
    assert_int_equal(count_files(), 0);
}

TEST(ties_go_to_even)
{
    const float halves[] = { 0.5F, 1.5F, 2.5F, -2.5F }, eighths[] = { 1.125F, 1.375F, -1.875F, 9 };
    const float by_step[] = { 0, 2, 2, -2 }, by_bits[] = { 1, 1.5F, -2, 8 };
    assert_memory_equal(stored_values(image_with(VTKP_FLOAT32, halves, 4, "abs-error=0.5")),
                        by_step, sizeof by_step);
    assert_memory_equal(stored_values(image_with(VTKP_FLOAT32, eighths, 4, "keep-bits=2")), by_bits,
                        sizeof by_bits);
    /* Within a run, only predict=off keeps to that. */
    const float run[] = { 3, 2.5F }, nearest[] = { 3, 2 }, predicted[] = { 3, 3 };
    assert_memory_equal(
        stored_values(image_with(VTKP_FLOAT32, run, 2, "abs-error=0.7 predict=off")), nearest,
        sizeof nearest);
    assert_memory_equal(stored_values(image_with(VTKP_FLOAT32, run, 2, "abs-error=0.7")), predicted,
                        sizeof predicted);
}

/* The step is 2 and the bound 1.5, so a value has a choice if it is over 0.5 from both multiples.
 */
static double odd_multiple(double x)
{
    double odd = 4 * floor(x / 4) + 2;
    return fabs(x - odd) < 1.5 ? odd : (double)NAN;
}

static bool is_led_to_odd(const double *values, int64_t at, int64_t lag, int64_t end)
{
    double odd = odd_multiple(values[at]);
    for (; at >= 0 && at < end && odd_multiple(values[at]) == odd; at += lag)
        if (fabs(values[at] - odd) <= 0.5)
            return true;
    return false;
}

static void check_choices(const double *values, int64_t count, int components, int type,
                          const uint8_t *stored)
{
    enum { BATCH = 512, LONG_TUPLE = 64 };
    for (int64_t i = 0; i < count; i++) {
        int64_t end = components < LONG_TUPLE ? VTKP_MIN(count, (i / BATCH + 1) * BATCH) : 0;
        bool is_odd = is_led_to_odd(values, i, -components, count) ||
                      is_led_to_odd(values, i, components, end);
        double expected = is_odd ? odd_multiple(values[i]) : 4 * rint(values[i] / 4);
        if (value_at(type, stored, i) != expected)
            fail_msg("value %d of %d components is not %g", (int)i, components, expected);
    }
}

TEST(neighbours_follow_one_that_needs_an_odd_multiple)
{
    static const int widths[] = { 1, 2, 3, 9, 31, 33, 63, 64, 70 };
    uint64_t seed = 5;
    for (size_t round = 0; round < 12 * VTKP_COUNT_OF(widths); round++) {
        const int components = widths[round / 12], type = round % 3 ? VTKP_FLOAT64 : VTKP_FLOAT32;
        const int64_t tuples = 1 + (int64_t)random_below(&seed, 3000) / components;
        const int64_t count = tuples * components, calm = 1 + (int64_t)random_below(&seed, 40);
        double *values = test_memory((size_t)count * sizeof *values);
        float *floats = test_memory((size_t)count * sizeof *floats);
        for (int64_t i = 0; i < count; i++) {
            values[i] = i < components ? 1 : values[i - components];
            if (random_below(&seed, (size_t)calm) == 0)
                values[i] += ((double)random_below(&seed, 17) - 8) / 8;
            floats[i] = (float)values[i];
        }
        vtkp_dataset *image = image_of(
            vtkp_packed(type, round % 3 ? (void *)values : (void *)floats, tuples, components));
        vtkp_set_array_options(image, VTKP_POINT_DATA, "values",
                               round % 3 == 1 ? "abs-error=1.5 store=f32" : "abs-error=1.5");
        ASSERT_OK(vtkp_set_options(context, round % 2 ? "cpu=portable" : "cpu=auto"));
        check_choices(values, count, components, round % 3 == 2 ? VTKP_FLOAT64 : VTKP_FLOAT32,
                      stored_values(image));
    }
}

static double max_error_of(const double *values, int64_t count, const char *options)
{
    const uint8_t *stored = stored_values(image_with(VTKP_FLOAT64, values, count, options));
    double bound = vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, 0);
    for (int64_t i = 0; i < count; i++)
        assert_true(!isfinite(values[i]) ||
                    is_within(values[i], value_at(VTKP_FLOAT64, stored, i), bound));
    return bound;
}

TEST(the_range_is_that_of_finite_values_other_than_the_fill)
{
    enum { LONG = 400001 };
    const double mixed[] = { (double)NAN, 1.3, -999, (double)INFINITY, 9.3, -(double)INFINITY, 4 };
    assert_true(max_error_of(mixed, 7, "rel-error=0.125 fill-value=-999") == 0.125 * (9.3 - 1.3));
    assert_true(max_error_of(mixed, 1, "rel-error=0.5") == 0);
    assert_true(max_error_of((const double[]){ 0.1, 0.1 }, 2, "rel-error=0.5") == 0);
    assert_true(max_error_of((const double[]){ DBL_MAX, -DBL_MAX }, 2, "rel-error=0.25") ==
                DBL_MAX / 2);
    double *values = test_memory(LONG * sizeof *values);
    values[200000] = -3;
    values[LONG - 1] = 5;
    assert_true(max_error_of(values, LONG, "rel-error=0.5") == 4);
}

TEST(a_bound_on_the_context_leaves_the_mesh_and_integers_alone)
{
    const double values[] = { 0.123, 4.567, 8.912 };
    const vtkp_array floats = vtkp_packed(VTKP_FLOAT64, values, 3, 1);
    vtkp_dataset *grid;
    vtkp_rectilinear_create(context, &floats, NULL, NULL, &grid);
    vtkp_add_point_array(owned(grid), "rounded", &floats);
    vtkp_add_point_array(grid, "opted out", &floats);
    vtkp_set_array_options(grid, VTKP_POINT_DATA, "opted out", "abs-error=0");
    vtkp_add_point_array(grid, "integers", VIEW(vtkp_packed(VTKP_INT64, values, 3, 1)));
    vtkp_add_field_array(grid, "field", &floats);
    ASSERT_OK(vtkp_set_options(context, "codec=none abs-error=0.5"));
    struct bytes file = written(grid);
    static const char *const exact[] = { "x", "opted out", "integers", "field" };
    for (size_t i = 0; i < VTKP_COUNT_OF(exact); i++)
        assert_memory_equal(reordered(appended_array(file, exact[i]) + 8, 24, 8), values,
                            sizeof values);
    assert_memory_equal(reordered(appended_array(file, "rounded") + 8, 24, 8),
                        ((const double[]){ 0, 5, 9 }), 24);
    assert_int_equal(count_in(file, "ErrorMode"), 1);
    assert_int_equal(count_in(file, "ErrorMode=\"abs-error\" ErrorBound=\"0.5\""), 1);
}

TEST(a_static_array_follows_a_change_of_its_bound)
{
    const void *values = awkward_values(VTKP_FLOAT32, 1, 0, &(uint64_t){ 4 });
    vtkp_dataset *kept = image_with(VTKP_FLOAT32, values, VALUES, "static=on");
    vtkp_dataset *fresh = image_with(VTKP_FLOAT32, values, VALUES, "");
    static const char *const changes[] = { "abs-error=1.5",
                                           "predict=off",
                                           "fill-value=2",
                                           "abs-error=0 rel-error=1e-39",
                                           "fill-value=3.4028235e38",
                                           "rel-error=0 keep-bits=3" };
    for (size_t i = 0; i < VTKP_COUNT_OF(changes); i++) {
        ASSERT_OK(vtkp_set_options(context, changes[i]));
        assert_same(written(kept), written(fresh));
    }
}

TEST(senseless_bounds_are_refused)
{
    const double bounds[] = { -1e-9, (double)NAN, (double)INFINITY, -(double)INFINITY };
    for (int key = VTKP_OPT_ABS_ERROR; key <= VTKP_OPT_REL_ERROR; key++)
        for (size_t i = 0; i < VTKP_COUNT_OF(bounds); i++) {
            ASSERT_REFUSED(vtkp_set_real(context, key, bounds[i]), "-error'");
            vtkp_dataset *image = image_with(VTKP_FLOAT64, bounds, 1, "");
            vtkp_set_array_real(image, VTKP_POINT_DATA, "values", key, bounds[i]);
            ASSERT_REFUSED(vtkp_write(context, image, "out.vti"), "-error'");
        }
    ASSERT_REFUSED(vtkp_set_options(context, "keep-bits=-1"), "keep-bits");
    ASSERT_REFUSED(vtkp_set_options(context, "abs-error=1 keep-bits=3"), "exclude each other");
    static const char *const modes[] = { "abs-error=1", "rel-error=0.1", "keep-bits=3" };
    for (size_t i = 0; i < VTKP_COUNT_OF(modes); i++)
        ASSERT_REFUSED(vtkp_write(context, image_with(VTKP_INT64, bounds, 4, modes[i]), "out.vti"),
                       "float");
}

RUN_TESTS(LISTED(an_absolute_bound_holds_for_every_bit_pattern),
          LISTED(kept_bits_hold_for_every_bit_pattern), LISTED(a_bound_covers_the_step_to_float32),
          LISTED(what_float32_cannot_hold_within_the_bound_is_an_error), LISTED(ties_go_to_even),
          LISTED(neighbours_follow_one_that_needs_an_odd_multiple),
          LISTED(the_range_is_that_of_finite_values_other_than_the_fill),
          LISTED(a_bound_on_the_context_leaves_the_mesh_and_integers_alone),
          LISTED(a_static_array_follows_a_change_of_its_bound),
          LISTED(senseless_bounds_are_refused))
