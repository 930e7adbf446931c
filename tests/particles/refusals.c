/* Bad particles, wrong calls, damaged mixtures, cancelling, and allocations that fail. */
#include "ledger.h"
#include "plasma.h"

TEST(the_first_bad_particle_is_named)
{
    const struct {
        size_t offset;
        double value;
        const char *words;
    } faults[] = {
        { offsetof(struct particle, x[0]), (double)NAN, "its position along x is not finite" },
        { offsetof(struct particle, x[2]), (double)INFINITY, "its position along z is not finite" },
        { offsetof(struct particle, x[1]), -1e-9,
          "it lies outside the grid, before its start along y" },
        { offsetof(struct particle, x[0]), 4.000001,
          "it lies outside the grid, beyond its end along x" },
        { offsetof(struct particle, x[2]), 1e300,
          "it lies outside the grid, beyond its end along z" },
        { offsetof(struct particle, v[0]), -(double)INFINITY,
          "its velocity along x is not finite" },
        { offsetof(struct particle, v[2]), (double)NAN, "its velocity along z is not finite" },
        { offsetof(struct particle, w), -1e-300, "its weight is negative" },
        { offsetof(struct particle, w), (double)NAN, "its weight is not finite" },
        { offsetof(struct particle, w), (double)INFINITY, "its weight is not finite" },
    };
    const struct plasma plasma = varied_plasma(3, 3, 50000);
    plasma.particles[49999].x[0] = plasma.particles[33400].v[1] = (double)NAN;
    for (size_t i = 0; i < VTKP_COUNT_OF(faults); i++) {
        const int first = (int)(33399 - 3711 * i);
        char words[100];
        (void)snprintf(words, sizeof words, "particle %d: %s", first, faults[i].words);
        memcpy((char *)&plasma.particles[first] + faults[i].offset, &faults[i].value,
               sizeof(double));
        for (int threads = 1; threads <= 3; threads += 2) {
            vtkp_dataset *mixtures;
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, threads));
            ASSERT_FAILS(try_fit(&plasma, 0, 0, &mixtures), VTKP_ERROR_DATA, words);
            ASSERT_FAILS(vtkp_write(context, mixtures, "a.vtu"), VTKP_ERROR_DATA, words);
        }
    }
}

TEST(sums_that_overflow_are_refused)
{
    struct plasma plasma = empty_plasma(DIMS(3, 0, 0), 2, 100);
    vtkp_dataset *mixtures;
    add_beam(&plasma, 2, 100, beam_of(0, 1));
    plasma.particles[7].v[1] = 1e200;
    ASSERT_FAILS(try_fit(&plasma, 0, 0, &mixtures), VTKP_ERROR_DATA, "cell 2: its mass or energy");
    ASSERT_OK(try_fit(&plasma, 0, 101, &mixtures));
    plasma.count = 50;
    ASSERT_FAILS(try_sample(mixtures, 1, &plasma), VTKP_ERROR_DATA, "too large for a Float64");
}

static int refuse_to_fill(void *user VTKP_UNUSED, int64_t first VTKP_UNUSED,
                          int64_t count VTKP_UNUSED, void *values VTKP_UNUSED)
{
    return 1;
}

TEST(wrong_calls_to_fit_are_refused)
{
    const struct plasma plasma = varied_plasma(2, 3, 100);
    const struct views good = views_of(&plasma);
    const vtkp_array *x = &good.positions, *v = &good.velocities;
    const vtkp_array wide = vtkp_packed(VTKP_FLOAT64, plasma.particles, 100, 4);
    const vtkp_array few = vtkp_packed(VTKP_FLOAT64, plasma.particles, 99, 1);
    const vtkp_array failing = vtkp_computed(VTKP_FLOAT64, refuse_to_fill, NULL, 100, 1);
    vtkp_dataset *grid = grid_of(&plasma), *made, *other;
#define FIT(...) vtkp_particles_fit(context, __VA_ARGS__, &made)
    assert_int_equal(vtkp_particles_fit(NULL, grid, x, v, NULL, 0, 0, &made), VTKP_ERROR_ARGUMENT);
    ASSERT_REFUSED(FIT(NULL, x, v, NULL, 0, 0), "the grid: the dataset is NULL");
    ASSERT_REFUSED(vtkp_particles_fit(context, grid, x, v, NULL, 0, 0, NULL), "is NULL");
    ASSERT_REFUSED(FIT(grid, NULL, v, NULL, 0, 0), "the positions: ");
    ASSERT_REFUSED(FIT(grid, x, NULL, NULL, 0, 0), "the velocities: ");
    ASSERT_REFUSED(FIT(grid, x, &wide, NULL, 0, 0), "the velocities: 4 components");
    ASSERT_REFUSED(FIT(grid, x, v, v, 0, 0), "the weights: 3 components");
    ASSERT_REFUSED(FIT(grid, x, v, &few, 0, 0), "99 tuples, but there are 100 positions");
    ASSERT_REFUSED(FIT(grid, x, v, NULL, 17, 0), "max_gaussians is 17");
    ASSERT_REFUSED(FIT(grid, x, v, NULL, -1, 0), "max_gaussians is -1");
    ASSERT_REFUSED(FIT(grid, x, v, NULL, 0, -1), "min_particles is -1");
    ASSERT_REFUSED(FIT(grid, &good.weights, v, NULL, 0, 0), "the positions have no y");
    ASSERT_FAILS(FIT(grid, x, v, &failing, 0, 0), VTKP_ERROR_DATA, "the weights: ");
    ASSERT_FAILS(FIT(grid_of(&(struct plasma){ .cells = { 6 } }), x, v, NULL, 0, 0),
                 VTKP_ERROR_DATA, "particle 0: it lies outside the grid, which is flat along y");
    ASSERT_REFUSED(FIT(fitted(&plasma), x, v, NULL, 0, 0), "an image, not UnstructuredGrid");
    ASSERT_OK(vtkp_image_create(context, DIMS(7, 5, 1), NULL, (double[]){ 1, -1, 1 }, &other));
    ASSERT_REFUSED(FIT(owned(other), x, v, NULL, 0, 0), "spacing along y must be above 0");
    ASSERT_OK(vtkp_image_create(context, DIMS(7, 5, 0), NULL, NULL, &other));
    ASSERT_REFUSED(FIT(owned(other), x, v, NULL, 0, 0), "no points along z");
    ASSERT_OK(vtkp_set_direction(grid, (double[]){ 0, 1, 0, 1, 0, 0, 0, 0, 1 }));
    ASSERT_FAILS(FIT(grid, x, v, NULL, 0, 0), VTKP_ERROR_UNSUPPORTED, "it has a direction");
    assert_null(made);
}

TEST(wrong_calls_to_sample_are_refused)
{
    struct plasma plasma = varied_plasma(2, 3, 100);
    const vtkp_dataset *mixtures = fitted(&plasma);
    const struct views good = views_of(&plasma);
    const vtkp_array *x = &good.positions, *v = &good.velocities, *w = &good.weights;
    const vtkp_array integers = vtkp_packed(VTKP_INT32, plasma.particles, 100, 1);
    const vtkp_array shared = vtkp_member(VTKP_FLOAT64, plasma.particles, 100, 1, 0);
    vtkp_dataset *pieces;
    int64_t value;
#define SAMPLE(from, ...) vtkp_particles_sample(context, from, 1, __VA_ARGS__)
    assert_int_equal(vtkp_particles_sample(NULL, mixtures, 1, x, v, w), VTKP_ERROR_ARGUMENT);
    ASSERT_REFUSED(SAMPLE(NULL, x, v, w), "the mixtures: the dataset is NULL");
    ASSERT_REFUSED(SAMPLE(mixtures, NULL, v, w), "the positions: ");
    ASSERT_REFUSED(SAMPLE(mixtures, v, v, w), "the positions have 3 components, but 2 were fitted");
    ASSERT_REFUSED(SAMPLE(mixtures, x, x, w), "the velocities have 2 components");
    ASSERT_REFUSED(SAMPLE(mixtures, x, v, &integers), "the weights must be floats in memory");
    ASSERT_REFUSED(SAMPLE(mixtures, x, VIEW(vtkp_padded(x, 3)), w), "without padding");
    ASSERT_REFUSED(SAMPLE(mixtures, x, v, &shared), "a stride of 0");
    ASSERT_REFUSED(SAMPLE(mixtures, x, v, NULL), "would differ");
    ASSERT_FAILS(SAMPLE(grid_of(&plasma), x, v, w), VTKP_ERROR_DATA, "no result of a fit");
    ASSERT_OK(vtkp_pieces_create(context, &pieces));
    ASSERT_REFUSED(SAMPLE(owned(pieces), x, v, w), "one of its parts");
    plasma.count = fact_of(mixtures, VTKP_PARTICLES_MIN_COUNT) - 1;
    ASSERT_REFUSED(try_sample(mixtures, 1, &plasma), "12 particles are too few: it takes 13");
    ASSERT_REFUSED(vtkp_particles_query(context, mixtures, 7, &value), "unknown fact 7");
    ASSERT_REFUSED(vtkp_particles_query(context, mixtures, VTKP_PARTICLES_COUNT, NULL), "NULL");
}

TEST(damaged_mixtures_are_refused)
{
    const struct {
        const char *name;
        double value;
        const char *words;
    } faults[] = {
        { "weight", -1, "point 1: 'weight' is negative" },
        { "velocity", (double)NAN, "point 1: 'velocity' is not finite" },
        { "covariance", -1, "point 1: 'covariance' is negative" },
        { "cell_size", (double)INFINITY, "point 1: 'cell_size' is not finite" },
        { "gaussian", 2, "point 1: it neither starts a cell nor continues" },
        { "kept", 1, "point 1: it neither starts a cell nor continues" },
        { "cell_particles", 1, "point 1: 'cell_particles' is out of range" },
        { "cell_particles", 1e30, "point 1: 'cell_particles' is out of range" },
    };
    struct plasma plasma = empty_plasma(DIMS(1, 0, 0), 1, 400);
    add_beam(&plasma, 0, 200, beam_of(-9, 1));
    add_beam(&plasma, 0, 200, beam_of(9, 1));
    for (size_t i = 0; i < VTKP_COUNT_OF(faults); i++) {
        vtkp_dataset *mixtures = fitted(&plasma);
        const double values[4] = { value_in(mixtures, faults[i].name, 0, 0), faults[i].value };
        ASSERT_OK(vtkp_rebind_array(mixtures, VTKP_POINT_DATA, faults[i].name,
                                    VIEW(vtkp_packed(VTKP_FLOAT64, values, 2, 1))));
        ASSERT_FAILS(try_sample(mixtures, 1, &plasma), VTKP_ERROR_DATA, faults[i].words);
        ASSERT_OK(vtkp_rebind_array(mixtures, VTKP_POINT_DATA, "covariance",
                                    VIEW(vtkp_packed(VTKP_FLOAT64, values, 2, 2))));
        ASSERT_FAILS(try_sample(mixtures, 1, &plasma), VTKP_ERROR_DATA,
                     "2 components instead of 1");
    }
    vtkp_dataset *mixtures;
    ASSERT_OK(try_fit(&plasma, 0, 401, &mixtures));
    ASSERT_OK(vtkp_rebind_array(mixtures, VTKP_POINT_DATA, "kept",
                                VIEW(vtkp_member(VTKP_UINT8, "", 400, 1, 0))));
    ASSERT_FAILS(try_sample(mixtures, 1, &plasma), VTKP_ERROR_DATA, "more than 16 Gaussians");
}

static int note_progress(void *user, int64_t done, int64_t total)
{
    int64_t *latest_and_limit = user;
    assert_int_equal(total, 40000);
    assert_in_range(done, latest_and_limit[0] + 1, total);
    latest_and_limit[0] = done;
    return done > latest_and_limit[1];
}

TEST(progress_is_told_and_can_cancel)
{
    const struct plasma plasma = varied_plasma(1, 1, 40000);
    int64_t latest_and_limit[2] = { 0, 40000 };
    ASSERT_OK(vtkp_set_progress(context, note_progress, latest_and_limit));
    vtkp_dataset *mixtures = fitted(&plasma), *none;
    assert_int_equal(latest_and_limit[0], 40000);
    latest_and_limit[0] = 0;
    sampled(mixtures, &plasma, 40000, 1);
    assert_int_equal(latest_and_limit[0], 40000);
    latest_and_limit[0] = latest_and_limit[1] = 0;
    ASSERT_FAILS(try_fit(&plasma, 0, 0, &none), VTKP_ERROR_CANCELLED, "cancelled");
    latest_and_limit[0] = 0;
    ASSERT_FAILS(try_sample(mixtures, 1, &plasma), VTKP_ERROR_CANCELLED, "cancelled");
    ASSERT_OK(vtkp_set_progress(context, NULL, NULL));
}

TEST(each_allocation_may_fail)
{
    const struct plasma plasma = varied_plasma(2, 3, 17000);
    const struct plasma expected = sampled(fitted(&plasma), &plasma, 100, 1);
    const struct plasma drawn = sampled(fitted(&plasma), &plasma, 100, 2);
    const void *parts[] = { &plasma.particles->x[0], &plasma.particles->x[1] };
    struct views from = views_of(&plasma), to = views_of(&drawn);
    from.positions.component_data = parts;
    const vtkp_dataset *grid = grid_of(&plasma);
    int failures = 0;
    for (int status = VTKP_ERROR_MEMORY; status != VTKP_OK; failures++) {
        vtkp_context *counted;
        vtkp_dataset *mixtures;
        ASSERT_OK(create_counted_context(&counted));
        ledger.calls_left = failures + 1;
        status = vtkp_particles_fit(counted, grid, &from.positions, &from.velocities, &from.weights,
                                    0, 0, &mixtures);
        if (status == VTKP_OK)
            status = vtkp_particles_sample(counted, mixtures, 1, &to.positions, &to.velocities,
                                           &to.weights);
        ledger.calls_left = 0;
        if (status != VTKP_OK) {
            assert_int_equal(status, VTKP_ERROR_MEMORY);
            assert_non_null(strstr(vtkp_message(counted), "out of memory"));
        }
        vtkp_dataset_destroy(mixtures);
        vtkp_context_destroy(counted);
        assert_int_equal(ledger.held, 0);
    }
    assert_true(failures > 40);
    assert_same_particles(&expected, &drawn);
}

RUN_TESTS(LISTED(the_first_bad_particle_is_named), LISTED(sums_that_overflow_are_refused),
          LISTED(wrong_calls_to_fit_are_refused), LISTED(wrong_calls_to_sample_are_refused),
          LISTED(damaged_mixtures_are_refused), LISTED(progress_is_told_and_can_cancel),
          LISTED(each_allocation_may_fail))
