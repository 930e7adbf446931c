/* Chooses the number of Gaussians by the Bayesian information criterion (BIC). */
#ifndef VTKP_PARTICLES_SEARCH_H
#define VTKP_PARTICLES_SEARCH_H

#include "particles/em.h"

/* Starts with one Gaussian, and splits or merges them for as long as the criterion improves. */
void vtkp_search_mixture(struct vtkp_em *em, int max_gaussians, struct vtkp_mixture *mixture);

#endif
