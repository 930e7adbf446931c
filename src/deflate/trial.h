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
    struct vtkp_probe probe; /* its tables may be overwritten */
    uint32_t begin[VTKP_SLICES], end[VTKP_SLICES];
    uint32_t slices, bytes;
};

/* Places the slices where the segment is busy. Returns false if it is nearly all runs. */
bool vtkp_take_sample(struct vtkp_sample *sample, uint32_t near_distance, uint32_t begin,
                      uint32_t end);

#define VTKP_UNPRICED UINT32_MAX

struct vtkp_trial {
    struct vtkp_strategy strategy;
    uint32_t bits, score;      /* the score is size with a surcharge for time; lower is better */
    uint32_t share, far_share; /* bytes in 100 that were matched: at all, and not as runs */
    uint32_t mean_length;
    uint32_t usual_distance; /* where long matches cover most, that which covers most; else 0 */
};

/* Matches that cover too little to pay for a search are priced only if `even_if_idle`. */
struct vtkp_trial vtkp_try_strategy(struct vtkp_sample *sample, struct vtkp_strategy strategy,
                                    bool even_if_idle);

#endif
