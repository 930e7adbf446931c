/* A finite-volume solver that writes a series in the background, stops, restarts from the last
 * step of its .pvd, and checks that it ends where an unbroken run ends. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

enum { NX = 24, NY = 16, NZ = 8, GHOSTS = 2, HALF = 4 };
static const double DT = 0.1;

typedef struct {
    double u[NZ + 2 * GHOSTS][NY + 2 * GHOSTS][NX + 2 * GHOSTS];
    int64_t step;
} solver;

static void require(int ok, const char *why)
{
    if (!ok) {
        (void)fprintf(stderr, "checkpoint: %s\n", why);
        exit(1);
    }
}

static void check(vtkp_context *context, int status)
{
    require(status == VTKP_OK, vtkp_message(context));
}

static void start(solver *s)
{
    for (int k = 0; k < NZ; k++)
        for (int j = 0; j < NY; j++)
            for (int i = 0; i < NX; i++)
                s->u[k + GHOSTS][j + GHOSTS][i + GHOSTS] = sin(0.3 * i) + 0.1 * j + 0.01 * k;
}

/* One upwind step along x, which is periodic. */
static void advance(solver *s)
{
    for (int k = GHOSTS; k < NZ + GHOSTS; k++)
        for (int j = GHOSTS; j < NY + GHOSTS; j++) {
            double *row = &s->u[k][j][GHOSTS];
            row[-1] = row[NX - 1];
            for (int i = NX - 1; i >= 0; i--)
                row[i] -= DT * (row[i] - row[i - 1]);
        }
    s->step++;
}

/* Takes `steps` steps and writes each. Closes the series. */
static void run(vtkp_context *context, vtkp_series *series, solver *s, int steps)
{
    vtkp_dataset *grid;
    vtkp_array u = vtkp_interior(VTKP_FLOAT64, s->u, NX, NY, NZ, GHOSTS);
    vtkp_array step = vtkp_packed(VTKP_INT64, &s->step, 1, 1);
    vtkp_image_create(context, (int64_t[]){ NX + 1, NY + 1, NZ + 1 }, NULL, NULL, &grid);
    vtkp_add_cell_array(grid, "u", &u);
    vtkp_add_field_array(grid, "step", &step);
    for (int n = 0; n < steps; n++) {
        advance(s);
        check(context, vtkp_series_write(series, grid, DT * (double)s->step));
    }
    check(context, vtkp_series_close(series));
    vtkp_dataset_destroy(grid);
}

/* Fills the solver from the last step, and gives the number of steps in the series. */
static int64_t read_last(vtkp_context *context, solver *s)
{
    vtkp_reader *index, *last;
    check(context, vtkp_reader_open(context, "run.pvd", &index));
    int64_t steps = vtkp_query_int(index, VTKP_QUERY_PART_COUNT, 0);
    check(context, vtkp_reader_open_part(index, steps - 1, &last));
    vtkp_array u = vtkp_interior(VTKP_FLOAT64, s->u, NX, NY, NZ, GHOSTS);
    vtkp_array step = vtkp_packed(VTKP_INT64, &s->step, 1, 1);
    check(context, vtkp_read_array(last, vtkp_find_array(last, VTKP_CELL_DATA, "u"), &u));
    check(context, vtkp_read_array(last, vtkp_find_array(last, VTKP_FIELD_DATA, "step"), &step));
    double time = vtkp_query_real(index, VTKP_QUERY_PART_TIME, steps - 1);
    require(time == DT * (double)s->step, "the time does not match the step");
    vtkp_reader_close(last);
    vtkp_reader_close(index);
    return steps;
}

static int same_interior(const solver *a, const solver *b)
{
    for (int k = GHOSTS; k < NZ + GHOSTS; k++)
        for (int j = GHOSTS; j < NY + GHOSTS; j++)
            for (int i = GHOSTS; i < NX + GHOSTS; i++)
                if (a->u[k][j][i] != b->u[k][j][i])
                    return 0;
    return 1;
}

int main(void)
{
    static solver first, second, stored, unbroken;
    vtkp_context *context;
    vtkp_series *series;
    require(vtkp_context_create(&context) == VTKP_OK, "no context");
    check(context, vtkp_set_options(context, "mode=async"));

    start(&first);
    check(context, vtkp_series_create(context, "run.pvd", &series));
    run(context, series, &first, HALF);

    require(read_last(context, &second) == HALF, "the first run lost a step");
    /* The step's own time would drop that step from the index. */
    check(context, vtkp_series_restart(context, "run.pvd", INFINITY, &series));
    run(context, series, &second, HALF);

    start(&unbroken);
    for (int n = 0; n < 2 * HALF; n++)
        advance(&unbroken);
    require(read_last(context, &stored) == HALF + HALF, "the restart lost a step");
    require(same_interior(&stored, &unbroken), "the restart changed the result");
    return vtkp_context_destroy(context) != VTKP_OK;
}
