/* Draws the particles of one cell.
 *
 * A velocity is an affine function of normal numbers. These are generated twice: first to measure
 * their moments, and then to be stored, through functions that have been corrected so that the
 * cell's sums come out right. So no particle is held, or read back from the caller's memory. */
#ifndef VTKP_PARTICLES_DRAW_H
#define VTKP_PARTICLES_DRAW_H

#include "particles/columns.h"
#include "particles/kernels.h"
#include "particles/quota.h"

/* What all cells of a call share. */
struct vtkp_draw_input {
    const struct vtkp_mixture_table *table;
    const struct vtkp_particle_views *destination;
    const struct vtkp_mixture_kernels *kernels;
    uint64_t seed;
};

/* Stores the particles of the quota's latest cell. Returns false if its mass or energy is beyond
 * the range of a double. */
bool vtkp_draw_cell(const struct vtkp_draw_input *input, const struct vtkp_quota *quota);

/* Gives a range that holds the weights of those particles. It is a single number only if all
 * weights are equal. */
struct vtkp_range vtkp_drawn_weights(const struct vtkp_mixture_table *table,
                                     const struct vtkp_quota *quota);

#endif
