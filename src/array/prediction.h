/* Chooses between the two values that a bound often allows, so that tuples repeat. */
#ifndef VTKP_ARRAY_PREDICTION_H
#define VTKP_ARRAY_PREDICTION_H

#include "base/bits.h"

enum {
    VTKP_ROUNDING_BATCH = 512,
    /* The values whose choices fit the bits of a word. */
    VTKP_CHOICE_GROUP = 64,
    /* The bytes for a batch of alternatives, with a group before them. */
    VTKP_ALTERNATIVES_SIZE = (VTKP_CHOICE_GROUP + VTKP_ROUNDING_BATCH) * sizeof(double),
};

struct vtkp_choices {
    uint8_t *values; /* These are the usual choices, and take the result. */
    /* One that equals the usual choice is forced. They have a group of free memory before them. */
    uint8_t *alternatives;
    int value_size;
    int64_t count;               /* It is at most a batch. */
    int64_t earlier, components; /* The final values before `values`, and those of a tuple. */
};

/* Where one component of consecutive tuples has the same alternative, and one of them is forced to
 * it, all take it. The tuple before the batch counts as forced. */
void vtkp_predict(int cpu, const struct vtkp_choices *choices);

#endif
