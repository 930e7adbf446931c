/* What output costs a running solver: acoustic waves, by a stencil of eighth order. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "write_case.h"

enum { GHOSTS = 4, STEPS_PER_OUTPUT = 8, OUTPUTS = 20, THROTTLED_SPEED = 200, RUNS = 5 };

struct solver {
    int64_t side, padded;
    int threads;
    float *before, *now, *next;
    float *spare, *lent; /* a buffer that a write has borrowed makes way for the spare one */
};

static void advance(struct solver *solver)
{
    static const float weights[] = { -205.F / 24, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560 };
    const float courant_squared = 0.1F;
    const int64_t side = solver->side, y = solver->padded, z = y * y;
    if (solver->next == solver->lent) {
        solver->next = solver->spare;
        solver->spare = solver->lent;
    }
#ifdef _OPENMP
#pragma omp parallel for num_threads(solver->threads)
#endif
    for (int64_t row = 0; row < side * side; row++) {
        int64_t first = (row / side + GHOSTS) * z + (row % side + GHOSTS) * y + GHOSTS;
        const float *u = solver->now + first, *before = solver->before + first;
        float *restrict next = solver->next + first;
        for (int64_t i = 0; i < side; i++) {
            float sum = weights[0] * u[i];
            for (int64_t d = 1; d <= GHOSTS; d++)
                sum += weights[d] * (u[i - d] + u[i + d] + u[i - d * y] + u[i + d * y] +
                                     u[i - d * z] + u[i + d * z]);
            next[i] = 2 * u[i] - before[i] + courant_squared * sum;
        }
    }
    float *oldest = solver->before;
    solver->before = solver->now;
    solver->now = solver->next;
    solver->next = oldest;
}

static void start_waves(struct solver *solver)
{
    const int64_t side = solver->side, y = solver->padded;
    for (int64_t row = 0; row < side * side; row++) {
        int64_t k = row / side, j = row % side,
                first = ((k + GHOSTS) * y + j + GHOSTS) * y + GHOSTS;
        for (int64_t i = 0; i < side; i++)
            solver->now[first + i] = solver->before[first + i] =
                sinf(0.11F * (float)i + 0.002F * (float)(j * k)) + cosf(0.07F * (float)(j + 2 * k));
    }
    solver->lent = NULL;
}

/* Without options there is no write: only a memcpy() if `copy` is set. */
struct run {
    const char *name, *options;
    struct throttle throttle;
    float *copy;
    struct solver *solver;
    vtkp_context *context;
    double stalls[RUNS * OUTPUTS]; /* the latest */
    int outputs;
};

static void put_out(struct run *run, vtkp_dataset *image, int number)
{
    struct solver *solver = run->solver;
    int64_t side = solver->side;
    if (run->copy)
        memcpy(run->copy, solver->now, (size_t)(side * side * side) * sizeof(float));
    if (!run->context)
        return;
    if (strstr(run->options, "borrow")) {
        check(run->context, vtkp_wait(run->context));
        solver->lent = solver->now;
    }
    char path[4096];
    name_file(path, number % 2);
    const vtkp_array field = vtkp_interior(VTKP_FLOAT32, solver->now, side, side, side, GHOSTS);
    vtkp_rebind_array(image, VTKP_POINT_DATA, "values", &field);
    check(run->context, run->throttle.speed > 0
                            ? vtkp_write_callback(run->context, image, write_throttled,
                                                  correct_throttled, &run->throttle)
                            : vtkp_write(run->context, image, path));
}

static void simulate(void *state)
{
    struct run *run = state;
    int64_t side = run->solver->side;
    const vtkp_array field =
        vtkp_interior(VTKP_FLOAT32, run->solver->now, side, side, side, GHOSTS);
    vtkp_dataset *image = image_of(&field, side);
    for (int output = 0; output < OUTPUTS; output++) {
        for (int step = 0; step < STEPS_PER_OUTPUT; step++)
            advance(run->solver);
        double start = now();
        put_out(run, image, output);
        run->stalls[run->outputs++ % (RUNS * OUTPUTS)] = now() - start;
    }
    if (run->context)
        check(run->context, vtkp_wait(run->context));
    vtkp_dataset_destroy(image);
}

static void reset(void *state)
{
    struct run *run = state;
    start_waves(run->solver);
    for (int number = 0; run->context && run->throttle.speed == 0 && number < 2; number++) {
        char path[4096];
        name_file(path, number);
        remove_file(path);
    }
}

static void race_modes(struct solver *solver, float *copy)
{
    struct run runs[] = {
        { "no output", .options = NULL },
        { "memcpy() alone", .copy = copy },
        { "sync to files", .options = "mode=sync" },
        { "async to files", .options = "mode=async" },
        { "borrow to files", .options = "mode=borrow" },
        { "hybrid to files", .options = "mode=hybrid" },
        { "sync throttled", "mode=sync", .throttle.speed = THROTTLED_SPEED },
        { "async throttled", "mode=async", .throttle.speed = THROTTLED_SPEED },
        { "borrow throttled", "mode=borrow", .throttle.speed = THROTTLED_SPEED },
        { "hybrid throttled", "mode=hybrid", .throttle.speed = THROTTLED_SPEED },
    };
    enum { COUNT = VTKP_COUNT_OF(runs) };
    struct contender contenders[COUNT];
    for (int i = 0; i < COUNT; i++) {
        runs[i].solver = solver;
        if (runs[i].options)
            runs[i].context = new_context("threads=%d %s", solver->threads, runs[i].options);
        contenders[i] = (struct contender){ simulate, reset, &runs[i], 0 };
    }
    race(contenders, COUNT, RUNS);
    int stalls = VTKP_MIN(runs[0].outputs, RUNS * OUTPUTS);
    char title[200];
    (void)snprintf(title, sizeof title,
                   "%d^3 Float32 on %d threads and one to spare, written every %d steps; throttled "
                   "is %d MB/s",
                   (int)solver->side, solver->threads, STEPS_PER_OUTPUT, THROTTLED_SPEED);
    begin_table("modes", title, "output,stall ms,against memcpy,run s,against no output");
    for (int i = 0; i < COUNT; i++) {
        double stall = median(runs[i].stalls, stalls);
        print_row("%s,%.2f,%.2f,%.3f,%.3f", runs[i].name, 1e3 * stall,
                  stall / median(runs[1].stalls, stalls), contenders[i].seconds,
                  contenders[i].seconds / contenders[0].seconds);
        vtkp_context_destroy(runs[i].context);
    }
}

void compare_modes(const struct sample *cube)
{
    (void)cube;
    int64_t side = VTKP_MAX(options.size * 5 / 8, 1), padded = side + (int64_t)2 * GHOSTS;
    float *buffers[5];
    for (size_t i = 0; i < VTKP_COUNT_OF(buffers); i++)
        buffers[i] = allocate((size_t)(padded * padded * padded) * sizeof(float));
    struct solver solver = { side,       padded,     VTKP_MAX(options.threads - 1, 1),
                             buffers[0], buffers[1], buffers[2],
                             buffers[3], NULL };
    start_waves(&solver);
    race_modes(&solver, buffers[4]);
    for (size_t i = 0; i < VTKP_COUNT_OF(buffers); i++)
        free(buffers[i]);
}
