/* Measures how far a mixture is from its particles: the largest difference between their
 * cumulative distributions along any axis, as in the test of Kolmogorov and Smirnov. */
#ifndef VTKP_PARTICLES_MISFIT_H
#define VTKP_PARTICLES_MISFIT_H

#include "particles/kernels.h"

/* The distributions are compared at the edges of these bins, an eighth of a standard deviation
 * apart. The first and the last bin have no end. */
enum { VTKP_MARGINAL_BINS = 64 };

struct vtkp_marginals {
    double start[3], bins_per_unit[3];
    double weights[3][VTKP_MARGINAL_BINS];
};

void vtkp_start_marginals(struct vtkp_marginals *marginals, const struct vtkp_gaussian *whole);
void vtkp_add_to_marginals(struct vtkp_marginals *marginals, const struct vtkp_batch *batch);
double vtkp_misfit(const struct vtkp_marginals *marginals, const struct vtkp_mixture *mixture,
                   double weight);

#endif
