/* What drawn particles keep of those that were fitted. */
#include "particles/quota.h"
#include "plasma.h"

TEST(all_numbers_of_axes_conserve)
{
    for (int position_axes = 1; position_axes <= 3; position_axes++)
        for (int velocity_axes = 1; velocity_axes <= 3; velocity_axes++) {
            const struct plasma plasma = varied_plasma(position_axes, velocity_axes, 6000);
            const vtkp_dataset *mixtures = fitted(&plasma);
            assert_int_equal(fact_of(mixtures, VTKP_PARTICLES_POSITION_COMPONENTS), position_axes);
            assert_int_equal(fact_of(mixtures, VTKP_PARTICLES_VELOCITY_COMPONENTS), velocity_axes);
            assert_round_trips(&plasma, mixtures);
        }
}

TEST(every_count_from_the_least_on_conserves)
{
    const struct plasma plasma = varied_plasma(2, 3, 150);
    for (int fewest = 16; fewest <= 160; fewest *= 10) {
        vtkp_dataset *mixtures;
        ASSERT_OK(try_fit(&plasma, 0, fewest, &mixtures));
        for (int64_t count = fact_of(mixtures, VTKP_PARTICLES_MIN_COUNT); count < 320; count++) {
            const struct plasma drawn = sampled(mixtures, &plasma, count, count);
            assert_conserved(&plasma, &drawn);
        }
    }
}

static double magnitude(int decades)
{
    return pow(10, floor((2 * uniform() - 1) * decades));
}

/* Drifts, temperatures and weights span many decades; beams are cold along random axes. */
static void add_wild_cell(struct plasma *plasma, int64_t cell)
{
    const double unit = magnitude(40), drift = uniform() < 0.5 ? 0 : magnitude(12);
    const double mass = magnitude(40);
    const bool is_even = uniform() < 0.3;
    const int beams = 1 + (int)(4 * uniform()), weight_decades = (int)(3 * uniform()) * 7;
    for (int k = 0; k < beams; k++) {
        const double thermal = magnitude(4), speed = magnitude(4),
                     heaviness = magnitude(weight_decades);
        struct beam beam;
        for (int i = 0; i < 3; i++) {
            beam.mean[i] = unit * (drift + speed * normal());
            for (int j = 0; j < 3; j++)
                beam.spread[i][j] = uniform() < 0.6 ? 0 : unit * thermal * normal();
        }
        const int64_t first = plasma->count;
        add_beam(plasma, cell, 1 + (int64_t)(300 * pow(uniform(), 3)), beam);
        for (int64_t i = first; i < plasma->count; i++)
            plasma->particles[i].w = is_even ? mass
                                     : uniform() < 0.05
                                         ? 0
                                         : mass * heaviness * magnitude(k % 2 * weight_decades);
    }
}

TEST(wild_cells_conserve)
{
    enum { CELLS = 250 };
    for (int axes = 1; axes <= 3; axes++) {
        struct plasma plasma = empty_plasma(DIMS(CELLS, 0, 0), axes, CELLS * INT64_C(1200));
        for (int cell = 0; cell < CELLS; cell++)
            add_wild_cell(&plasma, cell);
        shuffle(&plasma);
        const vtkp_dataset *mixtures = fitted(&plasma);
        assert_round_trips(&plasma, mixtures);
        for (int64_t point = 0; point < points_in(mixtures); point++) {
            assert_true(isfinite(value_in(mixtures, "log_likelihood", point, 0)));
            ASSERT_NEAR(value_in(mixtures, "misfit", point, 0), 0.5, 0.5);
        }
    }
}

TEST(a_heavy_particle_that_the_search_misses_is_counted)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 2, 30000);
    add_beam(&plasma, 0, 15000, beam_of(-5, 1));
    add_beam(&plasma, 0, 15000, beam_of(9, 1));
    for (int trial = 0; trial < 3; trial++) {
        plasma.particles[trial] = (struct particle){ { 0.5 }, { 0 }, pow(1e5, trial + 1) };
        const vtkp_dataset *mixtures = fitted(&plasma);
        assert_mixtures_conserve(&plasma, mixtures);
        const struct plasma drawn = sampled(mixtures, &plasma, 100, 1);
        assert_conserved(&plasma, &drawn);
    }
}

TEST(a_large_drift_leaves_the_temperature)
{
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 1, 5000);
    add_beam(&plasma, 0, 3000, beam_of(1e9 - 3, 1));
    add_beam(&plasma, 0, 2000, beam_of(1e9 + 3, 1));
    const vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 2);
    const struct plasma drawn = sampled(mixtures, &plasma, 50, 1), *both[] = { &plasma, &drawn };
    double thermal[2] = { 0 };
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < both[side]->count; i++)
            thermal[side] +=
                both[side]->particles[i].w * pow(both[side]->particles[i].v[0] - 1e9, 2);
    ASSERT_NEAR(thermal[1], thermal[0], 1e-7 * thermal[0]);
}

TEST(a_sample_has_the_shape_of_its_mixture)
{
    enum { COUNT = 40000 };
    const struct beam tilted = { { 8, 1, 0 }, { { 1 }, { 1, 0.5 }, { -1, 0, 2 } } };
    struct plasma plasma = empty_plasma(DIMS(1, 1, 1), 3, 4000);
    add_beam(&plasma, 0, 3000, beam_of(-4, 1));
    add_beam(&plasma, 0, 1000, tilted);
    const vtkp_dataset *mixtures = fitted(&plasma);
    const struct plasma drawn = sampled(mixtures, &plasma, COUNT, 1);
    const vtkp_dataset *again = fitted(&drawn);
    assert_int_equal(points_in(again), 2);
    for (int entry = 0; entry < 12; entry++)
        ASSERT_NEAR(value_in(again, "covariance", entry / 6, entry % 6),
                    value_in(mixtures, "covariance", entry / 6, entry % 6), 1e-3);

    /* The tails are a Gaussian's, and each beam fills the cell evenly. */
    const double mean = value_in(mixtures, "velocity", 0, 1);
    const double width = sqrt(value_in(mixtures, "covariance", 0, 1));
    int beyond_two = 0, octants[2][8] = { { 0 } };
    for (int i = 0; i < COUNT; i++) {
        const struct particle *particle = &drawn.particles[i];
        const bool is_tilted = particle->v[0] > 2;
        beyond_two += !is_tilted && fabs(particle->v[1] - mean) > 2 * width;
        octants[is_tilted]
               [(particle->x[0] > 0.5) + 2 * (particle->x[1] > 0.5) + 4 * (particle->x[2] > 0.5)]++;
    }
    ASSERT_NEAR(beyond_two, 0.0455 * 0.75 * COUNT, 150);
    for (int octant = 0; octant < 8; octant++) {
        ASSERT_NEAR(octants[0][octant], 0.75 * COUNT / 8, 25);
        ASSERT_NEAR(octants[1][octant], 0.25 * COUNT / 8, 25);
    }
}

TEST(the_seed_decides_the_particles)
{
    const struct plasma plasma = varied_plasma(1, 2, 500);
    const vtkp_dataset *mixtures = fitted(&plasma);
    const struct plasma first = sampled(mixtures, &plasma, 500, -7);
    const struct plasma same = sampled(mixtures, &plasma, 500, -7);
    const struct plasma other = sampled(mixtures, &plasma, 500, -6);
    assert_same_particles(&first, &same);
    for (int i = 0; i < 250; i++)
        assert_true(first.particles[i].v[0] != other.particles[i].v[0] &&
                    first.particles[i].x[0] != other.particles[i].x[0]);
}

TEST(equal_weights_come_back_and_need_no_view)
{
    struct plasma plasma = varied_plasma(3, 3, 5000);
    for (int i = 0; i < 5000; i++)
        plasma.particles[i].w = 0.1;
    const vtkp_dataset *mixtures = fitted(&plasma);
    struct plasma drawn = sampled(mixtures, &plasma, 5000, 1);
    for (int i = 0; i < 5000; i++)
        ASSERT_NEAR(drawn.particles[i].w, 0.1, 1e-15);
    struct views to = views_of(&drawn);
    ASSERT_OK(vtkp_particles_sample(context, mixtures, 2, &to.positions, &to.velocities, NULL));
    assert_conserved(&plasma, &drawn);
    drawn.count--;
    to = views_of(&drawn);
    ASSERT_REFUSED(vtkp_particles_sample(context, mixtures, 2, &to.positions, &to.velocities, NULL),
                   "those of the particles would differ");
}

TEST(three_times_as_many_weigh_a_third)
{
    struct plasma plasma = empty_plasma(DIMS(5, 0, 0), 2, 2000);
    add_beam(&plasma, -1, 1500, beam_of(0, 1));
    add_beam(&plasma, -1, 500, beam_of(5, 1));
    const struct plasma drawn = sampled(fitted(&plasma), &plasma, 6000, 1);
    assert_conserved(&plasma, &drawn);
    for (int i = 0; i < 6000; i++)
        ASSERT_NEAR(drawn.particles[i].w, 1.0 / 3, 1e-15);
}

TEST(a_light_fast_beam_keeps_its_own_mass_and_energy)
{
    struct plasma plasma = empty_plasma(DIMS(2, 0, 0), 3, 4000);
    add_beam(&plasma, 0, 2000, beam_of(0, 1));
    add_beam(&plasma, 0, 2000, beam_of(100, 3));
    for (int i = 2000; i < 4000; i++)
        plasma.particles[i].w = 0.005;
    const vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 2);
    /* Once the beam has a cell to itself, the usual sums tell the two apart. */
    for (int i = 2000; i < 4000; i++)
        plasma.particles[i].x[0] += 1;
    for (int count = 4; count <= 4000; count *= 10) {
        const struct plasma drawn = sampled(mixtures, &plasma, count, count);
        for (int i = 0; i < count; i++)
            drawn.particles[i].x[0] += drawn.particles[i].v[0] > 50;
        assert_conserved(&plasma, &drawn);
    }
}

TEST(floats_stay_within_cells_far_from_the_origin)
{
    enum { CELLS = 4, COUNT = 4000, FAR = 1 << 18 }; /* A cell is 32 floats wide there. */
    float x[COUNT], v[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = FAR + (float)(i * CELLS / COUNT); /* NOLINT(bugprone-integer-division) */
        v[i] = (float)normal();
    }
    const vtkp_array positions = vtkp_packed(VTKP_FLOAT32, x, COUNT, 1);
    const vtkp_array velocities = vtkp_packed(VTKP_FLOAT32, v, COUNT, 1);
    vtkp_dataset *grid = grid_of(&(struct plasma){ .cells = { CELLS } }), *mixtures;
    ASSERT_OK(vtkp_set_first_index(grid, DIMS(FAR, 0, 0)));
    ASSERT_OK(vtkp_particles_fit(context, grid, &positions, &velocities, NULL, 0, 0, &mixtures));
    ASSERT_OK(vtkp_particles_sample(context, owned(mixtures), 1, &positions, &velocities, NULL));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal((int)x[i], FAR + i * CELLS / COUNT);
}

TEST(no_particles_and_no_mass_are_valid)
{
    struct plasma plasma = empty_plasma(DIMS(3, 2, 0), 3, 50);
    const vtkp_dataset *mixtures = fitted(&plasma);
    assert_int_equal(points_in(mixtures), 0);
    assert_int_equal(fact_of(mixtures, VTKP_PARTICLES_POSITION_COMPONENTS), 2);
    ASSERT_OK(try_sample(mixtures, 1, &plasma));
    add_beam(&plasma, 4, 50, beam_of(1, 1));
    ASSERT_REFUSED(try_sample(mixtures, 1, &plasma), "the mixtures are empty");
    for (int i = 0; i < 50; i++)
        plasma.particles[i].w = i % 2 ? 0.0 : -0.0;
    assert_round_trips(&plasma, fitted(&plasma));
}

TEST(quotas_add_up_beyond_64_bits)
{
    const struct plasma plasma = varied_plasma(1, 1, 3000);
    const struct vtkp_call call = vtkp_call_of(context);
    struct vtkp_mixture_table table;
    struct vtkp_particle_totals totals;
    ASSERT_OK(vtkp_open_table(&call, fitted(&plasma), &table));
    ASSERT_OK(vtkp_total_particles(&table, &totals, call.error));
    struct vtkp_quota quota = vtkp_start_quota(&totals, INT64_MAX / 3);
    while (vtkp_next_quota(&table, &quota))
        ASSERT_NEAR((double)quota.count / 0x1p63 * 3, (double)quota.cell.particles / 3000, 0.01);
    assert_int_equal(quota.first + quota.count, INT64_MAX / 3);
    vtkp_close_table(&call, &table);
}

RUN_TESTS(LISTED(all_numbers_of_axes_conserve), LISTED(every_count_from_the_least_on_conserves),
          LISTED(wild_cells_conserve), LISTED(a_heavy_particle_that_the_search_misses_is_counted),
          LISTED(a_large_drift_leaves_the_temperature),
          LISTED(a_sample_has_the_shape_of_its_mixture), LISTED(the_seed_decides_the_particles),
          LISTED(equal_weights_come_back_and_need_no_view),
          LISTED(three_times_as_many_weigh_a_third),
          LISTED(a_light_fast_beam_keeps_its_own_mass_and_energy),
          LISTED(floats_stay_within_cells_far_from_the_origin),
          LISTED(no_particles_and_no_mass_are_valid), LISTED(quotas_add_up_beyond_64_bits))
