/* Fits the mixture of one cell.
 *
 * The search for a mixture works in floats, and on a part of a large cell. It only decides how each
 * particle is shared among the Gaussians. A last pass over all particles then measures the
 * Gaussians in doubles, so together they have the cell's moments however the search went. */
#ifndef VTKP_PARTICLES_CELL_H
#define VTKP_PARTICLES_CELL_H

#include "particles/bins.h"
#include "particles/kernels.h"

struct vtkp_cell_fit {
    struct vtkp_mixture mixture; /* The heaviest Gaussian is the first. */
    bool has_equal_weights;
    float log_likelihood, misfit;
};

/* What all cells of a call share. */
struct vtkp_fit_input {
    const struct vtkp_particle_views *particles;
    const struct vtkp_bins *bins;
    const struct vtkp_mixture_kernels *kernels;
    int max_gaussians;
};

/* A thread needs so many bytes to fit any of the cells. They need no alignment. */
size_t vtkp_cell_scratch_size(const struct vtkp_fit_input *input);

/* Returns false if the cell's mass or energy is beyond the range of a double. */
bool vtkp_fit_cell(const struct vtkp_fit_input *input, int64_t cell, uint8_t *scratch,
                   struct vtkp_cell_fit *fit);

#endif
