/* A counting sort. Each task counts and then places a stretch of the particles, so the list is the
 * same for any number of tasks. */
#include "particles/bins.h"

#include "parallel/tasks.h"
#include "particles/elementary.h"
#include "particles/kernels.h"

enum {
    /* A shorter stretch is done before another thread has woken. */
    SHORTEST_STRETCH = 1 << 14,
};

struct sort {
    const struct vtkp_particle_grid *grid;
    const struct vtkp_particle_views *particles;
    struct vtkp_bins *bins;
    int64_t stretch;
    bool is_placing;
};

static int check_particle(const struct sort *sort, int64_t particle, struct vtkp_error *error)
{
    const struct vtkp_particle_views *views = sort->particles;
    for (int axis = 0; axis < sort->grid->axes; axis++) {
        const struct vtkp_grid_axis *along = &sort->grid->along[axis];
        const double x = vtkp_value_at(&views->positions, particle, axis);
        if (!isfinite(x))
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "its position along %c is not finite",
                             "xyz"[axis]);
        if (x < along->low || x > along->high)
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "it lies outside the grid, %s along %c",
                             along->size == 0 ? "which is flat"
                             : x < along->low ? "before its start"
                                              : "beyond its end",
                             "xyz"[axis]);
    }
    for (int axis = 0; axis < views->velocities.array.components; axis++)
        if (!isfinite(vtkp_value_at(&views->velocities, particle, axis)))
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "its velocity along %c is not finite",
                             "xyz"[axis]);
    const double weight = views->has_weights ? vtkp_value_at(&views->weights, particle, 0) : 1;
    if (!isfinite(weight) || weight < 0)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its weight is %s",
                         isfinite(weight) ? "negative" : "not finite");
    return VTKP_OK;
}

/* Quickly checks a batch. It also fails for a weight of -0, which check_particle() then accepts. */
static bool look_valid(const struct vtkp_view *view, bool may_be_negative, int64_t first, int count)
{
    double values[VTKP_BATCH];
    uint64_t doubts = 0;
    for (int component = 0; component < view->array.components; component++) {
        vtkp_load_column(view, component, first, count, values);
        for (int i = 0; i < count; i++)
            doubts |= vtkp_negative_or_not_finite(may_be_negative ? fabs(values[i]) : values[i]);
    }
    return doubts >> 63 == 0;
}

static int sort_batch(const struct sort *sort, int64_t first, int count, int64_t *counters,
                      struct vtkp_error *error)
{
    const struct vtkp_particle_views *views = sort->particles;
    int64_t cells[VTKP_BATCH];
    const bool is_inside =
        vtkp_locate_particles(sort->grid, &views->positions, first, count, cells);
    if (sort->is_placing) {
        uint8_t *order = sort->bins->order;
        /* With many cells each store misses the cache, and stores would wait for each other. */
        for (int i = 0; i < count; i++)
            __builtin_prefetch(order + counters[cells[i]] * VTKP_BYTES_PER_INDEX, 1);
        for (int i = 0; i < count; i++)
            vtkp_store_le(order + counters[cells[i]]++ * VTKP_BYTES_PER_INDEX,
                          (uint64_t)(first + i), VTKP_BYTES_PER_INDEX);
        return VTKP_OK;
    }
    if (!is_inside || !look_valid(&views->velocities, true, first, count) ||
        !look_valid(&views->weights, false, first, count))
        for (int64_t particle = first; particle < first + count; particle++)
            VTKP_TRY(vtkp_blame(error, check_particle(sort, particle, error), "particle %" PRId64,
                                particle));
    for (int i = 0; i < count; i++)
        counters[cells[i]]++;
    return VTKP_OK;
}

static int sort_stretch(void *state, const struct vtkp_call *call, int64_t task)
{
    const struct sort *sort = state;
    const int64_t end = VTKP_MIN((task + 1) * sort->stretch, sort->particles->positions.tuples);
    int status = VTKP_OK;
    for (int64_t first = task * sort->stretch; status == VTKP_OK && first < end;
         first += VTKP_BATCH)
        status = sort_batch(sort, first, (int)VTKP_MIN(end - first, VTKP_BATCH),
                            sort->bins->memory + task * sort->grid->cells, call->error);
    return status;
}

/* Turns each task's count for a cell into the place of its first particle there. */
static void accumulate_counters(struct vtkp_bins *bins, int64_t cells, int64_t tasks)
{
    for (int64_t cell = 0, place = 0; cell < cells; cell++) {
        const int64_t start = place;
        for (int64_t task = 0; task < tasks; task++) {
            int64_t *counter = &bins->memory[task * cells + cell];
            const int64_t count = *counter;
            *counter = place;
            place += count;
        }
        bins->largest_cell = VTKP_MAX(bins->largest_cell, place - start);
    }
}

int vtkp_sort_into_bins(const struct vtkp_call *call, const struct vtkp_particle_grid *grid,
                        const struct vtkp_particle_views *particles, struct vtkp_bins *bins)
{
    const int64_t count = particles->positions.tuples;
    *bins = (struct vtkp_bins){ .order = NULL };
    if (count >> 8 * VTKP_BYTES_PER_INDEX != 0)
        return VTKP_FAIL(call->error, VTKP_ERROR_UNSUPPORTED,
                         "one call takes fewer than 2^40 particles");
    /* The counters of several tasks take at most one byte for each particle. */
    const int64_t affordable =
        VTKP_MIN(count / SHORTEST_STRETCH, count / grid->cells / (int64_t)sizeof(int64_t));
    const int64_t stretches = VTKP_MAX(VTKP_MIN(affordable, vtkp_team_size(call->threads)), 1);
    bins->memory = vtkp_allocate_zeros(call->allocator, stretches * grid->cells, sizeof(int64_t));
    /* The last index is loaded as a whole word. */
    bins->order = vtkp_allocate_zeros(call->allocator, count + 1, VTKP_BYTES_PER_INDEX);
    if (!bins->memory || !bins->order)
        return VTKP_OUT_OF_MEMORY(call->error);
    bins->ends = bins->memory + (stretches - 1) * grid->cells;

    struct sort sort = { grid, particles, bins, vtkp_divide_up(count, stretches), false };
    const struct vtkp_tasks tasks = { stretches, stretches, &sort, sort_stretch, NULL };
    VTKP_TRY(vtkp_run_tasks(call, &tasks));
    accumulate_counters(bins, grid->cells, stretches);
    sort.is_placing = true;
    return vtkp_run_tasks(call, &tasks);
}

void vtkp_free_bins(const struct vtkp_call *call, struct vtkp_bins *bins)
{
    vtkp_release(call->allocator, bins->order);
    vtkp_release(call->allocator, bins->memory);
}
