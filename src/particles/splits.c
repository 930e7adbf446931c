#include "particles/splits.h"

#include "particles/elementary.h"

/* The third and fourth cumulants of a Gaussian's particles, in the frame where it has covariance 1.
 * They are zero if the particles are normally distributed. */
struct cumulants {
    int axes;
    double third[3][3][3], fourth[3][3][3][3];
};

/* What the cumulants are along one direction. */
struct profile {
    double direction[3], skewness, kurtosis;
    double promise, uphill[3];
};

/* The moments about the mean, by the powers of the three axes. */
struct moments {
    double of[5 * 5 * 5];
};

/* The index of a product of axes in `struct moments` is the sum of this over its factors. */
static int place_of(int axis)
{
    return axis == 0 ? 1 : axis == 1 ? 5 : 25;
}

static struct moments collect_moments(const struct vtkp_lane_sum *sums, int axes, double weight)
{
    /* A bell's whitener includes the factor that turns its exponent to base 2. */
    const double unit = sqrt(2 * VTKP_LN_2), scale = unit * unit / weight;
    struct moments moments = { { 0 } };
    for (int i = 0; i < axes; i++)
        for (int j = 0; j <= i; j++) {
            double *of = moments.of + place_of(i) + place_of(j);
            of[0] = vtkp_lane_total(sums++) * scale;
            for (int k = 0; k <= j; k++) {
                of[place_of(k)] = vtkp_lane_total(sums++) * scale * unit;
                for (int l = 0; l <= k; l++)
                    of[place_of(k) + place_of(l)] = vtkp_lane_total(sums++) * scale * unit * unit;
            }
        }
    return moments;
}

static struct cumulants cumulants_of(const struct moments *moments, int axes)
{
    struct cumulants cumulants = { .axes = axes };
    const double *of = moments->of;
    for (int i = 0; i < axes; i++)
        for (int j = 0; j < axes; j++)
            for (int k = 0; k < axes; k++) {
                const int a = place_of(i), b = place_of(j), c = place_of(k);
                cumulants.third[i][j][k] = of[a + b + c];
                for (int l = 0; l < axes; l++) {
                    const int d = place_of(l);
                    cumulants.fourth[i][j][k][l] = of[a + b + c + d] - of[a + b] * of[c + d] -
                                                   of[a + c] * of[b + d] - of[a + d] * of[b + c];
                }
            }
    return cumulants;
}

/* The promise is the first term of the negentropy's expansion. Heavy tails are left out of it,
 * since two beams make a distribution skewed or flat. */
static struct profile profile_along(const struct cumulants *cumulants, const double u[3])
{
    double third[3] = { 0 }, fourth[3] = { 0 };
    for (int i = 0; i < cumulants->axes; i++)
        for (int j = 0; j < cumulants->axes; j++) {
            third[i] += u[j] * vtkp_dot(cumulants->third[i][j], u);
            for (int k = 0; k < cumulants->axes; k++)
                fourth[i] += u[j] * u[k] * vtkp_dot(cumulants->fourth[i][j][k], u);
        }
    struct profile profile = {
        { u[0], u[1], u[2] }, vtkp_dot(third, u), vtkp_dot(fourth, u), .promise = 0
    };
    const double flatness = VTKP_MIN(profile.kurtosis, 0);
    profile.promise = profile.skewness * profile.skewness / 12 + flatness * flatness / 48;
    for (int i = 0; i < 3; i++)
        profile.uphill[i] = profile.skewness * third[i] / 2 + flatness * fourth[i] / 6;
    return profile;
}

/* Climbs from each axis by power iteration, which finds the line through two beams in one step. */
static struct profile most_promising_profile(const struct cumulants *cumulants)
{
    enum { CLIMBS = 3 };
    struct profile best = { .direction = { 1 }, .promise = 0 };
    for (int axis = 0; axis < cumulants->axes; axis++) {
        double direction[3] = { 0 };
        direction[axis] = 1;
        for (int climb = 0; climb < CLIMBS; climb++) {
            const struct profile profile = profile_along(cumulants, direction);
            const double length = sqrt(vtkp_dot(profile.uphill, profile.uphill));
            if (profile.promise > best.promise)
                best = profile;
            if (!(length > 0))
                break;
            for (int i = 0; i < 3; i++)
                direction[i] = profile.uphill[i] / length;
        }
    }
    return best;
}

/* If two beams of one width have this skewness s and kurtosis k, the share y of the variance that
 * lies between them solves 2 y^3 + k y = s^2. The limits leave EM two distinct, warm halves. */
static double variance_between(const struct profile *profile)
{
    double low = 0.2, high = 0.98;
    for (int halving = 0; halving < 10; halving++) {
        const double y = (low + high) / 2;
        if (2 * y * y * y + profile->kurtosis * y < profile->skewness * profile->skewness)
            low = y;
        else
            high = y;
    }
    return low;
}

static struct vtkp_split split_into_beams(const struct vtkp_gaussian *whole,
                                          const struct vtkp_matrix3 *lower, struct profile profile)
{
    const double between = variance_between(&profile);
    const double skew = profile.skewness / (between * sqrt(between));
    /* The limit keeps both weights above 0, however far out a lone particle lies. */
    const double lead = (1 - 0.999999 * skew / sqrt(skew * skew + 4)) / 2;
    struct vtkp_split split = { 0, whole->weight * profile.promise, { *whole, *whole } };
    double step[3];
    for (int i = 0; i < 3; i++)
        step[i] = sqrt(between) * vtkp_dot(lower->at[i], profile.direction);
    for (int side = 0; side < 2; side++) {
        struct vtkp_gaussian *half = &split.halves[side];
        const double share = side == 0 ? lead : 1 - lead, distance = sqrt((1 - share) / share);
        half->weight *= share;
        for (int i = 0; i < 3; i++) {
            half->mean[i] += (side == 0 ? distance : -distance) * step[i];
            for (int j = 0; j < 3; j++)
                half->covariance.at[i][j] =
                    vtkp_dot(lower->at[i], lower->at[j]) - step[i] * step[j];
        }
    }
    return split;
}

/* Long tails can hide a narrow gap, as between the filaments of a vortex, from the moments. So each
 * Gaussian is also tried as two equal beams, after the splits that clearly promise more. */
static struct profile with_gap(struct profile profile)
{
    const double between = 0.9;
    profile.skewness = 0;
    profile.kurtosis = -2 * between * between;
    profile.promise = 0.005;
    return profile;
}

/* Two thirds at half the variance and one third at twice the variance add up to the whole. */
static struct vtkp_split split_off_halo(const struct vtkp_gaussian *whole,
                                        const struct cumulants *cumulants)
{
    const int axes = cumulants->axes;
    double excess = 0;
    for (int i = 0; i < axes; i++)
        for (int j = 0; j < axes; j++)
            excess += cumulants->fourth[i][i][j][j];
    const double promise = excess > 0 ? excess * excess / (16 * axes * (axes + 2)) : 0;
    struct vtkp_split split = { 0, whole->weight * promise, { *whole, *whole } };
    for (int side = 0; side < 2; side++) {
        split.halves[side].weight *= side == 0 ? 2.0 / 3 : 1.0 / 3;
        for (int i = 0; i < axes; i++)
            for (int j = 0; j < axes; j++)
                split.halves[side].covariance.at[i][j] *= side == 0 ? 0.5 : 2;
    }
    return split;
}

int vtkp_propose_splits(struct vtkp_em *em, const struct vtkp_mixture *mixture,
                        struct vtkp_split *splits)
{
    struct vtkp_bell bells[VTKP_PARTICLES_MAX_GAUSSIANS];
    vtkp_make_bells(em, mixture, bells);
    vtkp_sum_powers(em, bells, mixture->count, em->kernels->add_high_powers);
    int count = 0;
    for (int k = 0; k < mixture->count; k++) {
        const struct vtkp_gaussian *whole = &mixture->gaussians[k];
        const struct vtkp_matrix3 lower = vtkp_widened_factor(em, whole);
        const struct moments moments =
            collect_moments(em->sums[k], em->axes, whole->weight * em->weight);
        const struct cumulants cumulants = cumulants_of(&moments, em->axes);
        const struct profile profile = most_promising_profile(&cumulants);
        const struct vtkp_split own[VTKP_SPLITS_PER_GAUSSIAN] = {
            split_into_beams(whole, &lower, profile),
            split_off_halo(whole, &cumulants),
            split_into_beams(whole, &lower, with_gap(profile)),
        };
        for (int kind = 0; kind < VTKP_SPLITS_PER_GAUSSIAN; kind++) {
            if (!(own[kind].promise > 0 && isfinite(own[kind].promise)))
                continue;
            int place = count++;
            for (; place > 0 && splits[place - 1].promise < own[kind].promise; place--)
                splits[place] = splits[place - 1];
            splits[place] = own[kind];
            splits[place].gaussian = k;
        }
    }
    return count;
}
