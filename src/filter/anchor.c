#include "filter/anchor.h"

#include <math.h>

VTKP_INLINE void store(uint8_t *to, int size, double value)
{
    uint64_t bits = size == 8 ? VTKP_LOAD_AS(uint64_t, &value)
                              : VTKP_LOAD_AS(uint32_t, &(float){ (float)value });
    vtkp_store_le(to, bits, size);
}

VTKP_INLINE void move_to_anchors(struct vtkp_chunk *chunk, uint8_t *values, int size,
                                 double spacing)
{
    /* From here on, every double is a multiple. All arithmetic below it is exact. */
    double limit = 0x1p52 * spacing;
    const uint8_t *end = values + vtkp_box_bytes(chunk, chunk->lengths);
    for (uint8_t *at = values; at < end; at += size) {
        double value = vtkp_load_float_le(at, size);
        if (!(fabs(value) < limit) || value == chunk->fill)
            continue;
        double anchor = round(value / spacing) * spacing;
        if (anchor != chunk->fill)
            store(at, size, anchor);
        else
            chunk->max_error = 0; /* This value has no anchor, so it must not move at all. */
    }
}

void vtkp_anchor_values(struct vtkp_chunk *chunk, uint8_t *values)
{
    /* A spacing between 2/3 and 4/3 of the bound leaves the codec most: at least a third of it. */
    int exponent;
    (void)frexp(chunk->max_error / 0.75, &exponent);
    double spacing = ldexp(1, exponent - 1);
    chunk->max_error = VTKP_MIN(chunk->max_error - spacing / 2, nextafter(spacing / 2, 0));
    if (chunk->type == VTKP_FLOAT32)
        move_to_anchors(chunk, values, 4, spacing);
    else
        move_to_anchors(chunk, values, 8, spacing);
}
