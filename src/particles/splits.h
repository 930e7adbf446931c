/* Finds the Gaussians that fit their particles worst, and first guesses for the two
 * that might replace each. EM from a guess that fits the third and fourth moments takes few steps,
 * and needs no random restarts. */
#ifndef VTKP_PARTICLES_SPLITS_H
#define VTKP_PARTICLES_SPLITS_H

#include "particles/em.h"

struct vtkp_split {
    int gaussian;
    double promise; /* It estimates the gain in log-likelihood per particle of the cell. */
    struct vtkp_gaussian halves[2];
};

/* A Gaussian may split into two beams, into a core and a halo, or at a gap in its middle. */
enum { VTKP_SPLITS_PER_GAUSSIAN = 3 };

/* Lists the splits, the most promising first, and returns their number. */
int vtkp_propose_splits(struct vtkp_em *em, const struct vtkp_mixture *mixture,
                        struct vtkp_split *splits);

#endif
