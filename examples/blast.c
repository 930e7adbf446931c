/* A blast wave on a Lagrangian mesh, whose points move with the gas while its cells stay the same.
 * The whole run goes into blast.vtkhdf, which has the cells and their masses only once.
 *
 * `example-blast N` goes on from output step N, as after a crash. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/hdf5.h>

enum { SIDE = 48, CELLS = SIDE * SIDE, POINTS = (SIDE + 1) * (SIDE + 1) };
enum { OUTPUTS = 20, STEPS_PER_OUTPUT = 100 };

static const double time_step = 1e-4, adiabatic_index = 1.4;

static double place[POINTS][2], velocity[POINTS][2], point_mass[POINTS];
static double mass[CELLS], energy[CELLS], density[CELLS], pressure[CELLS];
static int32_t corners[CELLS][4];

static void start(void)
{
    for (int point = 0; point < POINTS; point++) {
        const int column = point % (SIDE + 1), row = point / (SIDE + 1);
        place[point][0] = (double)column / SIDE;
        place[point][1] = (double)row / SIDE;
    }
    for (int cell = 0; cell < CELLS; cell++) {
        const int column = cell % SIDE, row = cell / SIDE, first = cell + row;
        const int32_t around[4] = { first, first + 1, first + SIDE + 2, first + SIDE + 1 };
        density[cell] = column > SIDE / 3 ? 4 : 1; /* The wave meets a heavier gas. */
        mass[cell] = density[cell] / CELLS;
        energy[cell] = (0.1 + 40 * exp(-(column * column + row * row) / 30.0)) / density[cell];
        pressure[cell] = (adiabatic_index - 1) * density[cell] * energy[cell];
        for (int i = 0; i < 4; i++) {
            corners[cell][i] = around[i];
            point_mass[around[i]] += mass[cell] / 4;
        }
    }
}

/* Each cell pushes its corners outwards, and the walls let points slide. */
static void move_points(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        for (int i = 0; i < 4; i++) {
            const int point = corners[cell][i];
            const double *next = place[corners[cell][(i + 1) % 4]];
            const double *previous = place[corners[cell][(i + 3) % 4]];
            const double push = time_step * pressure[cell] / (2 * point_mass[point]);
            velocity[point][0] += push * (next[1] - previous[1]);
            velocity[point][1] -= push * (next[0] - previous[0]);
        }
    for (int point = 0; point < POINTS; point++) {
        const int index[2] = { point % (SIDE + 1), point / (SIDE + 1) };
        for (int axis = 0; axis < 2; axis++) {
            velocity[point][axis] = index[axis] % SIDE == 0 ? 0 : velocity[point][axis];
            place[point][axis] += time_step * velocity[point][axis];
        }
    }
}

/* A cell that is squeezed gets a viscous pressure on top, which spreads the shock. */
static void update_cells(void)
{
    for (int cell = 0; cell < CELLS; cell++) {
        const double *a = place[corners[cell][0]], *b = place[corners[cell][1]];
        const double *c = place[corners[cell][2]], *d = place[corners[cell][3]];
        const double area = ((c[0] - a[0]) * (d[1] - b[1]) - (d[0] - b[0]) * (c[1] - a[1])) / 2;
        const double growth = area - mass[cell] / density[cell];
        const double squeeze = fmax(-growth / (time_step * sqrt(area)), 0);
        energy[cell] -= pressure[cell] * growth / mass[cell];
        density[cell] = mass[cell] / area;
        pressure[cell] =
            density[cell] * ((adiabatic_index - 1) * energy[cell] + squeeze * (0.3 + squeeze));
    }
}

static vtkp_dataset *describe(vtkp_context *context)
{
    const vtkp_array points = vtkp_packed(VTKP_FLOAT64, place, POINTS, 2);
    const vtkp_array quads = vtkp_packed(VTKP_INT32, corners, CELLS, 4);
    const vtkp_array velocities = vtkp_packed(VTKP_FLOAT64, velocity, POINTS, 2);
    const vtkp_array densities = vtkp_packed(VTKP_FLOAT64, density, CELLS, 1);
    const vtkp_array masses = vtkp_packed(VTKP_FLOAT64, mass, CELLS, 1);
    vtkp_dataset *mesh;
    vtkp_unstructured_create(context, &points, &mesh);
    vtkp_set_cells_of_type(mesh, VTKP_QUAD, &quads, NULL, 0);
    vtkp_add_point_array(mesh, "velocity", &velocities);
    vtkp_add_cell_array(mesh, "density", &densities);
    vtkp_add_cell_array(mesh, "mass", &masses);
    vtkp_set_array_options(mesh, VTKP_CELL_DATA, "mass", "static=on");
    /* The series would find by itself that the cells stay the same. This spares it reading them. */
    vtkp_set_array_options(mesh, VTKP_GEOMETRY, "cells", "static=on");
    return mesh;
}

int main(int argc, char **argv)
{
    const long first_output = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    const double interval = STEPS_PER_OUTPUT * time_step;
    vtkp_context *context;
    vtkp_series *series;
    vtkp_context_create(&context);
    start();
    vtkp_dataset *mesh = describe(context);

    int status =
        vtkp_hdf5_series_restart(context, "blast.vtkhdf", (double)first_output * interval, &series);
    for (int output = 0; output <= OUTPUTS && status == VTKP_OK; output++) {
        if (output >= first_output) /* A real solver would load a checkpoint instead. */
            status = vtkp_series_write(series, mesh, output * interval);
        for (int step = 0; step < STEPS_PER_OUTPUT; step++) {
            move_points();
            update_cells();
        }
    }
    const int closed = vtkp_series_close(series);
    if (status != VTKP_OK || closed != VTKP_OK)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_dataset_destroy(mesh);
    vtkp_context_destroy(context);
    return status != VTKP_OK || closed != VTKP_OK;
}
