/* A solver whose values tell their step and rank, and the checks of them that its consumers make.
 */
#ifndef VTKP_TESTS_SOLVER_H
#define VTKP_TESTS_SOLVER_H

#include "sides.h"

struct solver {
    vtkp_mpi_series *series;
    vtkp_dataset *mesh;
    double *values;
    int32_t *ids;
};

/* An array of the first rank takes several messages, and the last is short. The second rank has no
 * points. */
int64_t points_of(int solver);
double value_at(int step, int solver, int64_t point);

/* Makes a mesh of vertices with the point array "u", but no series. */
struct solver make_solver(int64_t points);

/* Sets the context's options, makes this rank's mesh and opens the series. */
struct solver start_solver(const char *options);

/* The step's number is its time. The values are spoilt at once, as a solver would do. */
int send_step(const struct solver *solver, int step);

int64_t fact_of(const struct solver *solver, int fact);

/* Asserts that the dataset has the step's values of the ranks that send to this consumer. */
void check_values(vtkp_dataset *dataset, int step);

/* Both receive the next step, which must be this one. The second also checks and destroys it. */
vtkp_dataset *take_step(vtkp_stream *stream, int step);
void expect_step(vtkp_stream *stream, int step);

void expect_end(vtkp_stream *stream);

void pause_briefly(void);

#endif
