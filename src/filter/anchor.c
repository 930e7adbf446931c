#include "filter/anchor.h"

#include <float.h>
#include <math.h>

#include "base/number.h"

/* The spacing is twice the bound, rounded down to this many significant bits, which loses at most
 * an eighth of it. Its multiples are then exact until they come near the type's precision. */
enum { SPACING_BITS = 4 };

VTKP_INLINE void store(uint8_t *to, int size, double value)
{
    uint64_t bits = size == 8 ? VTKP_LOAD_AS(uint64_t, &value)
                              : VTKP_LOAD_AS(uint32_t, &(float){ (float)value });
    vtkp_store_le(to, bits, size);
}

/* A value stays as it is if it is the fill value, or if its anchor is not exact in the type, is not
 * within the bound, or equals the fill value. */
VTKP_INLINE void move_to_anchors(const struct vtkp_chunk *chunk, uint8_t *values, int size)
{
    const double spacing = chunk->spacing, max_error = chunk->max_error, fill = chunk->fill;
    const double most_steps = ldexp(1, (size == 4 ? FLT_MANT_DIG : DBL_MANT_DIG) - SPACING_BITS);
    /* Adding and subtracting this rounds to the nearest integer. */
    const double whole = ldexp(1.5, DBL_MANT_DIG - 1);
    const uint8_t *end = values + vtkp_box_bytes(chunk, chunk->lengths);
    for (uint8_t *at = values; at < end; at += size) {
        const double value = vtkp_load_float_le(at, size);
        const double steps = value / spacing + whole - whole, anchor = steps * spacing;
        /* The error must be strictly less, since the subtraction may have rounded it. */
        if (fabs(steps) <= most_steps && fabs(anchor - value) < max_error && value != fill &&
            anchor != fill && (size == 8 || (double)(float)anchor == anchor))
            store(at, size, anchor);
    }
}

void vtkp_anchor_values(struct vtkp_chunk *chunk, uint8_t *values)
{
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    int exponent;
    const double fraction = frexp(nextafter(2 * chunk->max_error, 0), &exponent);
    chunk->spacing = ldexp(floor(ldexp(fraction, SPACING_BITS)), exponent - SPACING_BITS);
    if (chunk->type == VTKP_FLOAT32)
        move_to_anchors(chunk, values, 4);
    else
        move_to_anchors(chunk, values, 8);
    chunk->max_error = 0;
    vtkp_leave_default_arithmetic(&host);
}
