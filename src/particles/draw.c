#include "particles/draw.h"

#include "particles/random.h"

enum {
    /* From so many normal numbers on, their covariance is safe to invert in three dimensions. */
    FEWEST_TO_WHITEN = 8,
    /* An attempt fails less than one time in three, so the last is never reached. */
    MOST_ATTEMPTS = 64,
    /* Even a light Gaussian gets this many particles, to show its shape, if the quota allows. */
    WANTED_PER_GAUSSIAN = 32,
};

/* Velocities are stretched by a factor of at most 4, which magnifies their rounding errors too. */
static const double LEAST_VARIANCE_SHARE = 1.0 / 16;

/* The particles of one Gaussian. Their velocities are `mean`, plus `matrix` times the distance of
 * their normal numbers from `centre`. */
struct group {
    int64_t count;
    struct vtkp_random random;
    double weight; /* It is the weight of each particle. */
    double mean[3], centre[3];
    struct vtkp_matrix3 matrix;
    double variance; /* It is summed over the axes. */
};

struct drawing {
    struct vtkp_batch batch;
    const struct vtkp_draw_input *input;
    const struct vtkp_quota *quota;
    struct vtkp_table_row first_row;
    struct vtkp_gaussian whole;
    struct vtkp_random random;
    uint64_t phases[3]; /* They shift the sequence of positions. */
    int group_count;
    struct group groups[VTKP_PARTICLES_MAX_GAUSSIANS];
};

static void fill_with_normals(struct drawing *drawing, struct vtkp_random *random, int64_t left)
{
    struct vtkp_batch *batch = &drawing->batch;
    const int count = (int)VTKP_MIN(left, VTKP_BATCH), axes = drawing->input->table->velocity_axes;
    for (int axis = 0; axis < axes; axis++)
        vtkp_random_normals(random, (count + 1) / 2, batch->velocities[axis]);
    for (int i = 0; i < count; i++)
        batch->weights[i] = 1;
    vtkp_end_batch(batch, count, axes);
}

static struct vtkp_gaussian measure_normals(struct drawing *drawing, const struct group *group)
{
    struct vtkp_random random = group->random;
    struct vtkp_gaussian_sum sum;
    sum.count = 0;
    for (int64_t done = 0; done < group->count; done += VTKP_BATCH) {
        fill_with_normals(drawing, &random, group->count - done);
        vtkp_add_gaussian(
            &sum, drawing->input->kernels->measure(&drawing->batch, drawing->batch.weights));
    }
    return vtkp_total_gaussian(&sum);
}

static void stretch(struct group *group, double factor)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            group->matrix.at[i][j] *= factor;
}

/* The group gets the Gaussian's mass and mean. From two particles on it also gets its energy, and
 * with enough of them its whole covariance. */
static void add_group(struct drawing *drawing, const struct vtkp_gaussian *gaussian, int64_t count)
{
    struct group *group = &drawing->groups[drawing->group_count++];
    *group = (struct group){ count, .weight = gaussian->weight / (double)count,
                             .variance = count > 1 ? vtkp_trace(&gaussian->covariance) : 0 };
    memcpy(group->mean, gaussian->mean, sizeof group->mean);
    double variance = 0;
    for (int attempt = 0;
         attempt < MOST_ATTEMPTS && variance < LEAST_VARIANCE_SHARE * group->variance; attempt++) {
        group->random.state = vtkp_random_bits(&drawing->random);
        group->matrix = vtkp_cholesky(&gaussian->covariance);
        const struct vtkp_gaussian normals = measure_normals(drawing, group);
        memcpy(group->centre, normals.mean, sizeof group->centre);
        if (count >= FEWEST_TO_WHITEN) {
            const struct vtkp_matrix3 lower = vtkp_cholesky(&normals.covariance);
            const struct vtkp_matrix3 whitener = vtkp_invert_triangle(&lower);
            group->matrix = vtkp_matrix_product(&group->matrix, &whitener);
        }
        const struct vtkp_matrix3 spread = vtkp_matrix_product(&group->matrix, &normals.covariance);
        variance = 0;
        for (int i = 0; i < 3; i++)
            variance += vtkp_dot(spread.at[i], group->matrix.at[i]);
    }
    stretch(group, variance > 0 ? sqrt(group->variance / variance) : 0);
}

/* Each Gaussian gets `base` particles and its share of the rest, rounded up or down at random. */
static void add_gaussians(struct drawing *drawing, int64_t base)
{
    const struct vtkp_table_cell *cell = &drawing->quota->cell;
    const int64_t rest = drawing->quota->count - base * cell->rows;
    const double phase = vtkp_fraction_of(vtkp_random_bits(&drawing->random));
    double share = 0;
    for (int64_t k = 0, given = 0; k < cell->rows; k++) {
        const struct vtkp_gaussian gaussian =
            vtkp_get_row(drawing->input->table, cell->first_row + k).gaussian;
        share += gaussian.weight / drawing->whole.weight;
        const int64_t end =
            k + 1 == cell->rows ? rest : VTKP_MIN((int64_t)(share * (double)rest + phase), rest);
        if (base + end > given)
            add_group(drawing, &gaussian, base + end - given);
        given = end;
    }
}

/* With equal weights, the Gaussians' masses are rounded to whole particles. One shift and one
 * factor for all axes give the cell its momentum and energy again, and keep cold beams cold.
 * Returns false if the particles are too few to show the cell's spread, as when all fall into one
 * cold beam. */
static bool equalise_weights(struct drawing *drawing)
{
    const struct vtkp_gaussian *whole = &drawing->whole;
    struct vtkp_gaussian drawn = { .weight = 0 };
    for (int g = 0; g < drawing->group_count; g++) {
        const struct group *group = &drawing->groups[g];
        struct vtkp_gaussian part = { (double)group->count,
                                      .covariance.at[0][0] = group->variance };
        for (int i = 0; i < 3; i++)
            part.mean[i] = group->mean[i] - whole->mean[i];
        drawn = vtkp_merge_gaussians(&drawn, &part);
    }
    const double wanted = vtkp_trace(&whole->covariance), variance = vtkp_trace(&drawn.covariance);
    if (!(variance > LEAST_VARIANCE_SHARE * wanted))
        return false;
    const double factor = sqrt(wanted / variance);
    for (int g = 0; g < drawing->group_count; g++) {
        struct group *group = &drawing->groups[g];
        group->weight = whole->weight / (double)drawing->quota->count;
        for (int i = 0; i < 3; i++)
            group->mean[i] =
                whole->mean[i] + factor * (group->mean[i] - whole->mean[i] - drawn.mean[i]);
        stretch(group, factor);
    }
    return true;
}

/* Tells whether each Gaussian's particles get a weight of their own. That keeps a light, fast
 * Gaussian from being lost or from heating the others. But a code whose particles all weigh the
 * same must get such particles back. */
static bool weighs_gaussians_apart(const struct vtkp_quota *quota)
{
    const struct vtkp_table_cell *cell = &quota->cell;
    return !cell->is_kept && cell->rows > 1 && quota->count >= 2 * cell->rows &&
           !(cell->has_equal_weights && quota->count >= cell->particles);
}

static void plan_velocities(struct drawing *drawing)
{
    const struct vtkp_quota *quota = drawing->quota;
    drawing->group_count = 0;
    if (!quota->cell.is_kept && quota->cell.rows > 1 && drawing->whole.weight > 0) {
        const int64_t affordable = VTKP_MAX(quota->count / (4 * quota->cell.rows), 2);
        const bool is_apart = weighs_gaussians_apart(quota);
        add_gaussians(drawing, is_apart ? VTKP_MIN(affordable, WANTED_PER_GAUSSIAN) : 0);
        if (is_apart || equalise_weights(drawing))
            return;
    }
    drawing->group_count = 0;
    add_group(drawing, &drawing->whole, quota->count);
}

/* Multiples of an irrational number fill a cell more evenly than random places do, for each
 * Gaussian too. That keeps noise out of the charge density. */
static void spread_positions(const struct drawing *drawing, int axis, int64_t done, double *x)
{
    /* These are the fractions of the golden ratio and of the roots of 2 and 3. */
    static const uint64_t steps[3] = { 0x9E3779B97F4A7C15, 0x6A09E667F3BCC909, 0xBB67AE8584CAA73B };
    const double centre = drawing->first_row.point[axis], size = drawing->first_row.cell_size[axis];
    /* No rounding may carry a particle across a face: not that to the destination's type, and not
     * that of its distance from an origin 2^31 cells away. */
    const double margin =
        0x1p-19 * size +
        2 * vtkp_epsilon_of(&drawing->input->destination->positions) * (fabs(centre) + size);
    const double width = VTKP_MAX(size - 2 * margin, 0);
    for (int i = 0; i < drawing->batch.count; i++) {
        const uint64_t turn = drawing->phases[axis] + (uint64_t)(done + i) * steps[axis];
        x[i] = centre + width * (vtkp_fraction_of(turn) - 0.5);
    }
}

/* A cell that was kept does not record its centre, so its new particles take the places of old. */
static void reuse_positions(const struct drawing *drawing, int axis, int64_t done, double *x)
{
    vtkp_load_column(&drawing->input->table->columns[VTKP_COLUMN_POINT], axis,
                     drawing->quota->cell.first_row + done, drawing->batch.count, x);
}

static void store_batch(const struct drawing *drawing, const struct group *group, int64_t done)
{
    const struct vtkp_particle_views *to = drawing->input->destination;
    const struct vtkp_batch *normals = &drawing->batch;
    const int64_t first = drawing->quota->first + done;
    const int count = normals->count;
    double values[VTKP_BATCH];
    for (int axis = 0; axis < drawing->input->table->position_axes; axis++) {
        (drawing->quota->cell.is_kept ? reuse_positions : spread_positions)(drawing, axis, done,
                                                                            values);
        vtkp_store_column(&to->positions, axis, first, count, values);
    }
    for (int axis = 0; axis < normals->axes; axis++) {
        for (int i = 0; i < count; i++) {
            double deviation = 0;
            for (int j = 0; j <= axis; j++)
                deviation +=
                    group->matrix.at[axis][j] * (normals->velocities[j][i] - group->centre[j]);
            values[i] = group->mean[axis] + deviation;
        }
        vtkp_store_column(&to->velocities, axis, first, count, values);
    }
    for (int i = 0; i < count; i++)
        values[i] = group->weight;
    if (to->has_weights)
        vtkp_store_column(&to->weights, 0, first, count, values);
}

static bool returns_kept_particles(const struct vtkp_quota *quota)
{
    return quota->cell.is_kept && quota->count >= quota->cell.rows;
}

/* If the quota is larger, kept particles are split into copies that share their weight. */
static int64_t copies_of(const struct vtkp_quota *quota, int64_t particle)
{
    return quota->count / quota->cell.rows + (particle < quota->count % quota->cell.rows);
}

static void store_kept_particles(const struct vtkp_draw_input *input,
                                 const struct vtkp_quota *quota)
{
    const struct vtkp_particle_views *to = input->destination;
    for (int64_t particle = 0, next = quota->first; particle < quota->cell.rows; particle++) {
        const struct vtkp_table_row row =
            vtkp_get_row(input->table, quota->cell.first_row + particle);
        const int64_t copies = copies_of(quota, particle);
        const double weight = row.gaussian.weight / (double)copies;
        for (const int64_t end = next + copies; next < end; next++) {
            for (int axis = 0; axis < input->table->position_axes; axis++)
                vtkp_store_column(&to->positions, axis, next, 1, &row.point[axis]);
            for (int axis = 0; axis < input->table->velocity_axes; axis++)
                vtkp_store_column(&to->velocities, axis, next, 1, &row.gaussian.mean[axis]);
            if (to->has_weights)
                vtkp_store_column(&to->weights, 0, next, 1, &weight);
        }
    }
}

bool vtkp_draw_cell(const struct vtkp_draw_input *input, const struct vtkp_quota *quota)
{
    if (returns_kept_particles(quota)) {
        store_kept_particles(input, quota);
        return true;
    }
    struct drawing drawing;
    drawing.input = input;
    drawing.quota = quota;
    drawing.first_row = vtkp_get_row(input->table, quota->cell.first_row);
    drawing.whole = vtkp_merge_rows(input->table, &quota->cell);
    if (!vtkp_is_finite_gaussian(&drawing.whole))
        return false;
    /* The stream depends on what the cell is, not on its number, so ranks can share a seed. */
    drawing.random.state = input->seed;
    for (int axis = 0; axis < 3; axis++) {
        vtkp_stir_random(&drawing.random, drawing.first_row.point[axis]);
        vtkp_stir_random(&drawing.random, drawing.first_row.gaussian.mean[axis]);
    }
    for (int axis = 0; axis < 3; axis++)
        drawing.phases[axis] = vtkp_random_bits(&drawing.random);
    plan_velocities(&drawing);

    int64_t done = 0;
    for (int g = 0; g < drawing.group_count; g++) {
        struct group *group = &drawing.groups[g];
        for (const int64_t end = done + group->count; done < end; done += drawing.batch.count) {
            fill_with_normals(&drawing, &group->random, end - done);
            store_batch(&drawing, group, done);
        }
    }
    return true;
}

struct vtkp_range vtkp_drawn_weights(const struct vtkp_mixture_table *table,
                                     const struct vtkp_quota *quota)
{
    if (!returns_kept_particles(quota)) {
        const double weight = vtkp_merge_rows(table, &quota->cell).weight / (double)quota->count;
        return (struct vtkp_range){ weighs_gaussians_apart(quota) ? 0 : weight, weight };
    }
    struct vtkp_range range = VTKP_EMPTY_RANGE;
    for (int64_t particle = 0; particle < quota->cell.rows; particle++) {
        const double weight =
            vtkp_get_row(table, quota->cell.first_row + particle).gaussian.weight /
            (double)copies_of(quota, particle);
        range = (struct vtkp_range){ VTKP_MIN(range.low, weight), VTKP_MAX(range.high, weight) };
    }
    return range;
}
