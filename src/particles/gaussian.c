#include "particles/gaussian.h"

#include "particles/elementary.h"

/* An axis with less than this share of its variance to itself depends on the earlier ones. The
 * share is well above what rounding leaves of an exact dependence. */
static const double LEAST_OWN_VARIANCE = 1e-12;

struct vtkp_gaussian vtkp_gaussian_of_powers(const double *sums, const double centre[3], int axes)
{
    struct vtkp_gaussian gaussian = { .weight = sums[0] };
    double shift[3];
    bool is_cold[3];
    for (int i = 0; i < axes; i++) {
        const double *own = sums + vtkp_parameter_count(i), square = own[1 + i] / sums[0];
        shift[i] = own[0] / sums[0];
        gaussian.mean[i] = centre[i] + shift[i];
        /* Equal values leave only rounding errors, which would make a cold beam warm. */
        is_cold[i] = square - shift[i] * shift[i] < LEAST_OWN_VARIANCE * square;
        for (int j = 0; j <= i; j++)
            gaussian.covariance.at[i][j] = gaussian.covariance.at[j][i] =
                is_cold[i] || is_cold[j] ? 0 : own[1 + j] / sums[0] - shift[i] * shift[j];
    }
    return gaussian;
}

struct vtkp_gaussian vtkp_merge_gaussians(const struct vtkp_gaussian *a,
                                          const struct vtkp_gaussian *b)
{
    /* A step from the heavier mean is short, so its rounding error is small beside the result. */
    const struct vtkp_gaussian *heavy = a->weight >= b->weight ? a : b, *light = heavy == a ? b : a;
    if (light->weight == 0)
        return *heavy;
    struct vtkp_gaussian both = { .weight = a->weight + b->weight };
    const double small = light->weight / both.weight, large = heavy->weight / both.weight;
    double step[3];
    for (int i = 0; i < 3; i++) {
        step[i] = light->mean[i] - heavy->mean[i];
        both.mean[i] = heavy->mean[i] + small * step[i];
        for (int j = 0; j <= i; j++)
            both.covariance.at[i][j] = both.covariance.at[j][i] =
                large * heavy->covariance.at[i][j] +
                small * (light->covariance.at[i][j] + large * step[i] * step[j]);
    }
    return both;
}

bool vtkp_is_finite_gaussian(const struct vtkp_gaussian *gaussian)
{
    return isfinite(gaussian->weight *
                    (vtkp_dot(gaussian->mean, gaussian->mean) + vtkp_trace(&gaussian->covariance)));
}

void vtkp_add_gaussian(struct vtkp_gaussian_sum *sum, struct vtkp_gaussian term)
{
    int level = 0;
    for (; sum->count >> level & 1; level++)
        term = vtkp_merge_gaussians(&sum->levels[level], &term);
    sum->levels[level] = term;
    sum->count++;
}

struct vtkp_gaussian vtkp_total_gaussian(const struct vtkp_gaussian_sum *sum)
{
    struct vtkp_gaussian total = { .weight = 0 };
    for (uint64_t left = sum->count; left != 0; left &= left - 1)
        total = vtkp_merge_gaussians(&sum->levels[vtkp_trailing_zeros(left)], &total);
    return total;
}

struct vtkp_matrix3 vtkp_cholesky(const struct vtkp_matrix3 *covariance)
{
    struct vtkp_matrix3 lower = { { { 0 } } };
    for (int i = 0; i < 3; i++) {
        double own = covariance->at[i][i];
        for (int j = 0; j < i && own > 0; j++) {
            if (lower.at[j][j] == 0)
                continue;
            const double shared = covariance->at[i][j] - vtkp_dot(lower.at[i], lower.at[j]);
            const double entry = shared / lower.at[j][j];
            lower.at[i][j] = entry * entry <= own ? entry : copysign(sqrt(own), entry);
            own -= entry * entry;
        }
        if (own > LEAST_OWN_VARIANCE * covariance->at[i][i])
            lower.at[i][i] = sqrt(own);
    }
    return lower;
}

struct vtkp_matrix3 vtkp_invert_triangle(const struct vtkp_matrix3 *lower)
{
    struct vtkp_matrix3 inverse = { { { 0 } } };
    for (int i = 0; i < 3; i++) {
        if (lower->at[i][i] == 0)
            continue;
        inverse.at[i][i] = 1 / lower->at[i][i];
        for (int j = 0; j < i; j++)
            for (int k = j; k < i; k++)
                inverse.at[i][j] -= lower->at[i][k] * inverse.at[k][j] * inverse.at[i][i];
    }
    return inverse;
}

double vtkp_log_volume(const struct vtkp_matrix3 *lower)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        if (lower->at[i][i] > 0)
            sum += vtkp_log(lower->at[i][i]);
    return sum;
}

struct vtkp_matrix3 vtkp_matrix_product(const struct vtkp_matrix3 *a, const struct vtkp_matrix3 *b)
{
    struct vtkp_matrix3 product = { { { 0 } } };
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                product.at[i][j] += a->at[i][k] * b->at[k][j];
    return product;
}
