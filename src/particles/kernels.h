/* The loops over particles, for each instruction set. All give the same bits: a sum has a fixed
 * number of lanes whatever the width of a vector, and no operations are fused. */
#ifndef VTKP_PARTICLES_KERNELS_H
#define VTKP_PARTICLES_KERNELS_H

#include "particles/gaussian.h"

enum {
    /* A batch, with its shares in eight Gaussians, stays within L1. */
    VTKP_BATCH = 256,
    VTKP_SUM_LANES = 16,   /* The widest vector has so many floats. */
    VTKP_LOW_POWERS = 10,  /* Three variables have 10 products of degree 0 to 2. */
    VTKP_HIGH_POWERS = 31, /* They have 31 products of degree 2 to 4. */
};

/* Particles as they were given. Beyond `count`, they are zeros up to a multiple of the lanes. */
struct vtkp_batch {
    _Alignas(VTKP_CACHE_LINE) double velocities[3][VTKP_BATCH], weights[VTKP_BATCH];
    int count, axes;
};

/* A batch in the white frame, in which its cell has mean 0 and covariance 1, so that floats are
 * precise enough. The count includes the padding, which has no weight. */
struct vtkp_white_batch {
    _Alignas(VTKP_CACHE_LINE) float velocities[3][VTKP_BATCH], weights[VTKP_BATCH];
    int count, axes;
};

/* The white frame of a cell. It has fewer axes than the velocities if their covariance is
 * singular. */
struct vtkp_white_frame {
    double mean[3], rows[3][3], unit_weight;
    int axes;
};

/* A Gaussian, as its density is evaluated: the logarithm to base 2 is `log_peak` less the squared
 * length of `whitener` times the distance from `mean`. */
struct vtkp_bell {
    float mean[3], whitener[3][3], log_peak;
};

/* For each particle of a batch, the share of it that belongs to a Gaussian. */
struct vtkp_membership {
    _Alignas(VTKP_CACHE_LINE) float shares[VTKP_BATCH];
};

struct vtkp_lane_sum {
    _Alignas(VTKP_CACHE_LINE) float lanes[VTKP_SUM_LANES];
};

VTKP_INLINE double vtkp_lane_total(const struct vtkp_lane_sum *sum)
{
    double quarters[4] = { 0 };
    for (int lane = 0; lane < VTKP_SUM_LANES; lane += 4)
        for (int i = 0; i < 4; i++)
            quarters[i] += (double)sum->lanes[lane + i];
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

VTKP_INLINE int vtkp_padded_count(int count)
{
    return (count + VTKP_SUM_LANES - 1) / VTKP_SUM_LANES * VTKP_SUM_LANES;
}

/* Adds the powers of the particles' distances from a Gaussian, weighted with their shares. */
typedef void vtkp_powers_fn(const struct vtkp_white_batch *batch, const struct vtkp_bell *bell,
                            const struct vtkp_membership *membership, struct vtkp_lane_sum *sums);

struct vtkp_mixture_kernels {
    /* The moments of a batch, if its particles have these weights. */
    struct vtkp_gaussian (*measure)(const struct vtkp_batch *batch, const double *weights);
    void (*whiten)(const struct vtkp_batch *batch, const struct vtkp_white_frame *frame,
                   struct vtkp_white_batch *white);
    /* Shares out each particle. Returns the weighted sum of the density's logarithms to base 2. */
    double (*assign)(const struct vtkp_white_batch *batch, const struct vtkp_bell *bells, int count,
                     struct vtkp_membership *memberships);
    /* The order is that of vtkp_gaussian_of_powers(). */
    vtkp_powers_fn *add_low_powers;
    /* Here y is the whitened distance, and the order is that of nested loops over i >= j >= k >= l,
     * which give y[i] y[j], y[i] y[j] y[k] and y[i] y[j] y[k] y[l] as they are entered. */
    vtkp_powers_fn *add_high_powers;
    /* Measures each Gaussian's part of a batch. The parts add up to the whole within the rounding
     * of doubles. */
    void (*measure_parts)(const struct vtkp_batch *batch, const struct vtkp_membership *memberships,
                          int count, struct vtkp_gaussian *parts);
};

/* `cpu` is the value of the option. */
const struct vtkp_mixture_kernels *vtkp_mixture_kernels_for(int cpu);

/* Sets the count, and clears what follows. */
void vtkp_end_batch(struct vtkp_batch *batch, int count, int axes);

#endif
