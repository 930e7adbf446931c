/* A finite-difference solver for waves that pass two slits. It writes the series waves.pvd.
 *
 *     waves [TIME]     with a TIME, restarts there: earlier steps stay, later ones are replaced
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

enum { NX = 480, NY = 270, GHOSTS = 1, STEPS = 800, STEPS_PER_OUTPUT = 50 };
static const double time_step = 0.5;

typedef double field[NY + 2 * GHOSTS][NX + 2 * GHOSTS];
static uint8_t is_wall[NY][NX];

static void build_wall(void)
{
    for (int j = 0; j < NY; j++)
        for (int i = NX / 5; i < NX / 5 + 4; i++)
            is_wall[j][i] = abs(abs(j - NY / 2) - 32) > 5;
}

/* Leapfrog: `older` becomes the newer field. The ghost layer holds the boundary values. */
static void advance(field older, field now, double time)
{
    for (int j = GHOSTS; j < NY + GHOSTS; j++) {
        now[j][0] = sin(time / 3);
        for (int i = GHOSTS; i < NX + GHOSTS; i++) {
            double laplacian =
                now[j][i - 1] + now[j][i + 1] + now[j - 1][i] + now[j + 1][i] - 4 * now[j][i];
            older[j][i] = 2 * now[j][i] - older[j][i] + time_step * time_step * laplacian;
            older[j][i] *= !is_wall[j - GHOSTS][i - GHOSTS];
        }
    }
}

static vtkp_array without_ghosts(field values)
{
    return vtkp_interior_2d(VTKP_FLOAT64, values, NX, NY, GHOSTS);
}

static int simulate(vtkp_context *context, vtkp_series *series, double restart_time)
{
    static field heights[2];
    vtkp_array height = without_ghosts(heights[0]);
    vtkp_array wall = vtkp_packed(VTKP_UINT8, is_wall, (int64_t)NX * NY, 1);

    vtkp_dataset *grid;
    vtkp_image_create(context, (const int64_t[]){ NX, NY, 1 }, NULL, NULL, &grid);
    vtkp_add_point_array(grid, "height", &height);
    vtkp_set_array_options(grid, VTKP_POINT_DATA, "height", "store=f32");
    vtkp_set_role(grid, VTKP_POINT_DATA, "height", VTKP_ROLE_SCALARS);
    vtkp_add_point_array(grid, "wall", &wall);
    vtkp_set_array_options(grid, VTKP_POINT_DATA, "wall", "static=on");

    int status = VTKP_OK;
    /* A real solver would load its checkpoint; this one computes its way there again. */
    for (int step = 0; step <= STEPS && status == VTKP_OK; step++) {
        double time = step * time_step;
        if (step % STEPS_PER_OUTPUT == 0 && time >= restart_time) {
            height = without_ghosts(heights[step % 2]); /* the two buffers take turns */
            vtkp_rebind_array(grid, VTKP_POINT_DATA, "height", &height);
            status = vtkp_series_write(series, grid, time);
        }
        advance(heights[1 - step % 2], heights[step % 2], time);
    }
    vtkp_dataset_destroy(grid);
    return status;
}

int main(int argc, char **argv)
{
    double restart_time = argc > 1 ? strtod(argv[1], NULL) : 0;
    build_wall();

    vtkp_context *context;
    vtkp_series *series;
    vtkp_context_create(&context);
    vtkp_set_options(context, "mode=async"); /* the solver goes on while a step is written */
    int status = vtkp_series_restart(context, "waves.pvd", restart_time, &series);
    if (status == VTKP_OK)
        status = simulate(context, series, restart_time);
    int failed = vtkp_series_close(series) != VTKP_OK || status != VTKP_OK;
    if (failed)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_context_destroy(context);
    return failed;
}
