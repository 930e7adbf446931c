/* Makes floats cheaper to compress, within a bound. See docs/lossy.md. */
#ifndef VTKP_ARRAY_ROUNDING_H
#define VTKP_ARRAY_ROUNDING_H

#include <math.h>

#include "array/prediction.h"
#include "array/type.h"
#include "base/options.h"

/* All zeros leaves values exact. */
struct vtkp_rounding {
    int mode; /* the key of the option that gives the bound */
    int cpu;
    bool predicts;
    double bound;     /* that option's value */
    double max_error; /* in the array's units; not for keep-bits */
    double fill;      /* NaN if there is none */
};

/* A DataArray records its rounding in these attributes. */
#define VTKP_MODE_ATTRIBUTE "ErrorMode"
#define VTKP_BOUND_ATTRIBUTE "ErrorBound"
#define VTKP_MAX_ERROR_ATTRIBUTE "MaxError"

/* A range covers the finite values other than the fill value. It is empty while `low` is above
 * `high`. */
struct vtkp_range {
    double low, high;
};

#define VTKP_EMPTY_RANGE ((struct vtkp_range){ (double)INFINITY, -(double)INFINITY })

/* Returns the range that holds both, whatever the arithmetic of the moment. */
struct vtkp_range vtkp_range_union(struct vtkp_range a, struct vtkp_range b);

/* An array's own options come before its context's, which may be NULL. */
struct vtkp_rounding vtkp_rounding_from(const struct vtkp_options *own,
                                        const struct vtkp_options *context, int cpu);

/* What follows needs the default arithmetic. */

void vtkp_widen_range(const struct vtkp_rounding *rounding, int type, const uint8_t *values,
                      int64_t count, struct vtkp_range *range);

/* Sets the largest error of a relative bound. */
void vtkp_scale_bound(struct vtkp_rounding *rounding, struct vtkp_range range);

/* The multiples to which a bound rounds. Each number is exact in the type of the values. */
struct vtkp_steps {
    double step;
    double limit; /* From this magnitude on, all values are multiples. */
    /* These distances from the even multiple say which of a value's two neighbours it may take. */
    double even_until, odd_beyond;
};

/* Rounds consecutive values, a batch at a time. */
struct vtkp_rounder {
    const struct vtkp_rounding *rounding;
    int from_type, to_type, components;
    struct vtkp_steps steps;
    bool is_careful; /* Some values may have to stay as they are, which takes a slower loop. */
    int64_t done;
};

struct vtkp_rounder vtkp_start_rounding(const struct vtkp_rounding *rounding, int from_type,
                                        int to_type, int components);

/* Takes up to VTKP_ROUNDING_BATCH values. `to` follows the result of the batch before. Returns
 * false if a value has no Float32 within the bound. */
bool vtkp_round(struct vtkp_rounder *rounder, const uint8_t *from, int64_t count, uint8_t *to);

/* Turns Float64 values into the nearest Float32 that an absolute or relative bound allows, or
 * returns false. Sets what is left of the bound for a further step. `to` may be `from`. */
bool vtkp_narrow_within(const struct vtkp_rounding *rounding, const uint8_t *from, int64_t count,
                        uint8_t *to, double *error_left);

#endif
