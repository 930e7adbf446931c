/* The weight, mean and covariance of a set of velocities, and the algebra of 3 x 3 matrices that
 * they need. Axes that are not in use hold zeros. */
#ifndef VTKP_PARTICLES_GAUSSIAN_H
#define VTKP_PARTICLES_GAUSSIAN_H

#include <vtkpress/particles.h>

#include "base/bits.h"

struct vtkp_matrix3 {
    double at[3][3];
};

struct vtkp_gaussian {
    double weight, mean[3];
    struct vtkp_matrix3 covariance;
};

struct vtkp_mixture {
    int count;
    struct vtkp_gaussian gaussians[VTKP_PARTICLES_MAX_GAUSSIANS];
};

/* How many numbers describe a Gaussian: its weight, its mean and half of its covariance. */
VTKP_INLINE int vtkp_parameter_count(int axes)
{
    return (axes + 1) * (axes + 2) / 2;
}

VTKP_INLINE double vtkp_trace(const struct vtkp_matrix3 *matrix)
{
    return matrix->at[0][0] + matrix->at[1][1] + matrix->at[2][2];
}

/* `sums` has the weighted powers of the distances x from `centre`: 1, and then for each i: x[i],
 * and x[i] x[j] for each j <= i. The weight is above 0. */
struct vtkp_gaussian vtkp_gaussian_of_powers(const double *sums, const double centre[3], int axes);

/* Returns the Gaussian that has the mass, momentum and second moments of both together. */
struct vtkp_gaussian vtkp_merge_gaussians(const struct vtkp_gaussian *a,
                                          const struct vtkp_gaussian *b);

/* Tells whether the moments, and the energy that they stand for, are finite. */
bool vtkp_is_finite_gaussian(const struct vtkp_gaussian *gaussian);

/* Merges many Gaussians in pairs, so that rounding errors grow with the logarithm of their number.
 * It starts with a count of 0, and takes more terms than memory could hold. */
struct vtkp_gaussian_sum {
    uint64_t count;
    struct vtkp_gaussian levels[48]; /* Each bit of the count that is set has one. */
};

void vtkp_add_gaussian(struct vtkp_gaussian_sum *sum, struct vtkp_gaussian term);
struct vtkp_gaussian vtkp_total_gaussian(const struct vtkp_gaussian_sum *sum);

/* Returns the lower triangle L whose product with its transpose is the covariance. An axis that the
 * earlier ones determine gets a column of zeros. Correlations that exceed 1 are cut back. */
struct vtkp_matrix3 vtkp_cholesky(const struct vtkp_matrix3 *covariance);

/* Inverts such a triangle. A column of zeros gives a row of zeros. */
struct vtkp_matrix3 vtkp_invert_triangle(const struct vtkp_matrix3 *lower);

/* The logarithm of the product of the diagonal, without its zeros. */
double vtkp_log_volume(const struct vtkp_matrix3 *lower);

struct vtkp_matrix3 vtkp_matrix_product(const struct vtkp_matrix3 *a, const struct vtkp_matrix3 *b);

VTKP_INLINE double vtkp_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif
