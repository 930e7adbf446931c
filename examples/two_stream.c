/* A particle-in-cell code for the two-stream instability, which restarts from Gaussian mixtures.
 *
 * Two beams of electrons pass through each other in a periodic box of fixed ions. Once their wave
 * has rolled up into a vortex, the code saves mixtures.vtu. It runs on to the end, and then runs
 * the same stretch again with particles drawn from that file. scripts/draw_two_stream.py draws
 * energy.csv, before.vtp and after.vtp. Times are in units of the inverse plasma frequency. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/particles.h>

enum { CELLS = 64, PARTICLES = CELLS * 2048, RESTART_STEP = 250, STEPS = 600 };

static const double TAU = 6.283185307179586, TIME_STEP = 0.1, BEAM_SPEED = 1, THERMAL_SPEED = 0.15;
static const double LENGTH = 10.26; /* This is the wavelength that grows fastest. */

static double x[PARTICLES], v[PARTICLES];

/* Even spacings in phase space keep noise low, so that the wave grows from a known ripple. */
static void load_beams(void)
{
    for (int i = 0; i < PARTICLES; i++) {
        const int pair = i / 2;
        const double place = (i + 0.5) / PARTICLES;
        const double radius = sqrt(-2 * log(1 - fmod((pair + 0.5) * 0.7548776662466927, 1)));
        const double normal = radius * cos(TAU * fmod(pair * 0.5698402909980532, 1));
        x[i] = LENGTH * (place + 0.001 * sin(TAU * place));
        v[i] = (i % 2 ? 1 : -1) * (BEAM_SPEED + THERMAL_SPEED * normal);
    }
}

/* Finds the field at the nodes from Gauss's law, and returns its energy. */
static double solve_field(double field[CELLS + 1])
{
    const double width = LENGTH / CELLS;
    double electrons[CELLS + 1] = { 0 }, sum = 0, mean = 0, energy = 0;
    for (int i = 0; i < PARTICLES; i++) {
        const double place = x[i] * (CELLS / LENGTH);
        const int cell = place < CELLS ? (int)place : CELLS - 1;
        electrons[cell] += cell + 1 - place;
        electrons[cell + 1] += place - cell;
    }
    electrons[0] += electrons[CELLS];
    for (int node = 0; node < CELLS; node++) {
        const double charge = (1 - electrons[node] * CELLS / PARTICLES) * width;
        field[node] = sum + charge / 2;
        sum += charge;
        mean += field[node] / CELLS;
    }
    for (int node = 0; node < CELLS; node++) {
        field[node] -= mean;
        energy += field[node] * field[node] * width / 2;
    }
    field[CELLS] = field[0];
    return energy;
}

/* Takes leapfrog steps, and notes the field's energy at each. */
static void advance(int first_step, int end, double energies[STEPS])
{
    double field[CELLS + 1];
    for (int step = first_step; step < end; step++) {
        energies[step] = solve_field(field);
        for (int i = 0; i < PARTICLES; i++) {
            const double place = x[i] * (CELLS / LENGTH);
            const int cell = place < CELLS ? (int)place : CELLS - 1;
            v[i] -= TIME_STEP * (field[cell] + (place - cell) * (field[cell + 1] - field[cell]));
            x[i] += TIME_STEP * v[i];
            x[i] += x[i] < 0 ? LENGTH : x[i] >= LENGTH ? -LENGTH : 0;
        }
    }
}

static int save_mixtures(vtkp_context *context, const char *path)
{
    const vtkp_array positions = vtkp_packed(VTKP_FLOAT64, x, PARTICLES, 1);
    const vtkp_array velocities = vtkp_packed(VTKP_FLOAT64, v, PARTICLES, 1);
    vtkp_dataset *grid, *mixtures;
    vtkp_image_create(context, (int64_t[]){ CELLS + 1, 1, 1 }, NULL,
                      (double[]){ LENGTH / CELLS, 1, 1 }, &grid);
    vtkp_particles_fit(context, grid, &positions, &velocities, NULL, 0, 0, &mixtures);
    const int status = vtkp_write(context, mixtures, path); /* It also reports a failure above. */
    vtkp_dataset_destroy(mixtures);
    vtkp_dataset_destroy(grid);
    return status;
}

/* It draws as many particles as were saved, so they have equal weights again. */
static int restart(vtkp_context *context, const char *path)
{
    const vtkp_array positions = vtkp_packed(VTKP_FLOAT64, x, PARTICLES, 1);
    const vtkp_array velocities = vtkp_packed(VTKP_FLOAT64, v, PARTICLES, 1);
    vtkp_reader *reader;
    vtkp_dataset *mixtures = NULL;
    int status = vtkp_reader_open(context, path, &reader);
    if (status == VTKP_OK)
        status = vtkp_read_dataset(reader, &mixtures);
    if (status == VTKP_OK)
        status = vtkp_particles_sample(context, mixtures, 1, &positions, &velocities, NULL);
    vtkp_dataset_destroy(mixtures);
    vtkp_reader_close(reader);
    return status;
}

/* The points are (x, v). */
static int save_phase_space(vtkp_context *context, const char *path)
{
    const vtkp_array points = vtkp_separate(VTKP_FLOAT64, (const void *[]){ x, v }, PARTICLES, 2);
    vtkp_dataset *particles;
    vtkp_polydata_create(context, &points, &particles);
    vtkp_set_vertex_cells(particles);
    const int status = vtkp_write(context, particles, path);
    vtkp_dataset_destroy(particles);
    return status;
}

static long size_of(const char *path)
{
    FILE *file = fopen(path, "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    return file && fclose(file) == 0 ? size : -1;
}

static int save_energies(const double unbroken[STEPS], const double restarted[STEPS])
{
    FILE *file = fopen("energy.csv", "w");
    int failed = !file || fputs("time,unbroken,restarted\n", file) < 0;
    for (int step = 0; !failed && step < STEPS; step++)
        failed = fprintf(file, "%g,%.9g,%.9g\n", step * TIME_STEP, unbroken[step],
                         step < RESTART_STEP ? (double)NAN : restarted[step]) < 0;
    if ((file && fclose(file) != 0) || failed) {
        perror("energy.csv");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(void)
{
    static double unbroken[STEPS], restarted[STEPS];
    vtkp_context *context;
    if (vtkp_context_create(&context) != VTKP_OK)
        return EXIT_FAILURE;
    load_beams();
    advance(0, RESTART_STEP, unbroken);
    int failed = save_mixtures(context, "mixtures.vtu") || save_phase_space(context, "before.vtp");
    advance(RESTART_STEP, STEPS, unbroken);
    failed = failed || restart(context, "mixtures.vtu") || save_phase_space(context, "after.vtp");
    if (failed)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_context_destroy(context);
    if (failed)
        return EXIT_FAILURE;
    advance(RESTART_STEP, STEPS, restarted);

    const long raw = sizeof x + sizeof v, stored = size_of("mixtures.vtu");
    printf("%d particles take %ld bytes, and mixtures.vtu %ld: %.0f times less\n", PARTICLES, raw,
           stored, (double)raw / (double)stored);
    return save_energies(unbroken, restarted);
}
