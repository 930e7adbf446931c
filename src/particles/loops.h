/* The kernels of kernels.h. kernels.c includes this once for each instruction set, having defined
 * NAMED(name), TARGET and VECTOR_BYTES. */

#define floats NAMED(floats)
#define words NAMED(words)
#define bits NAMED(bits)
#define doubles NAMED(doubles)
typedef float floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef int32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t bits __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

#define FLOATS_AT(address) (*(floats *)(address))
#define DOUBLES_AT(address) (*(doubles *)(address))
#define FLOAT_WIDTH (VECTOR_BYTES / 4)
#define DOUBLE_WIDTH (VECTOR_BYTES / 8)
#define DOUBLE_LANES (VTKP_SUM_LANES / 2)
#define VTKP_UNROLLED_FOR(index, count)                                                            \
    _Pragma("GCC unroll 16") for (int index = 0; index < (count); index++)

/* With a constant number of axes, the loops over them unroll and the sums stay in registers. */
#define WITH_AXES(axes, function, ...)                                                             \
    ((axes) == 1   ? NAMED(function)(1, __VA_ARGS__)                                               \
     : (axes) == 2 ? NAMED(function)(2, __VA_ARGS__)                                               \
                   : NAMED(function)(3, __VA_ARGS__))

/* For x <= 0, within 4e-6. Below 2^-40 it gives 0, so that no tail of a warm Gaussian reaches into
 * a cold one, and no product becomes subnormal and slow. */
TARGET VTKP_INLINE floats NAMED(exp2)(floats x)
{
    const float rounder = 0x1.8p23F; /* A sum with it has the nearest integer in its low bits. */
    const floats rounded = x + rounder, f = x - (rounded - rounder), square = f * f;
    /* This least-squares fit to 2^f is summed in pairs, since its latency bounds a step of EM. */
    const floats power = (1.0F + 0.69312199F * f) +
                         square * ((0.24023718F + 0.05591689F * f) + 0.00960040F * square);
    return (floats)(((bits)power + ((bits)rounded << 23)) & (bits)(x > -40.0F));
}

/* For x >= 1, within 2e-6, by the method of vtkp_log(). */
TARGET VTKP_INLINE floats NAMED(log2)(floats x)
{
    const words exponent = ((words)x - 0x3F3504F3) >> 23;
    const floats rest = (floats)((words)x - (exponent << 23)), t = (rest - 1.0F) / (rest + 1.0F);
    return __builtin_convertvector(exponent, floats) +
           t * (float)(2 / VTKP_LN_2) * (1.0F + t * t * (1.0F / 3 + t * t * (1.0F / 5)));
}

/* Sums the low powers of the distances from `centre`, but only up to `degree`. */
TARGET VTKP_INLINE void NAMED(sum_about)(int axes, int degree, const struct vtkp_batch *batch,
                                         const double *weights, const double centre[3],
                                         double totals[VTKP_LOW_POWERS])
{
    double lanes[VTKP_LOW_POWERS][DOUBLE_LANES];
    const int end = vtkp_padded_count(batch->count), powers = vtkp_parameter_count(axes);
    for (int lane = 0; lane < DOUBLE_LANES; lane += DOUBLE_WIDTH) {
        doubles sums[VTKP_LOW_POWERS] = { { 0 } };
        for (int at = lane; at < end; at += DOUBLE_LANES) {
            const doubles weight = DOUBLES_AT(weights + at);
            doubles x[3];
            sums[0] += weight;
            VTKP_UNROLLED_FOR (i, axes) {
                const int first = vtkp_parameter_count(i);
                x[i] = DOUBLES_AT(batch->velocities[i] + at) - centre[i];
                sums[first] += weight * x[i];
                VTKP_UNROLLED_FOR (j, i + 1)
                    if (degree == 2)
                        sums[first + 1 + j] += weight * x[i] * x[j];
            }
        }
        VTKP_UNROLLED_FOR (power, powers)
            DOUBLES_AT(lanes[power] + lane) = sums[power];
    }
    VTKP_UNROLLED_FOR (power, powers) {
        const double *sum = lanes[power];
        totals[power] =
            ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
    }
}

/* The first pass finds the mean, so that the second loses no digits to a drift. */
TARGET VTKP_INLINE struct vtkp_gaussian NAMED(measure_in)(int axes, const struct vtkp_batch *batch,
                                                          const double *weights)
{
    double centre[3] = { 0 }, totals[VTKP_LOW_POWERS];
    NAMED(sum_about)(axes, 1, batch, weights, centre, totals);
    if (totals[0] == 0)
        return (struct vtkp_gaussian){ .weight = 0 };
    for (int i = 0; i < axes; i++)
        centre[i] = totals[vtkp_parameter_count(i)] / totals[0];
    NAMED(sum_about)(axes, 2, batch, weights, centre, totals);
    return vtkp_gaussian_of_powers(totals, centre, axes);
}

TARGET static struct vtkp_gaussian NAMED(measure)(const struct vtkp_batch *batch,
                                                  const double *weights)
{
    return WITH_AXES(batch->axes, measure_in, batch, weights);
}

TARGET static void NAMED(measure_parts)(const struct vtkp_batch *batch,
                                        const struct vtkp_membership *memberships, int count,
                                        struct vtkp_gaussian *parts)
{
    const int end = vtkp_padded_count(batch->count);
    double scales[VTKP_BATCH] = { 0 }, weights[VTKP_BATCH];
    for (int k = 0; k < count; k++)
        for (int at = 0; at < end; at++)
            scales[at] += (double)memberships[k].shares[at];
    for (int at = 0; at < end; at++)
        scales[at] = batch->weights[at] / scales[at];
    for (int k = 0; k < count; k++) {
        for (int at = 0; at < end; at++)
            weights[at] = scales[at] * (double)memberships[k].shares[at];
        parts[k] = NAMED(measure)(batch, weights);
    }
}

TARGET VTKP_INLINE void NAMED(whiten_in)(int axes, const struct vtkp_batch *batch,
                                         struct vtkp_white_frame frame,
                                         struct vtkp_white_batch *white)
{
    /* Only a particle of next to no weight lies further out. The limits keep all products within
     * the range of normal floats. */
    const double furthest = 1e5, lightest = 1e-12;
    const int end = vtkp_padded_count(batch->count);
    white->count = end;
    white->axes = frame.axes;
    for (int i = 0; i < frame.axes; i++)
        for (int at = 0; at < end; at++) {
            double x = 0;
            VTKP_UNROLLED_FOR (j, axes)
                x += frame.rows[i][j] * (batch->velocities[j][at] - frame.mean[j]);
            x = x < furthest ? x : furthest;
            white->velocities[i][at] = (float)(x > -furthest ? x : -furthest);
        }
    for (int at = 0; at < end; at++) {
        const double weight = batch->weights[at] / frame.unit_weight;
        white->weights[at] = (float)(weight > lightest ? weight : 0);
    }
}

TARGET static void NAMED(whiten)(const struct vtkp_batch *batch,
                                 const struct vtkp_white_frame *frame,
                                 struct vtkp_white_batch *white)
{
    WITH_AXES(batch->axes, whiten_in, batch, *frame, white);
}

TARGET VTKP_INLINE void NAMED(whiten_distance)(int axes, const struct vtkp_white_batch *batch,
                                               int at, const struct vtkp_bell *bell, floats y[3])
{
    floats x[3];
    VTKP_UNROLLED_FOR (i, axes) {
        x[i] = FLOATS_AT(batch->velocities[i] + at) - bell->mean[i];
        y[i] = bell->whitener[i][i] * x[i];
        VTKP_UNROLLED_FOR (j, i)
            y[i] += bell->whitener[i][j] * x[j];
    }
}

TARGET VTKP_INLINE void NAMED(log_densities)(int axes, const struct vtkp_white_batch *batch,
                                             struct vtkp_bell bell, float *logs, float *highest)
{
    for (int at = 0, end = batch->count; at < end; at += FLOAT_WIDTH) {
        floats y[3];
        NAMED(whiten_distance)(axes, batch, at, &bell, y);
        floats own = bell.log_peak - y[0] * y[0];
        VTKP_UNROLLED_FOR (i, axes - 1)
            own -= y[i + 1] * y[i + 1];
        const floats other = FLOATS_AT(highest + at);
        const words is_higher = own > other;
        FLOATS_AT(logs + at) = own;
        FLOATS_AT(highest + at) = (floats)(((words)own & is_higher) | ((words)other & ~is_higher));
    }
}

TARGET static double NAMED(assign)(const struct vtkp_white_batch *batch,
                                   const struct vtkp_bell *bells, int count,
                                   struct vtkp_membership *memberships)
{
    _Alignas(VTKP_CACHE_LINE) float highest[VTKP_BATCH], totals[VTKP_BATCH];
    const int end = batch->count;
    for (int at = 0; at < VTKP_BATCH; at++) {
        highest[at] = -FLT_MAX;
        totals[at] = 0;
    }
    for (int k = 0; k < count; k++)
        WITH_AXES(batch->axes, log_densities, batch, bells[k], memberships[k].shares, highest);
    for (int k = 0; k < count; k++)
        for (int at = 0; at < end; at += FLOAT_WIDTH) {
            float *shares = memberships[k].shares + at;
            const floats density = NAMED(exp2)(FLOATS_AT(shares) - FLOATS_AT(highest + at));
            FLOATS_AT(shares) = density;
            FLOATS_AT(totals + at) += density;
        }
    struct vtkp_lane_sum likelihood;
    for (int lane = 0; lane < VTKP_SUM_LANES; lane += FLOAT_WIDTH) {
        floats sum = { 0 };
        for (int at = lane; at < end; at += VTKP_SUM_LANES) {
            const floats total = FLOATS_AT(totals + at), scale = 1.0F / total;
            sum += FLOATS_AT(batch->weights + at) * (FLOATS_AT(highest + at) + NAMED(log2)(total));
            for (int k = 0; k < count; k++)
                FLOATS_AT(memberships[k].shares + at) *= scale;
        }
        FLOATS_AT(likelihood.lanes + lane) = sum;
    }
    return vtkp_lane_total(&likelihood);
}

TARGET VTKP_INLINE void NAMED(add_low_in)(int axes, const struct vtkp_white_batch *batch,
                                          const struct vtkp_bell *bell, const float *shares,
                                          struct vtkp_lane_sum *totals)
{
    for (int lane = 0; lane < VTKP_SUM_LANES; lane += FLOAT_WIDTH) {
        floats sums[VTKP_LOW_POWERS] = { { 0 } };
        for (int at = lane; at < batch->count; at += VTKP_SUM_LANES) {
            const floats weight = FLOATS_AT(batch->weights + at) * FLOATS_AT(shares + at);
            floats x[3];
            sums[0] += weight;
            VTKP_UNROLLED_FOR (i, axes) {
                const int first = vtkp_parameter_count(i);
                x[i] = FLOATS_AT(batch->velocities[i] + at) - bell->mean[i];
                sums[first] += weight * x[i];
                VTKP_UNROLLED_FOR (j, i + 1)
                    sums[first + 1 + j] += weight * x[i] * x[j];
            }
        }
        const int powers = vtkp_parameter_count(axes);
        VTKP_UNROLLED_FOR (power, powers)
            FLOATS_AT(totals[power].lanes + lane) += sums[power];
    }
}

TARGET static void NAMED(add_low_powers)(const struct vtkp_white_batch *batch,
                                         const struct vtkp_bell *bell,
                                         const struct vtkp_membership *membership,
                                         struct vtkp_lane_sum *sums)
{
    WITH_AXES(batch->axes, add_low_in, batch, bell, membership->shares, sums);
}

TARGET VTKP_INLINE void NAMED(add_high_in)(int axes, const struct vtkp_white_batch *batch,
                                           struct vtkp_bell bell, const float *shares,
                                           struct vtkp_lane_sum *sums)
{
    for (int at = 0, end = batch->count; at < end; at += FLOAT_WIDTH) {
        const floats weight = FLOATS_AT(batch->weights + at) * FLOATS_AT(shares + at);
        const int lane = at % VTKP_SUM_LANES;
        floats y[3];
        NAMED(whiten_distance)(axes, batch, at, &bell, y);
        struct vtkp_lane_sum *sum = sums;
        VTKP_UNROLLED_FOR (i, axes)
            VTKP_UNROLLED_FOR (j, i + 1) {
                const floats second = weight * y[i] * y[j];
                FLOATS_AT(sum++->lanes + lane) += second;
                VTKP_UNROLLED_FOR (k, j + 1) {
                    FLOATS_AT(sum++->lanes + lane) += second * y[k];
                    VTKP_UNROLLED_FOR (l, k + 1)
                        FLOATS_AT(sum++->lanes + lane) += second * y[k] * y[l];
                }
            }
    }
}

TARGET static void NAMED(add_high_powers)(const struct vtkp_white_batch *batch,
                                          const struct vtkp_bell *bell,
                                          const struct vtkp_membership *membership,
                                          struct vtkp_lane_sum *sums)
{
    WITH_AXES(batch->axes, add_high_in, batch, *bell, membership->shares, sums);
}

static const struct vtkp_mixture_kernels NAMED(kernels) = {
    NAMED(measure),        NAMED(whiten),          NAMED(assign),
    NAMED(add_low_powers), NAMED(add_high_powers), NAMED(measure_parts),
};

#undef floats
#undef words
#undef bits
#undef doubles
#undef NAMED
#undef TARGET
#undef VECTOR_BYTES
