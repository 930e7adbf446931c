/* Draws the particles of all cells on the pool, and answers queries about a dataset of mixtures. */
#include "base/number.h"
#include "dataset/validate.h"
#include "parallel/tasks.h"
#include "particles/draw.h"

/* A task takes about a millisecond. */
enum { PARTICLES_PER_TASK = 1 << 14 };

struct sample {
    struct vtkp_call call;
    struct vtkp_mixture_table table;
    struct vtkp_particle_totals totals;
    struct vtkp_particle_views destination;
    struct vtkp_draw_input input;
    /* It has the quota before the first cell of each task, and then that after the last cell. */
    struct vtkp_quota *starts;
};

static int open_mixtures(vtkp_context *context, const vtkp_dataset *mixtures, struct sample *sample)
{
    int status = vtkp_check_writable(context, mixtures);
    if (status == VTKP_OK)
        status = vtkp_open_table(&sample->call, mixtures, &sample->table);
    if (status == VTKP_OK)
        status = vtkp_check_rows(&sample->table, &context->error);
    if (status == VTKP_OK)
        status = vtkp_total_particles(&sample->table, &sample->totals, &context->error);
    return vtkp_blame(&context->error, status, "the mixtures");
}

static int check_destination(const struct vtkp_view *view, int components, const char *name,
                             struct vtkp_error *error)
{
    const vtkp_array *array = &view->array;
    if (!vtkp_is_in_memory(array) || vtkp_is_integer_type(array->type))
        return VTKP_REFUSE(error, "the %s must be floats in memory, without padding", name);
    if (array->components != components)
        return VTKP_REFUSE(error, "the %s have %d components, but %d were fitted", name,
                           array->components, components);
    bool overlaps = components > 1 && !array->component_data && array->component_stride == 0;
    for (int axis = 0; axis < 3; axis++)
        overlaps |= array->extent[axis] > 1 && array->stride[axis] == 0;
    return overlaps && view->tuples > 0
               ? VTKP_REFUSE(error, "the %s have a stride of 0, so values would share memory", name)
               : VTKP_OK;
}

static int check_destinations(const struct sample *sample, struct vtkp_error *error)
{
    const struct vtkp_particle_views *to = &sample->destination;
    VTKP_TRY(check_destination(&to->positions, sample->table.position_axes, "positions", error));
    VTKP_TRY(check_destination(&to->velocities, sample->table.velocity_axes, "velocities", error));
    if (to->has_weights)
        VTKP_TRY(check_destination(&to->weights, 1, "weights", error));
    if (to->positions.tuples < sample->totals.least)
        return VTKP_REFUSE(error,
                           "%" PRId64 " particles are too few: it takes %" PRId64
                           " to give each cell its momentum and energy",
                           to->positions.tuples, sample->totals.least);
    if (to->positions.tuples > 0 && sample->totals.all == 0)
        return VTKP_REFUSE(error, "the mixtures are empty, so no particle can be drawn");
    return VTKP_OK;
}

static int check_weights_are_equal(const struct sample *sample, struct vtkp_quota quota)
{
    struct vtkp_range all = VTKP_EMPTY_RANGE;
    while (vtkp_next_quota(&sample->table, &quota)) {
        const struct vtkp_range own = vtkp_drawn_weights(&sample->table, &quota);
        all = (struct vtkp_range){ VTKP_MIN(all.low, own.low), VTKP_MAX(all.high, own.high) };
        if (all.high - all.low > VTKP_SAME_WEIGHT * all.high)
            return VTKP_REFUSE(sample->call.error,
                               "the weights are NULL, but those of the particles would differ");
    }
    return VTKP_OK;
}

/* Returns the number of tasks. All but the last have at least their share of particles. */
static int64_t cut_into_tasks(const struct sample *sample, struct vtkp_quota quota)
{
    int64_t tasks = 0, start = 0;
    sample->starts[0] = quota;
    while (vtkp_next_quota(&sample->table, &quota)) {
        const int64_t end = quota.first + quota.count;
        if (end - start >= PARTICLES_PER_TASK || end == sample->destination.positions.tuples) {
            sample->starts[++tasks] = quota;
            start = end;
        }
    }
    return tasks;
}

static int draw_cells(void *state, const struct vtkp_call *call, int64_t task)
{
    const struct sample *sample = state;
    const struct vtkp_quota *last = &sample->starts[task + 1];
    struct vtkp_quota quota = sample->starts[task];
    bool is_drawn = true;
    while (is_drawn && quota.first + quota.count <= last->first &&
           vtkp_next_quota(&sample->table, &quota))
        is_drawn = vtkp_draw_cell(&sample->input, &quota);
    return is_drawn ? VTKP_OK
                    : VTKP_FAIL(call->error, VTKP_ERROR_DATA,
                                "the mixtures: point %" PRId64
                                ": the mass or energy of its cell is too large for a Float64",
                                quota.cell.first_row);
}

static int report_progress(void *state, int64_t task)
{
    const struct sample *sample = state;
    const struct vtkp_quota *last = &sample->starts[task + 1];
    return vtkp_report_progress(&sample->call, last->first + last->count,
                                sample->destination.positions.tuples);
}

static int draw_particles(struct sample *sample)
{
    const struct vtkp_call *call = &sample->call;
    const int64_t count = sample->destination.positions.tuples;
    VTKP_TRY(check_destinations(sample, call->error));
    const struct vtkp_quota quota = vtkp_start_quota(&sample->totals, count);
    if (!sample->destination.has_weights)
        VTKP_TRY(check_weights_are_equal(sample, quota));
    sample->starts =
        vtkp_allocate_zeros(call->allocator, count / PARTICLES_PER_TASK + 2, sizeof quota);
    if (!sample->starts)
        return VTKP_OUT_OF_MEMORY(call->error);
    const int64_t tasks = cut_into_tasks(sample, quota);
    return vtkp_run_tasks(
        call, &(struct vtkp_tasks){ tasks, tasks, sample, draw_cells, report_progress });
}

int vtkp_particles_sample(vtkp_context *context, const vtkp_dataset *mixtures, int64_t seed,
                          const vtkp_array *positions, const vtkp_array *velocities,
                          const vtkp_array *weights)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct sample sample = { .call = vtkp_call_of(context) };
    sample.input = (struct vtkp_draw_input){
        &sample.table,
        &sample.destination,
        vtkp_mixture_kernels_for((int)vtkp_option(&context->options, VTKP_OPT_CPU)),
        (uint64_t)seed,
    };
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    int status = open_mixtures(context, mixtures, &sample);
    if (status == VTKP_OK)
        status = vtkp_open_particle_views(&sample.call, positions, velocities, weights,
                                          &sample.destination);
    if (status == VTKP_OK)
        status = draw_particles(&sample);
    vtkp_leave_default_arithmetic(&host);
    vtkp_release(&context->allocator, sample.starts);
    vtkp_close_particle_views(&sample.call, &sample.destination);
    vtkp_close_table(&sample.call, &sample.table);
    return status;
}

int vtkp_particles_query(vtkp_context *context, const vtkp_dataset *mixtures, int fact,
                         int64_t *value)
{
    if (value)
        *value = 0;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!value)
        return VTKP_REFUSE(&context->error, "the place for the value is NULL");
    if (fact < VTKP_PARTICLES_COUNT || fact > VTKP_PARTICLES_VELOCITY_COMPONENTS)
        return VTKP_REFUSE(&context->error, "unknown fact %d", fact);
    struct sample sample = { .call = vtkp_call_of(context) };
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    const int status = open_mixtures(context, mixtures, &sample);
    vtkp_leave_default_arithmetic(&host);
    const int64_t answers[] = { sample.totals.all, sample.totals.least, sample.table.position_axes,
                                sample.table.velocity_axes };
    if (status == VTKP_OK)
        *value = answers[fact - VTKP_PARTICLES_COUNT];
    vtkp_close_table(&sample.call, &sample.table);
    return status;
}
