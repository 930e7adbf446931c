/* Makes particles for the tests, and judges them by sums of its own. */
#ifndef VTKP_TESTS_PLASMA_H
#define VTKP_TESTS_PLASMA_H

#include <math.h>
#include <vtkpress/particles.h>

#include "harness.h"

struct particle {
    double x[3], v[3], w;
};

/* The cells are unit cubes from the origin on. The memory lasts until the end of the test. */
struct plasma {
    int64_t cells[3]; /* 0 along an axis that positions lack */
    int velocity_axes;
    struct particle *particles;
    int64_t count;
};

/* Its velocities are `mean` plus `spread` times standard normal numbers. */
struct beam {
    double mean[3], spread[3][3];
};

/* A beam along x with one thermal speed. */
struct beam beam_of(double speed, double thermal_speed);

struct plasma empty_plasma(const int64_t cells[3], int velocity_axes, int64_t capacity);

/* Adds particles of weight 1 to a cell, or with -1 to any. */
void add_beam(struct plasma *plasma, int64_t cell, int64_t count, struct beam beam);

/* It has weights, cells of every size from empty on, and two beams in the larger ones. */
struct plasma varied_plasma(int position_axes, int velocity_axes, int64_t count);

/* These two go through one fixed sequence. */
double uniform(void);
double normal(void);

void shuffle(struct plasma *plasma);

struct views {
    vtkp_array positions, velocities, weights;
};

struct views views_of(const struct plasma *plasma);
vtkp_dataset *grid_of(const struct plasma *plasma);

/* Gives the status of a fit. Its result lasts until the end of the test. */
int try_fit(const struct plasma *plasma, int most, int64_t fewest, vtkp_dataset **mixtures);
vtkp_dataset *fitted(const struct plasma *plasma);

/* Draws particles with the cells and the axes of `like`. */
int try_sample(const vtkp_dataset *mixtures, int64_t seed, const struct plasma *into);
struct plasma sampled(const vtkp_dataset *mixtures, const struct plasma *like, int64_t count,
                      int64_t seed);
int64_t fact_of(const vtkp_dataset *mixtures, int fact);

/* Reads one part of a file, or with -1 all of it. */
vtkp_dataset *loaded(const char *path, int64_t part);

int64_t points_in(const vtkp_dataset *mixtures);
double value_in(const vtkp_dataset *mixtures, const char *name, int64_t point, int component);

/* Each cell's mass, momentum and energy agree to 1e-12. Momentum is measured against the root of
 * mass times twice the energy, since it may be 0 itself. */
void assert_conserved(const struct plasma *before, const struct plasma *after);
void assert_mixtures_conserve(const struct plasma *before, const vtkp_dataset *mixtures);

/* Checks the mixtures, and samples of the least, the same and a larger number of particles. */
void assert_round_trips(const struct plasma *plasma, const vtkp_dataset *mixtures);

void assert_same_particles(const struct plasma *a, const struct plasma *b);

#define ASSERT_NEAR(value, expected, tolerance)                                                    \
    assert_near(value, expected, tolerance, #value, __LINE__)
void assert_near(double value, double expected, double tolerance, const char *what, int line);

#endif
