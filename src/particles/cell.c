#include "particles/cell.h"

#include "particles/elementary.h"
#include "particles/misfit.h"
#include "particles/search.h"

enum {
    /* The search takes all particles of a cell up to this many, which show a beam of 1%. */
    SEARCHED_WHOLE = 4096,
    /* From a larger cell it takes one in eight, to cost about as much as the other passes. */
    SEARCHED_ONE_IN = 8,
    /* It never takes more than this many, which fit into the L2 cache. */
    MOST_SEARCHED = 32768,
    /* So many batches stay from the first pass to the last, and need not be gathered again. */
    HELD_BATCHES = 64,
};

struct fitter {
    struct vtkp_em em;
    struct vtkp_batch batch;
    struct vtkp_white_batch white;
    struct vtkp_gaussian_sum sums[VTKP_PARTICLES_MAX_GAUSSIANS];
    struct vtkp_marginals marginals;
    const struct vtkp_fit_input *input;
    int64_t start, count; /* These are the cell's part of the list of particles. */
    struct vtkp_batch *held;
    struct vtkp_gaussian whole;
    struct vtkp_white_frame frame;
    double log_volume; /* It is the logarithm of the volume of the frame's unit cube. */
};

static int64_t searched_count(int64_t count)
{
    return VTKP_MIN(VTKP_MIN(count, MOST_SEARCHED),
                    VTKP_MAX(count / SEARCHED_ONE_IN, SEARCHED_WHOLE));
}

static size_t held_batches(const struct vtkp_fit_input *input)
{
    return (size_t)VTKP_MIN(vtkp_divide_up(input->bins->largest_cell, VTKP_BATCH), HELD_BATCHES);
}

size_t vtkp_cell_scratch_size(const struct vtkp_fit_input *input)
{
    const int64_t searched = vtkp_divide_up(searched_count(input->bins->largest_cell), VTKP_BATCH);
    return VTKP_CACHE_LINE + sizeof(struct fitter) +
           held_batches(input) * sizeof(struct vtkp_batch) +
           (size_t)searched * sizeof(struct vtkp_white_batch);
}

/* `places` count within the cell, and are overwritten. */
static void gather(const struct fitter *fitter, int64_t *places, int count,
                   struct vtkp_batch *batch)
{
    const struct vtkp_particle_views *views = fitter->input->particles;
    const int axes = vtkp_width(&views->velocities.array);
    for (int i = 0; i < count; i++) {
        places[i] = vtkp_binned_particle(fitter->input->bins, fitter->start + places[i]);
        batch->weights[i] = 1;
    }
    vtkp_prefetch_tuples(&views->velocities, places, count);
    for (int axis = 0; axis < axes; axis++)
        vtkp_gather_column(&views->velocities, axis, places, count, batch->velocities[axis]);
    if (views->has_weights)
        vtkp_gather_column(&views->weights, 0, places, count, batch->weights);
    vtkp_end_batch(batch, count, axes);
}

static const struct vtkp_batch *batch_from(struct fitter *fitter, int64_t first, bool is_first_pass)
{
    const bool is_held = first / VTKP_BATCH < HELD_BATCHES;
    struct vtkp_batch *batch = is_held ? &fitter->held[first / VTKP_BATCH] : &fitter->batch;
    if (is_first_pass || !is_held) {
        int64_t places[VTKP_BATCH];
        const int count = (int)VTKP_MIN(fitter->count - first, VTKP_BATCH);
        for (int i = 0; i < count; i++)
            places[i] = first + i;
        gather(fitter, places, count, batch);
    }
    return batch;
}

/* Returns whether all particles weigh the same, but for the rounding of an earlier sample. */
static bool measure_whole(struct fitter *fitter)
{
    double is_uneven = 0;
    fitter->sums[0].count = 0;
    for (int64_t first = 0; first < fitter->count; first += VTKP_BATCH) {
        const struct vtkp_batch *batch = batch_from(fitter, first, true);
        vtkp_add_gaussian(&fitter->sums[0], fitter->input->kernels->measure(batch, batch->weights));
        const double usual = fitter->held->weights[0];
        for (int i = 0; fitter->input->particles->has_weights && i < batch->count; i++)
            is_uneven = fabs(batch->weights[i] - usual) <= VTKP_SAME_WEIGHT * usual ? is_uneven : 1;
    }
    fitter->whole = vtkp_total_gaussian(&fitter->sums[0]);
    return is_uneven == 0;
}

static void make_frame(struct fitter *fitter)
{
    const struct vtkp_matrix3 lower = vtkp_cholesky(&fitter->whole.covariance);
    const struct vtkp_matrix3 inverse = vtkp_invert_triangle(&lower);
    struct vtkp_white_frame *frame = &fitter->frame;
    *frame =
        (struct vtkp_white_frame){ .unit_weight = fitter->whole.weight / (double)fitter->count };
    memcpy(frame->mean, fitter->whole.mean, sizeof frame->mean);
    for (int axis = 0; axis < 3; axis++)
        if (lower.at[axis][axis] > 0)
            memcpy(frame->rows[frame->axes++], inverse.at[axis], sizeof inverse.at[axis]);
    fitter->log_volume = vtkp_log_volume(&lower);
}

/* Takes one particle from each of `searched` equal stretches of the cell. A fixed place in the
 * stretch could fall into step with the order in which a code has loaded its beams. */
static const struct vtkp_batch *thinned_batch(struct fitter *fitter, int64_t first,
                                              int64_t searched)
{
    int64_t places[VTKP_BATCH];
    const int count = (int)VTKP_MIN(searched - first, VTKP_BATCH);
    const double stretch = (double)fitter->count / (double)searched;
    for (int i = 0; i < count; i++) {
        const int64_t start = (int64_t)((double)(first + i) * stretch);
        const int64_t end = VTKP_MIN((int64_t)((double)(first + i + 1) * stretch), fitter->count);
        places[i] = start + vtkp_jitter((uint32_t)(first + i), (uint32_t)(end - start));
    }
    gather(fitter, places, count, &fitter->batch);
    return &fitter->batch;
}

static void prepare_search(struct fitter *fitter)
{
    struct vtkp_em *em = &fitter->em;
    const int64_t searched = searched_count(fitter->count);
    struct vtkp_lane_sum weights = { { 0 } }, squares = { { 0 } };
    em->axes = fitter->frame.axes;
    em->batch_count = 0;
    for (int64_t first = 0; first < searched; first += VTKP_BATCH) {
        struct vtkp_white_batch *white = &em->batches[em->batch_count++];
        em->kernels->whiten(searched == fitter->count ? batch_from(fitter, first, false)
                                                      : thinned_batch(fitter, first, searched),
                            &fitter->frame, white);
        for (int at = 0; at < white->count; at += VTKP_SUM_LANES)
            for (int lane = 0; lane < VTKP_SUM_LANES; lane++) {
                weights.lanes[lane] += white->weights[at + lane];
                squares.lanes[lane] += white->weights[at + lane] * white->weights[at + lane];
            }
    }
    em->weight = vtkp_lane_total(&weights);
    /* This is Kish's effective sample size. */
    em->particles = em->weight > 0 ? em->weight * em->weight / vtkp_lane_total(&squares) : 0;
}

/* Replaces the Gaussians that the search has found by the moments of their shares of all
 * particles. Returns the mean log-likelihood in the white frame. */
static double measure_gaussians(struct fitter *fitter, struct vtkp_mixture *mixture)
{
    struct vtkp_em *em = &fitter->em;
    struct vtkp_bell bells[VTKP_PARTICLES_MAX_GAUSSIANS];
    struct vtkp_gaussian parts[VTKP_PARTICLES_MAX_GAUSSIANS];
    const int count = mixture->count;
    double likelihood = 0;
    vtkp_make_bells(em, mixture, bells);
    for (int k = 0; k < count; k++)
        fitter->sums[k].count = 0;
    for (int64_t first = 0; first < fitter->count; first += VTKP_BATCH) {
        const struct vtkp_batch *batch = batch_from(fitter, first, false);
        vtkp_add_to_marginals(&fitter->marginals, batch);
        em->kernels->whiten(batch, &fitter->frame, &fitter->white);
        likelihood += em->kernels->assign(&fitter->white, bells, count, em->memberships);
        em->kernels->measure_parts(batch, em->memberships, count, parts);
        for (int k = 0; k < count; k++)
            vtkp_add_gaussian(&fitter->sums[k], parts[k]);
    }
    mixture->count = 0;
    for (int k = 0; k < count; k++) {
        const struct vtkp_gaussian gaussian = vtkp_total_gaussian(&fitter->sums[k]);
        if (gaussian.weight == 0)
            continue;
        int place = mixture->count++;
        for (; place > 0 && mixture->gaussians[place - 1].weight < gaussian.weight; place--)
            mixture->gaussians[place] = mixture->gaussians[place - 1];
        mixture->gaussians[place] = gaussian;
    }
    return likelihood * VTKP_LN_2 / (double)fitter->count;
}

static double take_whole(struct fitter *fitter, struct vtkp_mixture *mixture)
{
    mixture->gaussians[0] = fitter->whole;
    for (int64_t first = 0; first < fitter->count; first += VTKP_BATCH)
        vtkp_add_to_marginals(&fitter->marginals, batch_from(fitter, first, false));
    return -0.5 * fitter->frame.axes * (1 + VTKP_LN_2_PI);
}

bool vtkp_fit_cell(const struct vtkp_fit_input *input, int64_t cell, uint8_t *scratch,
                   struct vtkp_cell_fit *fit)
{
    struct fitter *fitter = vtkp_align_up(scratch, VTKP_CACHE_LINE);
    fitter->input = input;
    fitter->start = vtkp_bin_start(input->bins, cell);
    fitter->count = vtkp_bin_size(input->bins, cell);
    fitter->held = (void *)(fitter + 1);
    fitter->em.batches = (void *)(fitter->held + held_batches(input));
    fitter->em.kernels = input->kernels;

    fit->has_equal_weights = measure_whole(fitter);
    if (!vtkp_is_finite_gaussian(&fitter->whole))
        return false;
    make_frame(fitter);
    struct vtkp_mixture *mixture = &fit->mixture;
    mixture->count = 1;
    if (fitter->frame.axes > 0 && fitter->frame.unit_weight > 0 && input->max_gaussians > 1) {
        prepare_search(fitter);
        vtkp_search_mixture(&fitter->em, input->max_gaussians, mixture);
    }
    vtkp_start_marginals(&fitter->marginals, &fitter->whole);
    const double likelihood =
        mixture->count > 1 ? measure_gaussians(fitter, mixture) : take_whole(fitter, mixture);
    fit->log_likelihood = (float)(likelihood - fitter->log_volume);
    fit->misfit = fitter->frame.axes > 0
                      ? (float)vtkp_misfit(&fitter->marginals, mixture, fitter->whole.weight)
                      : 0;
    for (int k = 0; k < mixture->count; k++)
        if (!vtkp_is_finite_gaussian(&mixture->gaussians[k]))
            return false;
    return true;
}
