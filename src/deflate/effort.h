/* What each effort gives up in size for time. */
#ifndef VTKP_DEFLATE_EFFORT_H
#define VTKP_DEFLATE_EFFORT_H

#include "deflate/deflate.h"

struct vtkp_tradeoff {
    /* A strategy that takes twice the time has to save one part in this many of the size. */
    uint32_t size_per_doubling;
    /* A row of literals that is not flat takes AVX2 4% of the time on noise. For that it has to
     * gain one unit of chi-squared in this many literals; 90 stands for 0.1% of their size. */
    uint32_t literals_per_gain;
    /* Storing is four times as fast as coding literals. Noise that would shrink by fewer parts of
     * VTKP_WHOLE_SAVING is stored at once. */
    uint32_t least_saving_of_noise;
};

VTKP_INLINE struct vtkp_tradeoff vtkp_tradeoff_of(int effort, struct vtkp_value_shape shape)
{
    /* Integers shrink so much that a part of their size is few bytes. Float32 whose whole fraction
     * is noise shrinks by 11 or 12%. */
    if (effort == VTKP_EFFORT_LEAST)
        return (struct vtkp_tradeoff){ shape.is_integer ? 5 : 22, 40,
                                       VTKP_WHOLE_SAVING * 123 / 1000 };
    /* The literals of 16-bit values leave few rows flat, so keys add less to their time. */
    if (effort == VTKP_EFFORT_USUAL)
        return (struct vtkp_tradeoff){ shape.value_size == 2 ? 32 : 22, 60, 0 };
    return (struct vtkp_tradeoff){ 48, 400, 0 };
}

/* What the encoder has done to some bytes. */
struct vtkp_work {
    uint32_t bytes, literals, hashes, hits, matches;
};

/* It counts steps of VTKP_TIME_STEP. The weights are fixed, so that no clock decides a byte. */
VTKP_INLINE uint32_t vtkp_time_of(struct vtkp_work work)
{
    return 3 * work.bytes + 9 * work.literals + 32 * work.hashes + 50 * work.hits +
           80 * work.matches;
}

#endif
