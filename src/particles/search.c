#include "particles/search.h"

#include "particles/elementary.h"
#include "particles/splits.h"

enum {
    /* When the five most promising splits have failed, a further one rarely succeeds. */
    MOST_TRIALS = 5,
    /* With fewer particles for each number that is fitted, the criterion means little. */
    PARTICLES_PER_PARAMETER = 2,
};

struct search {
    struct vtkp_em *em;
    struct vtkp_mixture *best;
    double likelihood; /* It is the log-likelihood of the best mixture. */
    double price;      /* A Gaussian must add this much to the log-likelihood. */
};

static bool accept_if_better(struct search *search, struct vtkp_mixture *trial)
{
    const double goal = search->likelihood + (trial->count - search->best->count) * search->price;
    const double likelihood = vtkp_run_em(search->em, trial, goal);
    if (!(likelihood > goal))
        return false;
    *search->best = *trial;
    search->likelihood = likelihood;
    return true;
}

static bool try_to_split(struct search *search)
{
    struct vtkp_split splits[VTKP_PARTICLES_MAX_GAUSSIANS * VTKP_SPLITS_PER_GAUSSIAN];
    const int count = vtkp_propose_splits(search->em, search->best, splits);
    for (int i = 0; i < VTKP_MIN(count, MOST_TRIALS); i++) {
        struct vtkp_mixture trial = *search->best;
        trial.gaussians[splits[i].gaussian] = splits[i].halves[0];
        trial.gaussians[trial.count++] = splits[i].halves[1];
        if (accept_if_better(search, &trial))
            return true;
    }
    return false;
}

static double weighted_entropy(const struct vtkp_em *em, const struct vtkp_gaussian *gaussian)
{
    const struct vtkp_matrix3 lower = vtkp_widened_factor(em, gaussian);
    return gaussian->weight * (vtkp_log_volume(&lower) - vtkp_log(gaussian->weight));
}

/* An early split may have cut through a beam, or left a Gaussian that later ones made needless.
 * This merges the pair that loses least by it. */
static bool try_to_merge(struct search *search)
{
    const struct vtkp_gaussian *gaussians = search->best->gaussians;
    double entropies[VTKP_PARTICLES_MAX_GAUSSIANS], least = (double)INFINITY;
    int first = 0, second = 1;
    for (int j = 0; j < search->best->count; j++) {
        entropies[j] = weighted_entropy(search->em, &gaussians[j]);
        for (int i = 0; i < j; i++) {
            const struct vtkp_gaussian both = vtkp_merge_gaussians(&gaussians[i], &gaussians[j]);
            const double loss = weighted_entropy(search->em, &both) - entropies[i] - entropies[j];
            if (loss < least) {
                least = loss;
                first = i;
                second = j;
            }
        }
    }
    struct vtkp_mixture trial = *search->best;
    trial.gaussians[first] = vtkp_merge_gaussians(&gaussians[first], &gaussians[second]);
    trial.gaussians[second] = gaussians[--trial.count];
    return accept_if_better(search, &trial);
}

void vtkp_search_mixture(struct vtkp_em *em, int max_gaussians, struct vtkp_mixture *mixture)
{
    const int parameters = vtkp_parameter_count(em->axes);
    const int most =
        (int)VTKP_MIN(em->particles / (PARTICLES_PER_PARAMETER * parameters), max_gaussians);
    mixture->count = 1;
    mixture->gaussians[0] = (struct vtkp_gaussian){ .weight = 1 };
    if (most <= 1)
        return;
    for (int i = 0; i < em->axes; i++)
        mixture->gaussians[0].covariance.at[i][i] = 1;
    struct search search = { em, mixture, vtkp_run_em(em, mixture, -(double)INFINITY),
                             0.5 * parameters * vtkp_log(em->particles) };
    /* Each move improves the criterion, so none is undone. The limit only bounds the time. Merging
     * the only two Gaussians would lead back to the start. */
    for (int move = 0; move < 3 * most; move++)
        if (!(mixture->count < most && try_to_split(&search)) &&
            !(mixture->count > 2 && try_to_merge(&search)))
            break;
}
