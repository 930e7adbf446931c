#include "harness.h"
#include "round_trip.h"

#include <zlib.h>

#include "base/cpu.h"

static size_t checked_length(int value_size, int components, const uint8_t *data, size_t size)
{
    size_t length;
    const char *fault = check_round_trip(
        (struct vtkp_value_shape){ value_size, components, .planes = 1 }, data, size, &length);
    if (fault)
        fail_msg("%s: %zu bytes of %d x %d", fault, size, components, value_size);
    return length;
}

static size_t zlib_length(const uint8_t *data, size_t size)
{
    uLongf length = compressBound(size);
    assert_int_equal(compress2(test_memory(length), &length, data, size, 6), Z_OK);
    return length;
}

TEST(every_short_length_survives_between_guard_pages)
{
    enum { LONGEST = 1500 };
    struct fenced memory = fenced_memory(LONGEST);
    for (size_t size = 0; size <= LONGEST; size++)
        for (int pattern = 0; pattern < PATTERNS; pattern++) {
            int value_size = 1 << (size / 4 + (size_t)pattern) % 4;
            uint8_t *data = size / 16 % 4 ? memory.end - size : memory.start;
            fill_pattern(pattern, value_size, size, data, size);
            checked_length(value_size, 1 + (int)(size % 3), data, size);
        }
    free_fenced(memory);
}

TEST(long_blocks_survive_whatever_their_shape_is_said_to_be)
{
    enum { LONGEST = 700000 };
    static const int widths[] = { 1, 1, 2, 3, 6, 9, 511, 5000, INT32_MAX };
    struct fenced memory = fenced_memory(LONGEST);
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        size_t size = random_below(&seed, (size_t)LONGEST >> random_below(&seed, 6));
        int value_size = 1 << random_below(&seed, 4);
        uint8_t *data = round % 5 ? memory.end - size : memory.start;
        fill_pattern(round % PATTERNS, value_size, seed, data, size);
        checked_length(round % 7 ? value_size : 1 << random_below(&seed, 4),
                       widths[random_below(&seed, VTKP_COUNT_OF(widths))], data, size);
    }
    free_fenced(memory);
}

TEST(sizes_around_the_limits_of_stored_blocks_and_segments_survive)
{
    static const size_t limits[] = { 32768, 65535, 131070, 196608, 327680, 458752, 589824 };
    static const int patterns[] = { NOISE, CONSTANT, MASKED };
    for (size_t p = 0; p < VTKP_COUNT_OF(patterns); p++) {
        const uint8_t *data = pattern_of(patterns[p], 4, 590000);
        for (size_t i = 0; i < VTKP_COUNT_OF(limits); i++)
            for (size_t size = limits[i] - 2; size <= limits[i] + 2; size++)
                checked_length(4, 1, data, size);
    }
}

/* The checksum's sums are largest on 0xFF, and the code is most lopsided on the skewed bytes. */
TEST(extreme_histograms_survive)
{
    enum { SIZE = 3 << 20 };
    uint8_t *data = pattern_of(SKEWED, 1, SIZE);
    for (int value_size = 1; value_size <= 8; value_size *= 2)
        assert_true(checked_length(value_size, 1, data, SIZE) < SIZE / 3);
    memset(data, 0xFF, SIZE);
    assert_true(checked_length(1, 1, data, SIZE) < SIZE / 500);
}

/* Small gains, in stripes of every width, make some samples promise what the whole does not keep.
 */
TEST(a_misleading_sample_costs_no_more_than_stored_blocks)
{
    enum { SIZE = 300000 };
    uint8_t *data = test_memory(SIZE);
    for (size_t period = 256; period <= 8192; period += period / 8) {
        fill_pattern(NOISE, 8, period, data, SIZE);
        for (size_t at = 0; at < SIZE; at++)
            data[at] &= at % period < period / 8 ? 0x0F : 0xFF;
        checked_length(1 << period % 4, 1, data, SIZE);
    }
}

/* Missing a kind of structure altogether doubles the size or worse. */
TEST(each_kind_of_structure_is_found)
{
    enum { SIZE = 1 << 18 };
    size_t percent_sum = 0, count = 0;
    for (int pattern = 0; pattern <= IDLE_LOW_BYTES; pattern++)
        for (int value_size = 1; value_size <= 8; value_size *= 2, count++) {
            const uint8_t *data = pattern_of(pattern, value_size, SIZE);
            size_t percent =
                100 * checked_length(value_size, 1, data, SIZE) / zlib_length(data, SIZE);
            assert_in_range(percent, 1, 199);
            percent_sum += percent;
        }
    assert_in_range(percent_sum / count, 1, 120);
}

/* In both, the top of a value says nothing about whether the rest recurs. */
TEST(wide_ids_and_short_decimals_come_close_to_zlib)
{
    enum { VALUES = 1 << 15, SIZE = 8 * VALUES };
    uint8_t *data = pattern_of(NEARBY_IDS, 8, SIZE);
    assert_true(checked_length(8, 1, data, SIZE) < zlib_length(data, SIZE) * 5 / 4);
    uint64_t seed = 10;
    for (size_t i = 0; i < VALUES; i++) {
        double value = (double)(100000 + random_below(&seed, 900000)) / 1e5;
        memcpy(data + 8 * i, &value, sizeof value);
    }
    assert_true(checked_length(8, 1, data, SIZE) < zlib_length(data, SIZE) * 5 / 4);
}

/* Each value recurs many times nearby, but whole rows only further back. */
TEST(a_field_with_several_symmetries_comes_close_to_zlib)
{
    enum { SIDE = 64, SIZE = 4 * SIDE * SIDE * 16 };
    float *field = test_memory(SIZE);
    for (int i = 0; i < SIZE / 4; i++) {
        int x = 2 * (i % SIDE) - (SIDE - 1), y = 2 * (i / SIDE % SIDE) - (SIDE - 1),
            z = i / (SIDE * SIDE);
        field[i] = 1 / (float)(x * x + y * y + 977 * z);
    }
    const uint8_t *data = (uint8_t *)field;
    assert_true(checked_length(4, 1, data, SIZE) < zlib_length(data, SIZE) * 13 / 10);
}

static size_t percent_at(int effort, struct vtkp_value_shape shape, const void *data, size_t size)
{
    size_t length;
    assert_null(check_effort(effort, shape, data, size, &length));
    return 100 * length / size;
}

TEST(the_least_effort_stores_noise_but_not_what_only_looks_like_it)
{
    enum { VALUES = 1 << 16, SIZE = 8 * VALUES };
    const struct vtkp_value_shape shape = { 8, 1, .planes = 1 };
    double *values = test_memory(SIZE);
    uint64_t seed = 4;
    for (size_t i = 0; i < VALUES; i++)
        values[i] = (double)(next_random(&seed) >> 11) * 0x1p-53 - 0.5;
    assert_in_range(percent_at(VTKP_EFFORT_USUAL, shape, values, SIZE), 90, 97);
    assert_int_equal(percent_at(VTKP_EFFORT_LEAST, shape, values, SIZE), 100);
    for (size_t i = 1000; i < VALUES; i++)
        values[i] = values[i - 1000];
    assert_in_range(percent_at(VTKP_EFFORT_LEAST, shape, values, SIZE), 1, 5);
    for (size_t i = 0; i < VALUES; i++)
        values[i] = ((double)random_below(&seed, 200000) - 1e5) / 1e3;
    assert_in_range(percent_at(VTKP_EFFORT_LEAST, shape, values, SIZE), 30, 75);
}

TEST(the_most_effort_comes_close_to_zlib_on_labels_and_quantised_fields)
{
    enum { SIDE = 96, VALUES = SIDE * SIDE * 8 };
    uint8_t *data = test_memory((size_t)4 * VALUES);
    for (int value_size = 1; value_size <= 4; value_size *= 2)
        for (int step = 8; step <= 512; step *= 8) {
            const size_t size = (size_t)value_size * VALUES;
            for (int i = 0; i < VALUES; i++) {
                int x = i % SIDE - 30, y = i / SIDE % SIDE - 55, z = i / (SIDE * SIDE);
                vtkp_store_le(data + (ptrdiff_t)i * value_size,
                              (uint64_t)((x * x + 2 * y * y + x * y + 37 * z) / step), value_size);
            }
            size_t length;
            assert_null(check_effort(VTKP_EFFORT_MOST,
                                     (struct vtkp_value_shape){ value_size, 1, 1, true }, data,
                                     size, &length));
            assert_in_range(100 * length / zlib_length(data, size), 1, 108);
        }
}

TEST(a_change_of_kind_within_a_block_is_noticed)
{
    enum { PART = 1 << 17, PARTS = 8 };
    uint8_t *data = test_memory((size_t)PARTS * PART);
    size_t apart = 0;
    for (size_t part = 0; part < PARTS; part++) {
        fill_pattern(part % 3 ? SMOOTH : RECURRING_ROWS, 8, part, data + part * PART, PART);
        apart += checked_length(8, 1, data + part * PART, PART);
    }
    assert_true(checked_length(8, 1, data, (size_t)PARTS * PART) < apart + apart / 50);
}

int main(void)
{
    static const char *const names[] = { [VTKP_CPU_AVX2] = "AVX2", "AVX-512", "NEON" };
    for (int cpu = VTKP_CPU_AVX2; cpu <= VTKP_CPU_NEON; cpu++)
        if (!vtkp_cpu_runs(cpu))
            print_message("not compared: this processor lacks %s\n", names[cpu]);
    const struct CMUnitTest tests[] = {
        LISTED(every_short_length_survives_between_guard_pages),
        LISTED(long_blocks_survive_whatever_their_shape_is_said_to_be),
        LISTED(sizes_around_the_limits_of_stored_blocks_and_segments_survive),
        LISTED(extreme_histograms_survive),
        LISTED(a_misleading_sample_costs_no_more_than_stored_blocks),
        LISTED(each_kind_of_structure_is_found),
        LISTED(wide_ids_and_short_decimals_come_close_to_zlib),
        LISTED(a_field_with_several_symmetries_comes_close_to_zlib),
        LISTED(the_least_effort_stores_noise_but_not_what_only_looks_like_it),
        LISTED(the_most_effort_comes_close_to_zlib_on_labels_and_quantised_fields),
        LISTED(a_change_of_kind_within_a_block_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
