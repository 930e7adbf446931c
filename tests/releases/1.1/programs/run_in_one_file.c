/* A solver that keeps its run in one VTKHDF file, restarts from it, converts it, and saves its
 * particles as mixtures. It checks all that it reads back. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vtkpress/hdf5.h>
#include <vtkpress/particles.h>

enum { NX = 12, NY = 10, NZ = 6, POINTS = NX * NY * NZ, STEPS = 4, PARTICLES = 900, CELLS = 3 };
static const double BOUND = 1e-3;

static void require(int ok, const char *why)
{
    if (!ok) {
        (void)fprintf(stderr, "run_in_one_file: %s\n", why);
        exit(1);
    }
}

static void check(vtkp_context *context, int status)
{
    require(status == VTKP_OK, vtkp_message(context));
}

static double heat_at(int64_t point, int step)
{
    return sin(0.01 * (double)point) + step;
}

static int fill_heat(void *step, int64_t first_tuple, int64_t tuples, void *values)
{
    for (int64_t i = 0; i < tuples; i++)
        ((double *)values)[i] = heat_at(first_tuple + i, *(const int *)step);
    return 0;
}

/* Writes the steps from `first` to before `end`, and closes the series. */
static void run(vtkp_context *context, vtkp_series *series, int first, int end)
{
    static float wind[POINTS][2];
    for (int i = 0; i < POINTS; i++)
        wind[i][0] = wind[i][1] = (float)i;
    int step;
    vtkp_array heat = vtkp_computed(VTKP_FLOAT64, fill_heat, &step, POINTS, 1);
    vtkp_array flat = vtkp_packed(VTKP_FLOAT32, wind, POINTS, 2), padded = vtkp_padded(&flat, 3);
    vtkp_dataset *grid;
    vtkp_image_create(context, (int64_t[]){ NX, NY, NZ }, NULL, NULL, &grid);
    vtkp_add_point_array(grid, "heat", &heat);
    vtkp_add_point_array(grid, "wind", &padded);
    vtkp_set_array_real(grid, VTKP_POINT_DATA, "heat", VTKP_OPT_ABS_ERROR, BOUND);
    vtkp_set_array_options(grid, VTKP_POINT_DATA, "wind", "static=on");
    for (step = first; step < end; step++)
        check(context, vtkp_series_write(series, grid, step));
    step = end - 1;
    check(context, vtkp_series_write(series, grid, step));
    check(context, vtkp_series_close(series));
    vtkp_dataset_destroy(grid);
}

/* Reads a row along y from each step. */
static void verify(vtkp_context *context, const char *path)
{
    const int64_t first[] = { 5, 0, 2 }, count[] = { 1, NY, 1 };
    double heat[NY] = { 0 }, wind[NY][3] = { { 0 } };
    vtkp_array to_heat = vtkp_packed(VTKP_FLOAT64, heat, NY, 1);
    vtkp_array to_wind = vtkp_packed(VTKP_FLOAT64, wind, NY, 3);
    vtkp_reader *series, *file;
    check(context, vtkp_reader_open(context, path, &series));
    require(vtkp_query_int(series, VTKP_QUERY_PART_COUNT, 0) == STEPS, "a step is missing");
    for (int step = 0; step < STEPS; step++) {
        require(vtkp_query_real(series, VTKP_QUERY_PART_TIME, step) == step, "a time is wrong");
        check(context, vtkp_reader_open_part(series, step, &file));
        int64_t array = vtkp_find_array(file, VTKP_POINT_DATA, "heat");
        check(context, vtkp_read_box(file, array, first, count, &to_heat));
        array = vtkp_find_array(file, VTKP_POINT_DATA, "wind");
        check(context, vtkp_read_box(file, array, first, count, &to_wind));
        for (int j = 0; j < NY; j++) {
            int64_t point = first[0] + NX * (j + NY * first[2]);
            require(fabs(heat[j] - heat_at(point, step)) <= BOUND, "the bound is not kept");
            require(wind[j][1] == (double)point && wind[j][2] == 0, "the wind is wrong");
        }
        vtkp_reader_close(file);
    }
    vtkp_reader_close(series);
}

static void write_and_restart(vtkp_context *context)
{
    vtkp_series *series, *second;
    check(context, vtkp_set_options(context, "codec=delta same-time=replace create-folders=on"));
    check(context, vtkp_hdf5_series_create(context, "out/run.vtkhdf", &series));
    require(vtkp_hdf5_series_restart(context, "out/run.vtkhdf", 0, &second) == VTKP_ERROR_IO,
            "a second writer was let in");
    run(context, series, 0, 3);
    check(context, vtkp_hdf5_series_restart(context, "out/run.vtkhdf", 2, &series));
    run(context, series, 2, STEPS);
    verify(context, "out/run.vtkhdf");
}

static void convert(vtkp_context *context)
{
    check(context, vtkp_set_int(context, VTKP_OPT_CODEC, VTKP_CODEC_FAST));
    check(context, vtkp_set_int(context, VTKP_OPT_EFFORT, VTKP_EFFORT_MOST));
    check(context, vtkp_set_int(context, VTKP_OPT_DRY_RUN, 1));
    check(context, vtkp_convert(context, "out/run.vtkhdf", "run.vti.series"));
    require(vtkp_report_int(context, VTKP_REPORT_PLAN_FILES, 0) == STEPS + 1, "the plan is wrong");
    require(strcmp(vtkp_report_text(context, VTKP_REPORT_PLAN_ACTION, 0), "create") == 0,
            "the action is wrong");
    vtkp_reader *none;
    require(vtkp_reader_open(context, "run.vti.series", &none) == VTKP_ERROR_IO,
            "a dry run has written");
    check(context, vtkp_set_int(context, VTKP_OPT_DRY_RUN, 0));
    check(context, vtkp_convert(context, "out/run.vtkhdf", "run.vti.series"));
    verify(context, "run.vti.series");
    check(context, vtkp_convert(context, "run.vti.series", "again.vtkhdf"));
    verify(context, "again.vtkhdf");
}

typedef struct {
    double x, v[2], weight;
} particle;

/* Adds the mass, the momentum and the energy of each cell, times `sign`. */
static void add_sums(const particle *p, int count, double sign, double sums[CELLS][4])
{
    for (; count > 0; count--, p++) {
        require(p->x >= 0 && p->x < CELLS, "a particle has left the grid");
        const double each[] = { 1, p->v[0], p->v[1], p->v[0] * p->v[0] + p->v[1] * p->v[1] };
        for (int k = 0; k < 4; k++)
            sums[(int)p->x][k] += sign * p->weight * each[k];
    }
}

static void save_and_draw_particles(vtkp_context *context)
{
    static particle all[PARTICLES];
    double sums[CELLS][4] = { { 0 } };
    for (int i = 0; i < PARTICLES; i++)
        all[i] =
            (particle){ (i + 0.5) * CELLS / PARTICLES, { 4 * (i % 2) + sin(i), cos(3 * i) }, 2 };
    add_sums(all, PARTICLES, 1, sums);
    vtkp_array x = vtkp_member(VTKP_FLOAT64, &all->x, PARTICLES, 1, sizeof *all);
    vtkp_array v = vtkp_member(VTKP_FLOAT64, all->v, PARTICLES, 2, sizeof *all);
    vtkp_array weights = vtkp_member(VTKP_FLOAT64, &all->weight, PARTICLES, 1, sizeof *all);
    vtkp_dataset *grid, *mixtures;
    vtkp_image_create(context, (int64_t[]){ CELLS + 1, 1, 1 }, NULL, NULL, &grid);
    check(context, vtkp_particles_fit(context, grid, &x, &v, &weights, VTKP_PARTICLES_MAX_GAUSSIANS,
                                      0, &mixtures));
    check(context, vtkp_hdf5_write(context, mixtures, "mixtures.vtkhdf"));
    vtkp_dataset_destroy(mixtures);
    vtkp_dataset_destroy(grid);

    vtkp_reader *file;
    int64_t count, components;
    check(context, vtkp_reader_open(context, "mixtures.vtkhdf", &file));
    check(context, vtkp_read_dataset(file, &mixtures));
    vtkp_reader_close(file);
    check(context, vtkp_particles_query(context, mixtures, VTKP_PARTICLES_COUNT, &count));
    check(context,
          vtkp_particles_query(context, mixtures, VTKP_PARTICLES_VELOCITY_COMPONENTS, &components));
    require(count == PARTICLES && components == 2, "the mixtures tell of other particles");
    memset(all, 0, sizeof all);
    x.extent[0] = v.extent[0] = weights.extent[0] = PARTICLES / 2;
    check(context, vtkp_particles_sample(context, mixtures, 7, &x, &v, &weights));
    add_sums(all, PARTICLES / 2, -1, sums);
    for (int k = 0; k < 4 * CELLS; k++)
        require(fabs(sums[k / 4][k % 4]) < 1e-8, "a cell has other sums");
    vtkp_dataset_destroy(mixtures);
}

int main(void)
{
    vtkp_context *context;
    require(vtkp_context_create(&context) == VTKP_OK, "no context");
    check(context, vtkp_hdf5_enable(context));
    write_and_restart(context);
    convert(context);
    save_and_draw_particles(context);
    return vtkp_context_destroy(context) != VTKP_OK;
}
