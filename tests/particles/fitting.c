/* What a fit finds, what it keeps, and what it takes. */
#include <fenv.h>

#include "ledger.h"
#include "plasma.h"

struct part {
    double share;
    struct beam beam;
};

/* Each number must be within five of its standard errors, with an allowance for overlap. */
static void assert_gaussian(const vtkp_dataset *mixtures, int64_t point, int axes, double total,
                            const struct part *part)
{
    static const int entries[3][3][3] = { { { 0 } },
                                          { { 0, 2 }, { 2, 1 } },
                                          { { 0, 3, 5 }, { 3, 1, 4 }, { 5, 4, 2 } } };
    const double count = part->share * total, error = 6 / sqrt(count);
    double covariance[3][3] = { { 0 } };
    for (int i = 0; i < axes; i++)
        for (int j = 0; j < axes; j++)
            for (int k = 0; k < axes; k++)
                covariance[i][j] += part->beam.spread[i][k] * part->beam.spread[j][k];
    ASSERT_NEAR(value_in(mixtures, "weight", point, 0), count, count * error / 2);
    for (int i = 0; i < axes; i++) {
        ASSERT_NEAR(value_in(mixtures, "velocity", point, i), part->beam.mean[i],
                    error * sqrt(covariance[i][i]));
        for (int j = 0; j < axes; j++)
            ASSERT_NEAR(value_in(mixtures, "covariance", point, entries[axes - 1][i][j]),
                        covariance[i][j], error * sqrt(2 * covariance[i][i] * covariance[j][j]));
    }
}

/* The parts are listed from the heaviest down. The larger cells are searched only in part. */
static void assert_recovered(int count, const struct part *parts)
{
    static const int64_t sizes[] = { 2000, 4096, 20000 };
    for (int axes = 1; axes <= 3; axes++) {
        struct plasma plasma = empty_plasma(DIMS(3, 0, 0), axes, 26100);
        for (int cell = 0; cell < 3; cell++)
            for (int k = 0; k < count; k++)
                add_beam(&plasma, cell, lround(parts[k].share * (double)sizes[cell]),
                         parts[k].beam);
        const vtkp_dataset *mixtures = fitted(&plasma);
        assert_int_equal(points_in(mixtures), 3 * count);
        for (int point = 0; point < 3 * count; point++) {
            const int cell = point / count;
            assert_gaussian(mixtures, point, axes, (double)sizes[cell], &parts[point % count]);
            ASSERT_NEAR(value_in(mixtures, "cell", point, 0), cell, 0);
            ASSERT_NEAR(value_in(mixtures, "gaussian", point, 0), point % count, 0);
            ASSERT_NEAR(value_in(mixtures, "points", point, 0), cell + 0.5, 0);
            ASSERT_NEAR(value_in(mixtures, "misfit", point, 0), 0, 1.3 / sqrt((double)sizes[cell]));
        }
        assert_mixtures_conserve(&plasma, mixtures);
    }
}

TEST(a_maxwellian_is_recovered)
{
    assert_recovered(1, (struct part[]){ { 1, beam_of(0, 1) } });
    const struct beam tilted = { { 3e5, -2e5, 1e4 },
                                 { { 2e4 }, { 1e4, 3e3 }, { -5e3, 1e3, 4e2 } } };
    assert_recovered(1, (struct part[]){ { 1, tilted } });
}

TEST(two_beams_are_recovered)
{
    assert_recovered(2, (struct part[]){ { 0.55, beam_of(-3, 1) }, { 0.45, beam_of(3, 1) } });
    const struct beam across = { { 2, -3, 2 }, { { 0.3 }, { 0.2, 0.5 }, { 0, -0.4, 1 } } };
    assert_recovered(2, (struct part[]){ { 0.7, beam_of(-2, 0.8) }, { 0.3, across } });
}

TEST(a_bump_on_a_tail_is_recovered)
{
    assert_recovered(2, (struct part[]){ { 0.9, beam_of(0, 1) }, { 0.1, beam_of(4, 0.5) } });
    assert_recovered(2, (struct part[]){ { 0.98, beam_of(0, 1) }, { 0.02, beam_of(5, 0.3) } });
}

TEST(a_halo_and_several_beams_are_recovered)
{
    assert_recovered(2, (struct part[]){ { 0.7, beam_of(0, 1) }, { 0.3, beam_of(0, 8) } });
    assert_recovered(4, (struct part[]){ { 0.4, beam_of(-3, 0.7) },
                                         { 0.3, beam_of(3, 0.7) },
                                         { 0.2, beam_of(9, 0.7) },
                                         { 0.1, beam_of(-9, 0.7) } });
}

TEST(a_gap_between_filaments_is_found_under_long_tails)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 1, 4000);
    add_beam(&plasma, 0, 1600, beam_of(-0.5, 0.15));
    add_beam(&plasma, 0, 1400, beam_of(0.5, 0.15));
    add_beam(&plasma, 0, 1000, beam_of(0, 3));
    const vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 3);
    ASSERT_NEAR(value_in(mixtures, "velocity", 0, 0), -0.5, 0.03);
    ASSERT_NEAR(value_in(mixtures, "velocity", 1, 0), 0.5, 0.03);
}

TEST(weights_count_as_mass)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 2, 4000);
    add_beam(&plasma, 0, 2000, beam_of(-4, 1));
    add_beam(&plasma, 0, 1500, beam_of(4, 1));
    add_beam(&plasma, 0, 500, beam_of(1e9, 1));
    for (int i = 0; i < 4000; i++)
        plasma.particles[i].w = i < 2000 ? 0.5 : i < 3500 ? 2 : 0;
    const vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 2);
    assert_gaussian(mixtures, 0, 2, 4000, &(struct part){ 0.75, beam_of(4, 1) });
    assert_gaussian(mixtures, 1, 2, 4000, &(struct part){ 0.25, beam_of(-4, 1) });
}

TEST(the_measures_show_a_limit_that_is_too_low)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 1, 4000);
    add_beam(&plasma, 0, 2000, beam_of(-20, 2));
    add_beam(&plasma, 0, 2000, beam_of(20, 2));
    vtkp_dataset *one, *two = fitted(&plasma);
    ASSERT_OK(try_fit(&plasma, 1, 0, &one));
    assert_int_equal(points_in(one), 1);
    /* A Gaussian of variance s has the entropy ln(2 pi e s) / 2. */
    ASSERT_NEAR(value_in(one, "log_likelihood", 0, 0), -0.5 * log(17.0795 * 404), 0.01);
    ASSERT_NEAR(value_in(two, "log_likelihood", 1, 0), -0.5 * log(17.0795 * 4) - log(2), 0.04);
    ASSERT_NEAR(value_in(one, "misfit", 0, 0), 0.275, 0.015);
    ASSERT_NEAR(value_in(two, "misfit", 1, 0), 0, 0.015);
}

TEST(the_limit_holds)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 1, 4000);
    for (int beam = 0; beam < 20; beam++)
        add_beam(&plasma, 0, 200, beam_of(beam * beam, 0.05));
    for (int most = 0; most <= VTKP_PARTICLES_MAX_GAUSSIANS; most += 4) {
        vtkp_dataset *mixtures;
        ASSERT_OK(try_fit(&plasma, most, 0, &mixtures));
        assert_int_equal(points_in(mixtures), most ? most : 8);
        assert_round_trips(&plasma, mixtures);
    }
}

TEST(cold_beams_stay_cold)
{
    static const double speeds[] = { 0.1, -0.7, 3.3 };
    for (int axes = 1; axes <= 3; axes++)
        for (int beams = 1; beams <= 3; beams++) {
            struct plasma plasma = empty_plasma(DIMS(1, 0, 0), axes, 1800);
            for (int k = 0; k < beams; k++)
                add_beam(&plasma, 0, 900 - 300 * k,
                         (struct beam){ { speeds[k], 0.3, 1.0 / (k + 1) }, { { 0 } } });
            shuffle(&plasma);
            const vtkp_dataset *mixtures = fitted(&plasma);
            assert_int_equal(points_in(mixtures), beams);
            for (int k = 0; k < beams; k++) {
                ASSERT_NEAR(value_in(mixtures, "weight", k, 0), 900 - 300 * k, 0);
                ASSERT_NEAR(value_in(mixtures, "velocity", k, 0), speeds[k], 0);
                for (int entry = 0; entry < axes * (axes + 1) / 2; entry++)
                    ASSERT_NEAR(value_in(mixtures, "covariance", k, entry), 0, 0);
            }
            const struct plasma drawn = sampled(mixtures, &plasma, plasma.count, 1);
            for (int i = 0; i < drawn.count; i++)
                ASSERT_NEAR(drawn.particles[i].v[0], speeds[(i >= 900) + (i >= 1500)], 1e-14);
            assert_round_trips(&plasma, mixtures);
        }
}

TEST(a_cold_beam_is_found_within_a_warm_plasma)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 3, 3000);
    add_beam(&plasma, 0, 2400, beam_of(0, 1));
    add_beam(&plasma, 0, 600, beam_of(2, 0));
    const vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 2);
    ASSERT_NEAR(value_in(mixtures, "weight", 1, 0), 600, 0.01);
    ASSERT_NEAR(value_in(mixtures, "covariance", 1, 0), 0, 1e-9);
    assert_round_trips(&plasma, mixtures);
}

TEST(particles_on_a_plane_or_a_line_stay_on_it)
{
    /* On the plane z = x - 2 y; on the line, also y = 3 x. */
    const struct beam flat[2][2] = {
        { { { 0 }, { { 1, 0 }, { 0, 1 }, { 1, -2 } } },
          { { 8, 1, 6 }, { { 0.5, 0 }, { 0, 0.5 }, { 0.5, -1 } } } },
        { { { 0 }, { { 1 }, { 3 }, { -5 } } }, { { 8, 24, -40 }, { { 1 }, { 3 }, { -5 } } } },
    };
    for (int is_line = 0; is_line < 2; is_line++) {
        struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 3, 2000);
        add_beam(&plasma, 0, 1200, flat[is_line][0]);
        add_beam(&plasma, 0, 800, flat[is_line][1]);
        const vtkp_dataset *mixtures = fitted(&plasma);
        assert_int_equal(points_in(mixtures), 2);
        const struct plasma drawn = sampled(mixtures, &plasma, 777, 1);
        for (int i = 0; i < drawn.count; i++) {
            const double *v = drawn.particles[i].v;
            ASSERT_NEAR(v[2], v[0] - 2 * v[1], 1e-11);
            ASSERT_NEAR(is_line * (v[1] - 3 * v[0]), 0, 1e-11);
        }
        assert_round_trips(&plasma, mixtures);
    }
}

TEST(small_cells_keep_their_particles)
{
    struct plasma plasma = empty_plasma(DIMS(2, 2, 0), 2, 32);
    add_beam(&plasma, 0, 15, beam_of(0, 1));
    add_beam(&plasma, 2, 1, beam_of(0, 1));
    add_beam(&plasma, 3, 16, beam_of(0, 1));
    for (int i = 0; i < 32; i++)
        plasma.particles[i].w = i;
    vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 17);
    for (int i = 0; i < 17; i++)
        ASSERT_NEAR(value_in(mixtures, "kept", i, 0), i < 16, 0);
    struct plasma drawn = sampled(mixtures, &plasma, 100, 1), kept = plasma;
    drawn.count = kept.count = 16;
    assert_same_particles(&kept, &drawn);

    ASSERT_OK(try_fit(&plasma, 0, 17, &mixtures));
    drawn = sampled(mixtures, &plasma, 32, 1);
    assert_same_particles(&plasma, &drawn);
    assert_round_trips(&plasma, mixtures);
    ASSERT_OK(try_fit(&plasma, 0, 1, &mixtures));
    assert_int_equal(points_in(mixtures), 3);
    assert_round_trips(&plasma, mixtures);
}

TEST(threads_instruction_sets_and_rounding_modes_change_no_bit)
{
    for (int axes = 1; axes <= 3; axes++) {
        const struct plasma plasma = varied_plasma(4 - axes, axes, 40000);
        ASSERT_OK(vtkp_set_options(context, "threads=1 cpu=portable"));
        const vtkp_dataset *first = fitted(&plasma);
        const struct bytes file = written(first);
        const struct plasma drawn = sampled(first, &plasma, 50001, 5);
        for (int cpu = VTKP_CPU_PORTABLE; cpu <= VTKP_CPU_NEON; cpu++) {
            if (vtkp_set_int(context, VTKP_OPT_CPU, cpu) != VTKP_OK)
                continue;
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, cpu + 1));
            assert_int_equal(fesetround(FE_UPWARD), 0);
            const vtkp_dataset *again = fitted(&plasma);
            const struct plasma redrawn = sampled(again, &plasma, drawn.count, 5);
            assert_int_equal(fegetround(), FE_UPWARD);
            assert_int_equal(fesetround(FE_TONEAREST), 0);
            assert_same(file, written(again));
            assert_same_particles(&drawn, &redrawn);
        }
    }
}

static int fill_velocities(void *user, int64_t first, int64_t count, void *values)
{
    memcpy(values, (const int16_t *)user + first, (size_t)count * sizeof(int16_t));
    return 0;
}

TEST(any_view_gives_the_same_result)
{
    enum { COUNT = 600 };
    struct plasma plasma = varied_plasma(2, 2, COUNT);
    float x[COUNT], y[COUNT];
    int16_t speeds[COUNT];
    uint8_t weights[30][21]; /* Each row has a gap. */
    for (int i = 0; i < COUNT; i++) {
        struct particle *particle = &plasma.particles[i];
        particle->x[0] = floor(64 * particle->x[0]) / 64;
        particle->x[1] = floor(64 * particle->x[1]) / 64;
        x[i] = (float)particle->x[0];
        y[i] = (float)particle->x[1];
        speeds[i] = (int16_t)(100 * particle->v[0]);
        const uint8_t weight = weights[i / 20][i % 20] = (uint8_t)(200 * particle->w);
        *particle = (struct particle){ { (double)x[i], (double)y[i] }, { speeds[i] }, weight };
    }
    const void *parts[] = { x, y };
    const vtkp_array computed = vtkp_computed(VTKP_INT16, fill_velocities, speeds, COUNT, 1);
    vtkp_dataset *mixtures;
    ASSERT_OK(vtkp_particles_fit(
        context, grid_of(&plasma), VIEW(vtkp_separate(VTKP_FLOAT32, parts, COUNT, 2)),
        VIEW(vtkp_padded(&computed, 2)),
        VIEW(vtkp_box(VTKP_UINT8, weights, DIMS(21, 30, 1), DIMS(0, 0, 0), DIMS(20, 30, 1), 1)), 0,
        0, &mixtures));
    assert_same(written(fitted(&plasma)), written(owned(mixtures)));
}

TEST(the_grid_may_be_a_piece_and_includes_its_ends)
{
    /* The cells are -3 to 3 of width 0.1, from the origin 1. 1.4 is not quite 1 + 4 * 0.1. */
    const double x[] = { 0.7, 0.75, 0.95, 1, nextafter(1.4, 2) }, v[5] = { 0 };
    const int cells[] = { 0, 0, 2, 3, 6 };
    vtkp_dataset *grid, *mixtures;
    ASSERT_OK(vtkp_image_create(context, DIMS(8, 1, 1), (double[]){ 1, 5, 6 },
                                (double[]){ 0.1, 1, 1 }, &grid));
    ASSERT_OK(vtkp_set_first_index(owned(grid), DIMS(-3, 0, 0)));
    ASSERT_OK(vtkp_particles_fit(context, grid, VIEW(vtkp_packed(VTKP_FLOAT64, x, 5, 1)),
                                 VIEW(vtkp_packed(VTKP_FLOAT64, v, 5, 1)), NULL, 0, 2, &mixtures));
    assert_int_equal(points_in(owned(mixtures)), 4);
    for (int point = 0; point < 4; point++) {
        ASSERT_NEAR(value_in(mixtures, "cell", point, 0), cells[point + 1], 0);
        ASSERT_NEAR(value_in(mixtures, "points", point, 0), x[point + 1], 1e-15);
        ASSERT_NEAR(value_in(mixtures, "points", point, 2), 6, 0);
    }
}

TEST(a_particle_takes_at_most_eight_bytes)
{
    enum { COUNT = 600000 };
    float *values = test_memory(sizeof(float[COUNT][2]));
    for (int cells = 1; cells <= COUNT / 20; cells *= COUNT / 20) {
        for (int i = 0; i < 2 * COUNT; i++)
            values[i] = (float)(uniform() * cells);
        const vtkp_array positions = vtkp_packed(VTKP_FLOAT32, values, COUNT, 1);
        const vtkp_array velocities = vtkp_packed(VTKP_FLOAT32, values + COUNT, COUNT, 1);
        vtkp_context *counted;
        vtkp_dataset *mixtures;
        ASSERT_OK(create_counted_context(&counted));
        ASSERT_OK(vtkp_set_int(counted, VTKP_OPT_THREADS, 1));
        ledger.most_held = ledger.held;
        ASSERT_OK(vtkp_particles_fit(counted, grid_of(&(struct plasma){ .cells = { cells } }),
                                     &positions, &velocities, NULL, 0, 8, &mixtures));
        const int64_t peak = ledger.most_held, with_result = ledger.held;
        ledger.most_held = with_result;
        ASSERT_OK(vtkp_particles_sample(counted, mixtures, 1, &positions, &velocities, NULL));
        assert_in_range(ledger.most_held - with_result, 0, COUNT / 10);
        vtkp_dataset_destroy(mixtures);
        assert_in_range(peak - (with_result - ledger.held), 5 * COUNT, 8 * COUNT);
        vtkp_context_destroy(counted);
    }
}

RUN_TESTS(LISTED(a_maxwellian_is_recovered), LISTED(two_beams_are_recovered),
          LISTED(a_bump_on_a_tail_is_recovered), LISTED(a_halo_and_several_beams_are_recovered),
          LISTED(a_gap_between_filaments_is_found_under_long_tails), LISTED(weights_count_as_mass),
          LISTED(the_measures_show_a_limit_that_is_too_low), LISTED(the_limit_holds),
          LISTED(cold_beams_stay_cold), LISTED(a_cold_beam_is_found_within_a_warm_plasma),
          LISTED(particles_on_a_plane_or_a_line_stay_on_it),
          LISTED(small_cells_keep_their_particles),
          LISTED(threads_instruction_sets_and_rounding_modes_change_no_bit),
          LISTED(any_view_gives_the_same_result),
          LISTED(the_grid_may_be_a_piece_and_includes_its_ends),
          LISTED(a_particle_takes_at_most_eight_bytes))
