#include "particles/misfit.h"

#include "particles/elementary.h"

void vtkp_start_marginals(struct vtkp_marginals *marginals, const struct vtkp_gaussian *whole)
{
    /* Cold beams often lie at the mean or one standard deviation from it. The odd fraction keeps
     * the edges of the bins away from there. */
    const double bins_below_mean = VTKP_MARGINAL_BINS / 2.0 + 0.382;
    *marginals = (struct vtkp_marginals){ .start = { 0 } };
    for (int axis = 0; axis < 3; axis++) {
        const double width = sqrt(whole->covariance.at[axis][axis]) / 8;
        marginals->start[axis] = whole->mean[axis] - bins_below_mean * width;
        marginals->bins_per_unit[axis] = width > 0 ? 1 / width : 0;
    }
}

void vtkp_add_to_marginals(struct vtkp_marginals *marginals, const struct vtkp_batch *batch)
{
    int32_t bins[VTKP_BATCH];
    const int count = batch->count;
    for (int axis = 0; axis < batch->axes; axis++) {
        const double start = marginals->start[axis], scale = marginals->bins_per_unit[axis];
        for (int i = 0; i < count; i++) {
            double bin = (batch->velocities[axis][i] - start) * scale;
            bin = bin > 0 ? bin : 0;
            bins[i] = (int32_t)(bin < VTKP_MARGINAL_BINS - 1 ? bin : VTKP_MARGINAL_BINS - 1);
        }
        for (int i = 0; i < count; i++)
            marginals->weights[axis][bins[i]] += batch->weights[i];
    }
}

static double largest_gap(const struct vtkp_marginals *marginals,
                          const struct vtkp_mixture *mixture, int axis)
{
    const double scale = marginals->bins_per_unit[axis];
    double expected[VTKP_MARGINAL_BINS] = { 0 }, seen = 0, largest = 0;
    for (int k = 0; k < mixture->count; k++) {
        const struct vtkp_gaussian *gaussian = &mixture->gaussians[k];
        const double centre = (gaussian->mean[axis] - marginals->start[axis]) * scale;
        const double width = sqrt(gaussian->covariance.at[axis][axis]) * scale;
        const double steepness = 1 / (width + 1e-9); /* A cold beam is a step. */
        for (int bin = 0; bin < VTKP_MARGINAL_BINS; bin++)
            expected[bin] += gaussian->weight * vtkp_normal_below((bin + 1 - centre) * steepness);
    }
    for (int bin = 0; bin < VTKP_MARGINAL_BINS - 1; bin++) {
        seen += marginals->weights[axis][bin];
        largest = VTKP_MAX(largest, fabs(seen - expected[bin]));
    }
    return largest;
}

double vtkp_misfit(const struct vtkp_marginals *marginals, const struct vtkp_mixture *mixture,
                   double weight)
{
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap =
            marginals->bins_per_unit[axis] > 0 ? largest_gap(marginals, mixture, axis) : 0;
        largest = VTKP_MAX(largest, gap);
    }
    return largest / weight;
}
