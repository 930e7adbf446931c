/* Tries a strategy on a small sample of a segment, and scores its size and its time. */
#ifndef VTKP_DEFLATE_TRIAL_H
#define VTKP_DEFLATE_TRIAL_H

#include "deflate/match.h"

enum {
    /* 2 KiB tells apart strategies that differ by a few percent. */
    VTKP_SLICES = 8,
    VTKP_SLICE_BYTES = 256,
};

struct vtkp_sample {
    const struct vtkp_kernels *kernels;
    struct vtkp_probe probe;    /* its tables may be overwritten */
    uint32_t size_per_doubling; /* twice the time has to save one part in this many of the size */
    uint32_t begin[VTKP_SLICES], end[VTKP_SLICES];
    uint32_t slices, bytes;
    bool is_all_busy;
};

/* Places the slices where the segment is busy. Returns false if it is nearly all runs. */
bool vtkp_take_sample(struct vtkp_sample *sample, uint32_t near_distance, uint32_t begin,
                      uint32_t end);

/* Predicts the bits of the sample without any matches. */
uint32_t vtkp_price_literals(const struct vtkp_sample *sample);

#define VTKP_UNPRICED UINT32_MAX

struct vtkp_trial {
    struct vtkp_strategy strategy;
    uint32_t bits, score; /* the score is size with a surcharge for time; lower is better */
    /* Bytes in 100: that were matched, in long matches, not as runs, and not as runs in matches
     * that could hold a whole value. */
    uint32_t share, long_share, far_share, whole_share;
    uint32_t mean_length;
    uint32_t gain;           /* the bits that the matches would save if literals took 8 */
    uint32_t usual_distance; /* where long matches cover most, that which covers most; else 0 */
};

/* Pricing takes longer than matching, so it is left out unless the matches cover `least_share`, and
 * those from keys could pay for their search. */
struct vtkp_trial vtkp_try_strategy(struct vtkp_sample *sample, struct vtkp_strategy strategy,
                                    uint32_t least_share);

#endif
