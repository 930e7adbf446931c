#include "plasma.h"

#include "dataset/dataset.h"
#include "particles/columns.h"

double uniform(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return ((double)(state >> 24) + 0.5) * 0x1p-40;
}

/* A sum of twelve uniform numbers is nearly normal, and needs no function that differs between
 * platforms. */
double normal(void)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += uniform();
    return sum;
}

struct beam beam_of(double speed, double thermal_speed)
{
    return (struct beam){ { speed },
                          { { thermal_speed }, { 0, thermal_speed }, { 0, 0, thermal_speed } } };
}

static int position_axes_of(const struct plasma *plasma)
{
    return 1 + (plasma->cells[1] > 0) + (plasma->cells[2] > 0);
}

static int64_t cell_count_of(const struct plasma *plasma)
{
    return plasma->cells[0] * VTKP_MAX(plasma->cells[1], 1) * VTKP_MAX(plasma->cells[2], 1);
}

struct plasma empty_plasma(const int64_t cells[3], int velocity_axes, int64_t capacity)
{
    const size_t size = (size_t)(capacity + 1) * sizeof(struct particle);
    return (struct plasma){
        { cells[0], cells[1], cells[2] }, velocity_axes, memset(test_memory(size), 0, size), 0
    };
}

void add_beam(struct plasma *plasma, int64_t cell, int64_t count, struct beam beam)
{
    for (int64_t i = 0; i < count; i++) {
        struct particle *particle = &plasma->particles[plasma->count++];
        int64_t rest = cell >= 0 ? cell : (int64_t)(uniform() * (double)cell_count_of(plasma));
        for (int axis = 0; axis < position_axes_of(plasma); rest /= plasma->cells[axis++])
            particle->x[axis] = (double)(rest % plasma->cells[axis]) + uniform();
        memcpy(particle->v, beam.mean, (size_t)plasma->velocity_axes * sizeof(double));
        for (int j = 0; j < plasma->velocity_axes; j++) {
            const double z = normal();
            for (int axis = 0; axis < plasma->velocity_axes; axis++)
                particle->v[axis] += beam.spread[axis][j] * z;
        }
        particle->w = 1;
    }
}

void shuffle(struct plasma *plasma)
{
    for (int64_t i = plasma->count - 1; i > 0; i--) {
        struct particle *other = &plasma->particles[(int64_t)(uniform() * (double)(i + 1))];
        const struct particle own = plasma->particles[i];
        plasma->particles[i] = *other;
        *other = own;
    }
}

struct plasma varied_plasma(int position_axes, int velocity_axes, int64_t count)
{
    static const int64_t cells[3][3] = { { 24 }, { 6, 4 }, { 4, 3, 2 } };
    struct plasma plasma = empty_plasma(cells[position_axes - 1], velocity_axes, count);
    for (int64_t cell = 0; cell < 24; cell++) {
        const int64_t size = (count - plasma.count + 1) / 2, fast = size / 4;
        add_beam(&plasma, cell * 7 % 24, size - fast, beam_of(-1, 1));
        add_beam(&plasma, cell * 7 % 24, fast, beam_of(3 + uniform(), 0.3));
    }
    for (int64_t i = 0; i < plasma.count; i++)
        plasma.particles[i].w = 0.1 + uniform();
    shuffle(&plasma);
    return plasma;
}

struct views views_of(const struct plasma *plasma)
{
    const struct particle *first = plasma->particles;
    return (struct views){
        vtkp_member(VTKP_FLOAT64, first->x, plasma->count, position_axes_of(plasma), sizeof *first),
        vtkp_member(VTKP_FLOAT64, first->v, plasma->count, plasma->velocity_axes, sizeof *first),
        vtkp_member(VTKP_FLOAT64, &first->w, plasma->count, 1, sizeof *first),
    };
}

vtkp_dataset *grid_of(const struct plasma *plasma)
{
    const int64_t *cells = plasma->cells;
    vtkp_dataset *grid;
    ASSERT_OK(vtkp_image_create(context, DIMS(cells[0] + 1, cells[1] + 1, cells[2] + 1), NULL, NULL,
                                &grid));
    return owned(grid);
}

int try_fit(const struct plasma *plasma, int most, int64_t fewest, vtkp_dataset **mixtures)
{
    const struct views views = views_of(plasma);
    const int status =
        vtkp_particles_fit(context, grid_of(plasma), &views.positions, &views.velocities,
                           &views.weights, most, fewest, mixtures);
    assert_true((status == VTKP_OK) == (*mixtures != NULL));
    if (status == VTKP_OK)
        owned(*mixtures);
    return status;
}

vtkp_dataset *fitted(const struct plasma *plasma)
{
    vtkp_dataset *mixtures;
    ASSERT_OK(try_fit(plasma, 0, 0, &mixtures));
    return mixtures;
}

int try_sample(const vtkp_dataset *mixtures, int64_t seed, const struct plasma *into)
{
    const struct views views = views_of(into);
    return vtkp_particles_sample(context, mixtures, seed, &views.positions, &views.velocities,
                                 &views.weights);
}

struct plasma sampled(const vtkp_dataset *mixtures, const struct plasma *like, int64_t count,
                      int64_t seed)
{
    struct plasma drawn = empty_plasma(like->cells, like->velocity_axes, count);
    drawn.count = count;
    for (int64_t i = 0; i < count; i++)
        drawn.particles[i].w = (double)NAN; /* One that is left out spoils the sums. */
    ASSERT_OK(try_sample(mixtures, seed, &drawn));
    return drawn;
}

int64_t fact_of(const vtkp_dataset *mixtures, int fact)
{
    int64_t value;
    ASSERT_OK(vtkp_particles_query(context, mixtures, fact, &value));
    return value;
}

int64_t points_in(const vtkp_dataset *mixtures)
{
    return vtkp_point_count(mixtures);
}

double value_in(const vtkp_dataset *mixtures, const char *name, int64_t point, int component)
{
    const struct vtkp_named_array *array =
        vtkp_array_called(mixtures, strcmp(name, "points") ? VTKP_POINT_DATA : VTKP_GEOMETRY, name);
    assert_non_null(array);
    assert_in_range(point, 0, array->view.tuples - 1);
    return vtkp_value_at(&array->view, point, component);
}

/* Mass, momentum and twice the energy. */
struct sums {
    long double of[5];
};

static struct sums *no_sums(const struct plasma *plasma)
{
    const size_t size = (size_t)cell_count_of(plasma) * sizeof(struct sums);
    return memset(test_memory(size), 0, size);
}

static void add_particle(const struct plasma *plasma, struct sums *sums,
                         const struct particle *particle, double variance)
{
    int64_t cell = 0;
    for (int axis = position_axes_of(plasma) - 1; axis >= 0; axis--) {
        assert_true(particle->x[axis] >= 0 && particle->x[axis] < (double)plasma->cells[axis]);
        cell = cell * plasma->cells[axis] + (int64_t)particle->x[axis];
    }
    const long double weight = (long double)particle->w;
    sums[cell].of[0] += weight;
    sums[cell].of[4] += weight * (long double)variance;
    for (int axis = 0; axis < 3; axis++) {
        const long double speed = (long double)particle->v[axis];
        sums[cell].of[1 + axis] += weight * speed;
        sums[cell].of[4] += weight * speed * speed;
    }
}

static const struct sums *sums_of(const struct plasma *plasma)
{
    struct sums *sums = no_sums(plasma);
    for (int64_t i = 0; i < plasma->count; i++)
        add_particle(plasma, sums, &plasma->particles[i], 0);
    return sums;
}

static void compare_sums(const struct plasma *plasma, const struct sums *found)
{
    const struct sums *wanted = sums_of(plasma);
    for (int64_t cell = 0; cell < cell_count_of(plasma); cell++)
        for (int i = 0; i < 5; i++) {
            const long double *of = wanted[cell].of, gap = fabsl(found[cell].of[i] - of[i]);
            const long double scale = i % 4 == 0 ? of[i] : sqrtl(of[0] * of[4]);
            if (!(gap <= 1e-12L * scale))
                fail_msg("sum %d of cell %d is off by %Lg of %Lg", i, (int)cell, gap, scale);
        }
}

void assert_conserved(const struct plasma *before, const struct plasma *after)
{
    compare_sums(before, sums_of(after));
}

void assert_mixtures_conserve(const struct plasma *before, const vtkp_dataset *mixtures)
{
    struct sums *sums = no_sums(before);
    for (int64_t point = 0; point < points_in(mixtures); point++) {
        struct particle mean = { .w = value_in(mixtures, "weight", point, 0) };
        double variance = 0;
        for (int axis = 0; axis < 3; axis++) {
            mean.x[axis] = value_in(mixtures, "points", point, axis);
            mean.v[axis] = value_in(mixtures, "velocity", point, axis);
            if (axis < before->velocity_axes)
                variance += value_in(mixtures, "covariance", point, axis);
        }
        add_particle(before, sums, &mean, variance);
    }
    compare_sums(before, sums);
}

void assert_round_trips(const struct plasma *plasma, const vtkp_dataset *mixtures)
{
    assert_mixtures_conserve(plasma, mixtures);
    assert_int_equal(fact_of(mixtures, VTKP_PARTICLES_COUNT), plasma->count);
    const int64_t least = fact_of(mixtures, VTKP_PARTICLES_MIN_COUNT);
    const int64_t counts[] = { least, 3 * least + 1, plasma->count, plasma->count * 5 / 4 + 7 };
    for (size_t i = 0; i < VTKP_COUNT_OF(counts); i++) {
        const struct plasma drawn = sampled(mixtures, plasma, counts[i], (int64_t)i);
        assert_conserved(plasma, &drawn);
    }
}

void assert_same_particles(const struct plasma *a, const struct plasma *b)
{
    assert_int_equal(a->count, b->count);
    assert_int_equal(memcmp((const void *)a->particles, (const void *)b->particles,
                            (size_t)a->count * sizeof(struct particle)),
                     0);
}

void assert_near(double value, double expected, double tolerance, const char *what, int line)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("line %d: %s is %.17g, not within %g of %.17g", line, what, value, tolerance,
                 expected);
}

vtkp_dataset *loaded(const char *path, int64_t part)
{
    vtkp_reader *reader, *part_reader = NULL;
    vtkp_dataset *dataset;
    ASSERT_OK(vtkp_reader_open(context, path, &reader));
    if (part >= 0)
        ASSERT_OK(vtkp_reader_open_part(reader, part, &part_reader));
    ASSERT_OK(vtkp_read_dataset(part_reader ? part_reader : reader, &dataset));
    vtkp_reader_close(part_reader);
    vtkp_reader_close(reader);
    return owned(dataset);
}
