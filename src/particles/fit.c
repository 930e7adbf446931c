/* Fits all cells on the pool. Since the number of points is known only afterwards, each task first
 * packs its mixtures, and a second round of tasks fills the dataset. */
#include "base/number.h"
#include "dataset/validate.h"
#include "parallel/tasks.h"
#include "particles/cell.h"
#include "particles/table.h"

enum {
    /* Eight follow the vortices of a two-stream instability; few cells ask for more. */
    USUAL_MAX_GAUSSIANS = 8,
    /* From fewer particles, even the temperature is known to no better than a third. */
    USUAL_MIN_PARTICLES = 16,
    /* A task takes about a millisecond. */
    PARTICLES_PER_TASK = 1 << 14,
};

/* For each cell that was fitted, a task packs this and then the numbers of each Gaussian. */
struct packed_cell {
    int16_t gaussians;
    bool has_equal_weights;
    float log_likelihood, misfit;
};

struct task_result {
    uint8_t *packed;
    int64_t first_row, rows;
};

struct fit {
    struct vtkp_call call;
    struct vtkp_particle_views particles;
    struct vtkp_particle_grid grid;
    struct vtkp_bins bins;
    struct vtkp_fit_input input;
    int64_t min_particles, task_count;
    struct task_result *results;
    struct vtkp_mixture_table table;
};

/* A task has the cells whose last particle lies in its part of the list. */
static int64_t first_cell_of(const struct fit *fit, int64_t task)
{
    int64_t low = 0, high = fit->grid.cells;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (fit->bins.ends[middle] > task * PARTICLES_PER_TASK)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void pack(const struct vtkp_cell_fit *cell, size_t axes, struct vtkp_buffer *packed)
{
    const struct packed_cell head = { (int16_t)cell->mixture.count, cell->has_equal_weights,
                                      cell->log_likelihood, cell->misfit };
    vtkp_append(packed, &head, sizeof head);
    for (int k = 0; k < head.gaussians; k++) {
        const struct vtkp_gaussian *gaussian = &cell->mixture.gaussians[k];
        vtkp_append(packed, &gaussian->weight, sizeof(double));
        vtkp_append(packed, gaussian->mean, axes * sizeof(double));
        for (size_t i = 0; i < axes; i++)
            vtkp_append(packed, gaussian->covariance.at[i], (i + 1) * sizeof(double));
    }
}

static void unpack(const uint8_t **packed, void *to, size_t size)
{
    memcpy(to, *packed, size);
    *packed += size;
}

/* It leaves out the covariance's upper triangle, which a table does not store. */
static struct vtkp_gaussian unpack_gaussian(const uint8_t **packed, size_t axes)
{
    struct vtkp_gaussian gaussian = { .weight = 0 };
    unpack(packed, &gaussian.weight, sizeof(double));
    unpack(packed, gaussian.mean, axes * sizeof(double));
    for (size_t i = 0; i < VTKP_MIN(axes, 3); i++)
        unpack(packed, gaussian.covariance.at[i], (i + 1) * sizeof(double));
    return gaussian;
}

static int fit_cells(void *state, const struct vtkp_call *call, int64_t task)
{
    const struct fit *fit = state;
    struct vtkp_worker *worker = call->workspace->workers;
    struct vtkp_buffer *packed = &worker->shuffled;
    struct task_result *result = &fit->results[task];
    uint8_t *scratch = vtkp_buffer_reuse(&worker->gathered, vtkp_cell_scratch_size(&fit->input));
    if (!scratch || !vtkp_buffer_reuse(packed, sizeof(struct packed_cell)))
        return VTKP_OUT_OF_MEMORY(call->error);
    const int64_t end = first_cell_of(fit, task + 1);
    for (int64_t cell = first_cell_of(fit, task); cell < end; cell++) {
        if (vtkp_bin_size(&fit->bins, cell) < fit->min_particles) {
            result->rows += vtkp_bin_size(&fit->bins, cell);
            continue;
        }
        struct vtkp_cell_fit fitted;
        if (!vtkp_fit_cell(&fit->input, cell, scratch, &fitted))
            return VTKP_FAIL(call->error, VTKP_ERROR_DATA,
                             "cell %" PRId64 ": its mass or energy is too large for a Float64",
                             cell);
        pack(&fitted, (size_t)fit->table.velocity_axes, packed);
        result->rows += fitted.mixture.count;
    }
    VTKP_TRY(vtkp_buffer_status(packed, call->error));
    result->packed = vtkp_allocate(call->allocator, packed->size);
    if (!result->packed)
        return VTKP_OUT_OF_MEMORY(call->error);
    memcpy(result->packed, packed->bytes, packed->size);
    return VTKP_OK;
}

static int count_rows(void *state, int64_t task)
{
    struct fit *fit = state;
    const int64_t total = fit->particles.positions.tuples;
    fit->results[task].first_row = fit->table.rows;
    fit->table.rows += fit->results[task].rows;
    return vtkp_report_progress(&fit->call, VTKP_MIN((task + 1) * PARTICLES_PER_TASK, total),
                                total);
}

/* These two return how many rows they have put, from `index` on. */

static int64_t put_particles(const struct fit *fit, struct vtkp_table_row *row, int64_t index)
{
    const struct vtkp_particle_views *views = &fit->particles;
    for (; row->number < row->cell_particles; row->number++) {
        const int64_t particle =
            vtkp_binned_particle(&fit->bins, vtkp_bin_start(&fit->bins, row->cell) + row->number);
        for (int axis = 0; axis < fit->table.position_axes; axis++)
            row->point[axis] = vtkp_value_at(&views->positions, particle, axis);
        for (int axis = 0; axis < fit->table.velocity_axes; axis++)
            row->gaussian.mean[axis] = vtkp_value_at(&views->velocities, particle, axis);
        row->gaussian.weight = views->has_weights ? vtkp_value_at(&views->weights, particle, 0) : 1;
        vtkp_put_row(&fit->table, index + row->number, row);
    }
    return row->number;
}

static int64_t put_gaussians(const struct fit *fit, struct vtkp_table_row *row, int64_t index,
                             const uint8_t **packed)
{
    struct packed_cell head;
    unpack(packed, &head, sizeof head);
    row->log_likelihood = head.log_likelihood;
    row->has_equal_weights = head.has_equal_weights;
    row->misfit = head.misfit;
    for (; row->number < head.gaussians; row->number++) {
        row->gaussian = unpack_gaussian(packed, (size_t)fit->table.velocity_axes);
        vtkp_put_row(&fit->table, index + row->number, row);
    }
    return row->number;
}

static int put_cells(void *state, const struct vtkp_call *call VTKP_UNUSED, int64_t task)
{
    const struct fit *fit = state;
    const uint8_t *packed = fit->results[task].packed;
    const int64_t end = first_cell_of(fit, task + 1);
    int64_t index = fit->results[task].first_row;
    for (int64_t cell = first_cell_of(fit, task); cell < end; cell++) {
        const int64_t count = vtkp_bin_size(&fit->bins, cell);
        if (count == 0)
            continue;
        struct vtkp_table_row row = { .is_kept = count < fit->min_particles,
                                      .cell_particles = count,
                                      .cell = cell };
        vtkp_cell_centre(&fit->grid, cell, row.point);
        for (int axis = 0; axis < 3; axis++)
            row.cell_size[axis] = fit->grid.along[axis].size;
        index += row.is_kept ? put_particles(fit, &row, index)
                             : put_gaussians(fit, &row, index, &packed);
    }
    return VTKP_OK;
}

static int fit_particles(vtkp_context *context, struct fit *fit, const vtkp_dataset *grid,
                         vtkp_dataset **mixtures)
{
    const struct vtkp_call *call = &fit->call;
    struct vtkp_particle_views *views = &fit->particles;
    int status = vtkp_make_particle_grid(grid, &views->positions, &fit->grid, call->error);
    VTKP_TRY(vtkp_blame(call->error, status, "the grid"));
    VTKP_TRY(
        vtkp_blame(call->error, vtkp_make_addressable(call, &views->positions), "the positions"));
    VTKP_TRY(
        vtkp_blame(call->error, vtkp_make_addressable(call, &views->velocities), "the velocities"));
    VTKP_TRY(vtkp_blame(call->error, vtkp_make_addressable(call, &views->weights), "the weights"));
    VTKP_TRY(vtkp_sort_into_bins(call, &fit->grid, views, &fit->bins));

    fit->table.position_axes = fit->grid.axes;
    fit->table.velocity_axes = vtkp_width(&views->velocities.array);
    const int64_t count = vtkp_divide_up(views->positions.tuples, PARTICLES_PER_TASK);
    fit->results = vtkp_allocate_zeros(call->allocator, count, sizeof *fit->results);
    if (!fit->results)
        return VTKP_OUT_OF_MEMORY(call->error);
    fit->task_count = count;
    VTKP_TRY(
        vtkp_run_tasks(call, &(struct vtkp_tasks){ count, count, fit, fit_cells, count_rows }));
    VTKP_TRY(vtkp_create_table(context, &fit->table, mixtures));
    return vtkp_run_tasks(call, &(struct vtkp_tasks){ count, count, fit, put_cells, NULL });
}

static int check_arguments(vtkp_context *context, const vtkp_dataset *grid, int max_gaussians,
                           int64_t min_particles, vtkp_dataset **mixtures)
{
    if (!mixtures)
        return VTKP_REFUSE(&context->error, "the place for the dataset is NULL");
    if (max_gaussians < 0 || max_gaussians > VTKP_PARTICLES_MAX_GAUSSIANS)
        return VTKP_REFUSE(&context->error, "max_gaussians is %d, but must be from 0 to %d",
                           max_gaussians, VTKP_PARTICLES_MAX_GAUSSIANS);
    if (min_particles < 0 || min_particles > INT32_MAX)
        return VTKP_REFUSE(&context->error,
                           "min_particles is %" PRId64 ", but must be from 0 to %" PRId32,
                           min_particles, INT32_MAX);
    return vtkp_blame(&context->error, vtkp_check_writable(context, grid), "the grid");
}

int vtkp_particles_fit(vtkp_context *context, const vtkp_dataset *grid, const vtkp_array *positions,
                       const vtkp_array *velocities, const vtkp_array *weights, int max_gaussians,
                       int64_t min_particles, vtkp_dataset **mixtures)
{
    if (mixtures)
        *mixtures = NULL;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct fit fit = { .call = vtkp_call_of(context) };
    fit.min_particles = min_particles ? min_particles : USUAL_MIN_PARTICLES;
    fit.input = (struct vtkp_fit_input){
        &fit.particles,
        &fit.bins,
        vtkp_mixture_kernels_for((int)vtkp_option(&context->options, VTKP_OPT_CPU)),
        max_gaussians ? max_gaussians : USUAL_MAX_GAUSSIANS,
    };
    vtkp_dataset *made = NULL;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    int status = check_arguments(context, grid, max_gaussians, min_particles, mixtures);
    if (status == VTKP_OK)
        status =
            vtkp_open_particle_views(&fit.call, positions, velocities, weights, &fit.particles);
    if (status == VTKP_OK)
        status = fit_particles(context, &fit, grid, &made);
    vtkp_leave_default_arithmetic(&host);

    for (int64_t task = 0; task < fit.task_count; task++)
        vtkp_release(&context->allocator, fit.results[task].packed);
    vtkp_release(&context->allocator, fit.results);
    vtkp_free_bins(&fit.call, &fit.bins);
    vtkp_close_particle_views(&fit.call, &fit.particles);
    if (status == VTKP_OK) {
        *mixtures = made;
    } else {
        vtkp_dataset_destroy(made);
        context->creation_error = context->error;
    }
    return status;
}
