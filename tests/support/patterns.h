/* Seeded bytes of the kinds that simulations write, and of the kinds that mislead an encoder. */
#ifndef VTKP_TESTS_PATTERNS_H
#define VTKP_TESTS_PATTERNS_H

#include <stddef.h>
#include <stdint.h>

enum pattern {
    NOISE,
    CONSTANT,
    SMOOTH,
    MASKED,
    RECURRING_VALUES,
    RECURRING_ROWS,
    NEARBY_IDS,
    LABELS,
    IDLE_LOW_BYTES,
    SKEWED,
    COPIES,
    PATCHWORK,
    PATTERNS
};

uint64_t next_random(uint64_t *seed);
size_t random_below(uint64_t *seed, size_t limit);

/* Integer arithmetic alone, so that every platform gets the same bytes. */
void fill_pattern(int pattern, int value_size, uint64_t seed, uint8_t *bytes, size_t size);

#endif
