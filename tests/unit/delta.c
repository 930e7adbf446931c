/* The chunks of the predictive codec. */
#include "harness.h"

#include <fenv.h>
#include <math.h>

#include "chunks.h"

enum { SIDE = 40, POINTS = SIDE * SIDE * SIDE };

static void check_seeds(uint64_t count, int64_t most_tuples)
{
    for (uint64_t seed = 0; seed < count; seed++) {
        struct vtkp_chunk chunk;
        const struct chunk_bytes values = make_chunk(seed, most_tuples, &chunk);
        const char *fault = check_chunk(&chunk, values.data);
        if (fault)
            fail_msg("seed %d: %s", (int)seed, fault);
        free(values.data);
    }
}

TEST(small_chunks_of_any_shape_and_bits_keep_their_promises)
{
    check_seeds(2500, 1500);
}

TEST(so_do_chunks_of_several_segments)
{
    check_seeds(24, 400000);
}

static struct vtkp_chunk cube(int type, double max_error, double fill)
{
    return (struct vtkp_chunk){ type, 1, { SIDE, SIDE, SIDE }, { SIDE, SIDE, SIDE }, max_error,
                                fill, 0 };
}

static float *smooth_field(void)
{
    float *values = test_memory(POINTS * sizeof *values);
    for (int i = 0; i < POINTS; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        values[i] = (float)(sin(0.2 * x + 0.1 * z) * cos(0.15 * y - 0.1 * z));
    }
    return values;
}

static size_t checked_size(struct vtkp_chunk chunk, const void *values)
{
    const uint8_t *bytes = reordered(values, vtkp_box_bytes(&chunk, chunk.lengths),
                                     (size_t)vtkp_type_size(chunk.type));
    const struct chunk_bytes encoded = encode_chunk(VTKP_CPU_PORTABLE, &chunk, bytes);
    free(encoded.data);
    assert_null(check_chunk(&chunk, bytes));
    return encoded.size;
}

/* Values halfway between two points of the lattice have the largest error, and most go unchecked.
 */
TEST(every_float_near_the_limits_of_the_lattice_keeps_the_bound)
{
    float *values = test_memory(POINTS * sizeof *values);
    for (int exponent = 0; exponent < 28; exponent++) {
        values[0] = ldexpf(exponent % 2 ? -1.3F : 1.9F, exponent);
        for (int i = 1; i < POINTS; i++)
            values[i] = nextafterf(values[i - 1] * (1 + ldexpf(1, -exponent - 8) / 4), 0);
        assert_in_range(checked_size(cube(VTKP_FLOAT32, 0.7, (double)NAN), values), 1, POINTS * 2);
    }
}

TEST(masks_and_outliers_cost_little)
{
    const float masks[] = { -999, 0, NAN, INFINITY, 1e20F };
    const size_t clean = checked_size(cube(VTKP_FLOAT32, 1e-4, (double)NAN), smooth_field());
    assert_in_range(clean, 1, POINTS / 2);
    for (size_t k = 0; k < VTKP_COUNT_OF(masks); k++) {
        const struct vtkp_chunk chunk =
            cube(VTKP_FLOAT32, 1e-4, k < 2 ? (double)masks[k] : (double)NAN);
        float *values = smooth_field();
        for (int i = 100; i < POINTS; i += POINTS / 10 + 7)
            values[i] = masks[k];
        assert_in_range(checked_size(chunk, values), 1, clean + (size_t)10 * 80);
        for (int i = 0; i < POINTS; i++)
            if (abs(i % SIDE - 15) + abs(i / SIDE % SIDE - 20) < 14)
                values[i] = masks[k];
        assert_in_range(checked_size(chunk, values), 1, clean + clean / 4);
    }
}

TEST(a_large_mean_or_a_fine_bound_costs_only_its_bits)
{
    const float *smooth = smooth_field();
    double *values = test_memory(POINTS * sizeof *values);
    uint64_t seed = 1;
    for (int i = 0; i < POINTS; i++)
        values[i] = 1e9 + (double)smooth[i];
    const size_t clean = checked_size(cube(VTKP_FLOAT32, 1e-3, (double)NAN), smooth);
    assert_in_range(checked_size(cube(VTKP_FLOAT64, 1e-3, (double)NAN), values), 1,
                    clean + clean / 4);
    for (int i = 0; i < POINTS; i++)
        values[i] = ldexp((double)(next_random(&seed) >> 11), -53);
    /* Noise within this bound has 39 bits. */
    assert_in_range(checked_size(cube(VTKP_FLOAT64, ldexp(1, -40), (double)NAN), values),
                    POINTS * 39 / 8, POINTS * 41 / 8);
}

TEST(exact_and_quantised_components_mix_in_any_order)
{
    enum { COMPONENTS = 20, TUPLES = POINTS / COMPONENTS };
    const struct vtkp_chunk chunk = { VTKP_FLOAT32,     COMPONENTS, { 1, 1, TUPLES },
                                      { 1, 1, TUPLES }, 1e-3,       .fill = (double)NAN };
    for (int period = 2; period < 6; period++) {
        float *values = smooth_field();
        /* The bound is far below the precision of these. */
        for (int i = 0; i < POINTS; i++)
            values[i] *= i % COMPONENTS % period == 1 ? 1e12F : 1;
        assert_in_range(checked_size(chunk, values), 1, POINTS * 3);
    }
}

/* The words of 2 bytes are chosen from a sample, which misses a single value. */
TEST(a_value_near_or_past_the_ends_of_short_words_keeps_the_bound)
{
    enum { TUPLES = 777 };
    const double bound = 1e-3, step = bound / 8 * (1 - 1.0 / 512);
    float *values = smooth_field();
    for (int64_t components = 1; components <= 10; components++) {
        const struct vtkp_chunk chunk = { VTKP_FLOAT32,     components, { 1, 1, TUPLES },
                                          { 1, 1, TUPLES }, bound,      .fill = (double)NAN };
        const int64_t place = TUPLES * components - 1 - components % 2 * 100;
        const float usual = values[place];
        for (int word = INT16_MAX - 24; word < INT16_MAX + 8; word++) {
            values[place] = (float)(word * step * (word % 2 ? 1 : -1));
            assert_in_range(checked_size(chunk, values), 1, TUPLES * components * 2);
        }
        values[place] = usual;
    }
}

/* Differences of order 2 would leave 13 bits of each value, and cubic interpolation leaves 3. */
TEST(exact_values_are_interpolated_where_that_is_smaller)
{
    const struct vtkp_chunk chunk = {
        VTKP_INT32, 1, { 1, 1, POINTS }, { 1, 1, POINTS }, .fill = (double)NAN
    };
    int32_t *values = test_memory(POINTS * sizeof *values);
    for (int i = 0; i < POINTS; i++)
        values[i] = (int32_t)(1e8 * sin(i / 150.0));
    assert_in_range(checked_size(chunk, values), 1, POINTS);
}

TEST(planes_that_are_nearly_noise_still_shrink)
{
    uint8_t *values = test_memory(POINTS);
    uint64_t seed = 1;
    for (int i = 0; i < POINTS; i++)
        values[i] = (uint8_t)random_below(&seed, 200);
    assert_in_range(checked_size(cube(VTKP_UINT8, 0, (double)NAN), values), 1, POINTS * 98 / 100);
}

TEST(the_hosts_rounding_mode_changes_no_byte)
{
    const struct vtkp_chunk chunk = cube(VTKP_FLOAT32, 1e-3, (double)NAN);
    const uint8_t *values = reordered(smooth_field(), POINTS * sizeof(float), sizeof(float));
    struct chunk_bytes encoded[2], decoded[2];
    for (int i = 0; i < 2; i++) {
        fesetround(i ? FE_TONEAREST : FE_UPWARD);
        encoded[i] = encode_chunk(VTKP_CPU_PORTABLE, &chunk, values);
        assert_int_equal(
            decode_chunk(VTKP_CPU_PORTABLE, encoded[i], POINTS * sizeof(float), &decoded[i]),
            VTKP_OK);
        assert_int_equal(fegetround(), i ? FE_TONEAREST : FE_UPWARD);
    }
    assert_int_equal(encoded[0].size, encoded[1].size);
    assert_memory_equal(encoded[0].data, encoded[1].data, encoded[0].size);
    assert_memory_equal(decoded[0].data, decoded[1].data, decoded[0].size);
    for (int i = 0; i < 2; i++) {
        free(encoded[i].data);
        free(decoded[i].data);
    }
}

static int status_of(struct chunk_bytes encoded, size_t size)
{
    struct chunk_bytes decoded;
    int status = decode_chunk(VTKP_CPU_PORTABLE, encoded, size, &decoded);
    free(decoded.data);
    return status;
}

TEST(any_damage_is_an_error)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct vtkp_chunk chunk;
        const struct chunk_bytes values = make_chunk(seed, 100, &chunk);
        const struct chunk_bytes encoded = encode_chunk(VTKP_CPU_PORTABLE, &chunk, values.data);
        const size_t size = vtkp_box_bytes(&chunk, chunk.padded);
        assert_int_equal(status_of(encoded, size + 1), VTKP_ERROR_DATA);
        for (size_t at = 0; at < encoded.size; at++) {
            const uint8_t bit = (uint8_t)(1 << (at + seed) % 8);
            assert_int_equal(status_of((struct chunk_bytes){ encoded.data, at }, size),
                             VTKP_ERROR_DATA);
            encoded.data[at] ^= bit;
            assert_int_not_equal(status_of(encoded, size), VTKP_OK);
            encoded.data[at] ^= bit;
        }
        /* A chunk that is cut short is refused even with a matching checksum. */
        for (struct chunk_bytes cut = encoded; --cut.size >= 4;) {
            renew_checksum(cut);
            assert_int_equal(status_of(cut, size), VTKP_ERROR_DATA);
        }
        free(values.data);
        free(encoded.data);
    }
}

TEST(a_later_version_is_told_from_damage)
{
    struct vtkp_chunk chunk;
    const struct chunk_bytes values = make_chunk(1, 100, &chunk);
    const struct chunk_bytes encoded = encode_chunk(VTKP_CPU_PORTABLE, &chunk, values.data);
    encoded.data[3] = 2;
    renew_checksum(encoded);
    assert_int_equal(status_of(encoded, vtkp_box_bytes(&chunk, chunk.padded)),
                     VTKP_ERROR_UNSUPPORTED);
    free(values.data);
    free(encoded.data);
}

RUN_TESTS(LISTED(small_chunks_of_any_shape_and_bits_keep_their_promises),
          LISTED(so_do_chunks_of_several_segments),
          LISTED(every_float_near_the_limits_of_the_lattice_keeps_the_bound),
          LISTED(masks_and_outliers_cost_little),
          LISTED(a_large_mean_or_a_fine_bound_costs_only_its_bits),
          LISTED(exact_and_quantised_components_mix_in_any_order),
          LISTED(a_value_near_or_past_the_ends_of_short_words_keeps_the_bound),
          LISTED(exact_values_are_interpolated_where_that_is_smaller),
          LISTED(planes_that_are_nearly_noise_still_shrink),
          LISTED(the_hosts_rounding_mode_changes_no_byte), LISTED(any_damage_is_an_error),
          LISTED(a_later_version_is_told_from_damage))
