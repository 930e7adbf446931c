/* Random numbers that depend on nothing but their seed. The generator is SplitMix64. */
#ifndef VTKP_PARTICLES_RANDOM_H
#define VTKP_PARTICLES_RANDOM_H

#include "particles/elementary.h"

struct vtkp_random {
    uint64_t state;
};

VTKP_INLINE uint64_t vtkp_random_bits(struct vtkp_random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/* Moves to a stream that depends on the value too. */
VTKP_INLINE void vtkp_stir_random(struct vtkp_random *random, double value)
{
    random->state = vtkp_random_bits(random) ^ VTKP_LOAD_AS(uint64_t, &value);
}

/* From 0 to below 1. */
VTKP_INLINE double vtkp_fraction_of(uint64_t bits)
{
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

/* Gives pairs of independent standard normal numbers, by Marsaglia's polar method. */
VTKP_INLINE void vtkp_random_normals(struct vtkp_random *random, int pairs, double *values)
{
    /* With the rejections out of the way, and no branch on them, the logarithms overlap. */
    for (ptrdiff_t pair = 0; pair < pairs;) {
        const double x = 2 * vtkp_fraction_of(vtkp_random_bits(random)) - 1;
        const double y = 2 * vtkp_fraction_of(vtkp_random_bits(random)) - 1;
        values[2 * pair] = x;
        values[2 * pair + 1] = y;
        pair += (x * x + y * y < 1) & (x * x + y * y > 0);
    }
    for (ptrdiff_t pair = 0; pair < pairs; pair++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): no pair was skipped above. */
        const double x = values[2 * pair], y = values[2 * pair + 1], square = x * x + y * y;
        const double scale = sqrt(-2 * vtkp_log(square) / square);
        values[2 * pair] = x * scale;
        values[2 * pair + 1] = y * scale;
    }
}

#endif
