/* vtkpress-bench-particles [THREADS] shows how a fit and a sample grow with the particles, which
 * are two beams in three dimensions, in no order. Memory is counted by the allocator. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vtkpress/particles.h>

#include "particles/random.h"

enum { MOST_PARTICLES = 10000000, RUNS = 2 };

static _Atomic int64_t held, most_held;

static void *allocate(void *user VTKP_UNUSED, size_t size)
{
    max_align_t *memory = malloc(sizeof *memory + size);
    if (!memory)
        return NULL;
    memcpy(memory, &size, sizeof size);
    held += (int64_t)size;
    const int64_t now = held;
    most_held = VTKP_MAX(most_held, now);
    return memory + 1;
}

static void release(void *user VTKP_UNUSED, void *memory)
{
    max_align_t *start = (max_align_t *)memory - 1;
    held -= (int64_t)VTKP_LOAD_AS(size_t, start);
    free(start);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void load_beams(double *x, double *v, int64_t count)
{
    struct vtkp_random random = { 1 };
    for (int64_t i = 0; i < count; i++) {
        double normals[4];
        vtkp_random_normals(&random, 2, normals);
        x[i] = vtkp_fraction_of(vtkp_random_bits(&random));
        normals[0] += normals[3] > 0 ? 3 : -3;
        memcpy(v + 3 * i, normals, 3 * sizeof *v);
    }
}

static bool measure(int threads, int64_t count, int64_t cells, double *x, double *v)
{
    const vtkp_array positions = vtkp_packed(VTKP_FLOAT64, x, count, 1);
    const vtkp_array velocities = vtkp_packed(VTKP_FLOAT64, v, count, 3);
    double fit = (double)INFINITY, sample = (double)INFINITY;
    vtkp_context *context;
    vtkp_dataset *grid, *mixtures = NULL;
    load_beams(x, v, count);
    most_held = held;
    vtkp_context_create_with_allocator(allocate, release, NULL, &context);
    int status = vtkp_set_int(context, VTKP_OPT_THREADS, threads);
    vtkp_image_create(context, (int64_t[]){ cells + 1, 1, 1 }, NULL,
                      (double[]){ 1 / (double)cells, 1, 1 }, &grid);
    for (int run = 0; status == VTKP_OK && run < RUNS; run++) {
        vtkp_dataset_destroy(mixtures);
        const double start = seconds();
        status = vtkp_particles_fit(context, grid, &positions, &velocities, NULL, 0, 0, &mixtures);
        fit = fmin(fit, seconds() - start);
    }
    for (int run = 0; status == VTKP_OK && run < RUNS; run++) {
        const double start = seconds();
        status = vtkp_particles_sample(context, mixtures, run, &positions, &velocities, NULL);
        sample = fmin(sample, seconds() - start);
    }
    if (status == VTKP_OK)
        printf("| %" PRId64 " | %" PRId64 " | %.0f | %.0f | %.1f |\n", count, cells,
               1e9 * fit / (double)count, 1e9 * sample / (double)count,
               (double)most_held / (double)count);
    else
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_dataset_destroy(mixtures);
    vtkp_dataset_destroy(grid);
    vtkp_context_destroy(context);
    return status == VTKP_OK;
}

int main(int argc, char **argv)
{
    const int threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    double *x = malloc(4 * sizeof *x * MOST_PARTICLES);
    bool is_done = x != NULL;
    puts("| Particles | Cells | Fit, ns each | Sample, ns each | Peak memory, bytes each |\n"
         "|---|---|---|---|---|");
    /* First the cells grow in number, and then in size. */
    for (int series = 0; series < 2; series++)
        for (int64_t count = MOST_PARTICLES / 100; is_done && count <= MOST_PARTICLES; count *= 10)
            is_done = measure(threads, count, series ? 64 : count / 1000, x, x + MOST_PARTICLES);
    free(x);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
