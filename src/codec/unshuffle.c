#include "codec/unshuffle.h"

/* With a constant size, compilers interleave whole vectors, which is as fast as the memory. */
VTKP_INLINE void unshuffle_sized(size_t size, const uint8_t *restrict planes, size_t plane_size,
                                 size_t count, uint8_t *restrict values)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            values[i * size + byte] = planes[byte * plane_size + i];
}

void vtkp_unshuffle(int value_size, const uint8_t *planes, size_t plane_size, size_t count,
                    uint8_t *values)
{
    if (value_size == 2)
        unshuffle_sized(2, planes, plane_size, count, values);
    else if (value_size == 4)
        unshuffle_sized(4, planes, plane_size, count, values);
    else
        unshuffle_sized(8, planes, plane_size, count, values);
}
