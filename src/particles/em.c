#include "particles/em.h"

#include "particles/elementary.h"

enum {
    /* Gaussians that overlap creep along a ridge, where more steps hardly change the density. */
    MOST_STEPS = 100,
    /* A mixture is given up if so many more steps like its latest would not reach the goal. */
    PATIENCE = 10,
};

/* A step that adds less than this to the log-likelihood is far within its statistical error. */
static const double SETTLED_GAIN = 0.25;

struct vtkp_matrix3 vtkp_widened_factor(const struct vtkp_em *em,
                                        const struct vtkp_gaussian *gaussian)
{
    /* A few particles that happen to lie close would otherwise pass for a cold beam, with a
     * likelihood beyond all bounds. The other two terms cover the rounding errors of floats. */
    const double particles = VTKP_MAX(gaussian->weight * em->particles, 1);
    struct vtkp_matrix3 covariance = gaussian->covariance;
    for (int i = 0; i < em->axes; i++)
        covariance.at[i][i] += 0.25 / (particles * particles) + 1e-9 + 1e-5 * covariance.at[i][i];
    struct vtkp_matrix3 lower = vtkp_cholesky(&covariance);
    for (int i = 0; i < em->axes; i++)
        if (lower.at[i][i] == 0)
            lower.at[i][i] = sqrt(1e-5 * covariance.at[i][i]);
    return lower;
}

void vtkp_make_bells(const struct vtkp_em *em, const struct vtkp_mixture *mixture,
                     struct vtkp_bell *bells)
{
    for (int k = 0; k < mixture->count; k++) {
        const struct vtkp_gaussian *gaussian = &mixture->gaussians[k];
        const struct vtkp_matrix3 lower = vtkp_widened_factor(em, gaussian);
        const struct vtkp_matrix3 inverse = vtkp_invert_triangle(&lower);
        double peak = gaussian->weight;
        for (int i = 0; i < em->axes; i++) {
            peak *= inverse.at[i][i];
            bells[k].mean[i] = (float)gaussian->mean[i];
            for (int j = 0; j <= i; j++)
                bells[k].whitener[i][j] = (float)(inverse.at[i][j] * sqrt(0.5 / VTKP_LN_2));
        }
        bells[k].log_peak = (float)((vtkp_log(peak) - 0.5 * em->axes * VTKP_LN_2_PI) / VTKP_LN_2);
    }
}

double vtkp_sum_powers(struct vtkp_em *em, const struct vtkp_bell *bells, int count,
                       vtkp_powers_fn *add_powers)
{
    const size_t powers =
        add_powers == em->kernels->add_low_powers ? VTKP_LOW_POWERS : VTKP_HIGH_POWERS;
    for (int k = 0; k < count; k++)
        memset(em->sums[k], 0, powers * sizeof em->sums[k][0]);
    double likelihood = 0;
    for (int b = 0; b < em->batch_count; b++) {
        likelihood += em->kernels->assign(&em->batches[b], bells, count, em->memberships);
        for (int k = 0; k < count; k++)
            add_powers(&em->batches[b], &bells[k], &em->memberships[k], em->sums[k]);
    }
    return likelihood * VTKP_LN_2 * em->particles / em->weight;
}

/* Returns the log-likelihood that the mixture had before the step. */
static double take_step(struct vtkp_em *em, struct vtkp_mixture *mixture)
{
    struct vtkp_bell bells[VTKP_PARTICLES_MAX_GAUSSIANS];
    vtkp_make_bells(em, mixture, bells);
    const double likelihood =
        vtkp_sum_powers(em, bells, mixture->count, em->kernels->add_low_powers);
    for (int k = 0; k < mixture->count; k++) {
        double sums[VTKP_LOW_POWERS] = { 0 }, centre[3] = { 0 };
        for (int power = 0; power < vtkp_parameter_count(em->axes); power++)
            sums[power] = vtkp_lane_total(&em->sums[k][power]);
        if (sums[0] == 0)
            return -(double)INFINITY;
        for (int i = 0; i < em->axes; i++)
            centre[i] = (double)bells[k].mean[i];
        mixture->gaussians[k] = vtkp_gaussian_of_powers(sums, centre, em->axes);
        mixture->gaussians[k].weight /= em->weight;
    }
    return likelihood;
}

double vtkp_run_em(struct vtkp_em *em, struct vtkp_mixture *mixture, double goal)
{
    double likelihood = take_step(em, mixture);
    for (int step = 1; step < MOST_STEPS && isfinite(likelihood); step++) {
        const double earlier = likelihood;
        likelihood = take_step(em, mixture);
        const double gain = likelihood - earlier;
        if (gain < SETTLED_GAIN || likelihood + PATIENCE * gain < goal)
            break;
    }
    return likelihood;
}
