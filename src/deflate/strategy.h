/* How to look for matches in a segment. */
#ifndef VTKP_DEFLATE_STRATEGY_H
#define VTKP_DEFLATE_STRATEGY_H

#include "deflate/format.h"

/* What a hash table is keyed by: two masked 32-bit words near a place. */
struct vtkp_key {
    uint32_t mask[2]; /* the second, or both, may be 0 */
    uint8_t offset[2];
    /* Matching keys at neighbouring places imply that all bytes between them match. */
    bool has_no_gaps;
};

enum { VTKP_KEYS = 2, VTKP_LONG_RUN = 8 };

/* A run is a stretch of bytes that repeat those `near_distance` back. Without keys, the matches
 * are all runs of at least `least_run` bytes.
 *
 * With keys, matches are sought only at places `step` bytes apart. At each, the first of these
 * counts:
 *   1. its 8 bytes lie in a run,
 *   2. the second key was seen before, within the window,
 *   3. the first key was,
 *   4. the bytes that `near_mask` picks from its 8 lie in a run. */
struct vtkp_strategy {
    uint32_t near_distance;
    uint32_t least_run; /* VTKP_MIN_MATCH or VTKP_LONG_RUN */
    uint32_t key_count;
    uint32_t step; /* 1, 2, 4 or 8 */
    uint64_t near_mask;
    const struct vtkp_key *keys[VTKP_KEYS];
};

VTKP_INLINE uint32_t vtkp_count_hashes(const struct vtkp_strategy *strategy, uint32_t size)
{
    return strategy->key_count * size / VTKP_MAX(strategy->step, 1U);
}

#endif
