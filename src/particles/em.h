/* Expectation-maximisation (EM) for a mixture with a given number of Gaussians. Velocities are in
 * the white frame of their cell, and the weights of a mixture add up to 1. */
#ifndef VTKP_PARTICLES_EM_H
#define VTKP_PARTICLES_EM_H

#include "particles/kernels.h"

/* The particles that a mixture is fitted to, and the memory to do it in. */
struct vtkp_em {
    struct vtkp_membership memberships[VTKP_PARTICLES_MAX_GAUSSIANS];
    struct vtkp_lane_sum sums[VTKP_PARTICLES_MAX_GAUSSIANS][VTKP_HIGH_POWERS];
    const struct vtkp_mixture_kernels *kernels;
    struct vtkp_white_batch *batches;
    int batch_count, axes;
    double weight;    /* It is the total over all batches. */
    double particles; /* It is the effective sample size, given the unequal weights. */
};

/* The Cholesky factor of a Gaussian's covariance, widened so that it is never singular. */
struct vtkp_matrix3 vtkp_widened_factor(const struct vtkp_em *em,
                                        const struct vtkp_gaussian *gaussian);

void vtkp_make_bells(const struct vtkp_em *em, const struct vtkp_mixture *mixture,
                     struct vtkp_bell *bells);

/* Shares out all particles, and leaves each Gaussian's powers in `sums`. Returns the
 * log-likelihood of all of them. */
double vtkp_sum_powers(struct vtkp_em *em, const struct vtkp_bell *bells, int count,
                       vtkp_powers_fn *add_powers);

/* Iterates until the log-likelihood settles, or is unlikely ever to reach `goal`, and returns it.
 * It is -INFINITY if a Gaussian has lost all of its particles. */
double vtkp_run_em(struct vtkp_em *em, struct vtkp_mixture *mixture, double goal);

#endif
