#include "codec/delta/components.h"

VTKP_INLINE void copy_sized(size_t size, const uint8_t *from, int64_t from_stride, uint8_t *to,
                            int64_t to_stride, int64_t count)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        if (VTKP_BIG_ENDIAN)
            vtkp_swap_bytes(to + i * to_stride, from + i * from_stride, size, size);
        else
            memcpy(to + i * to_stride, from + i * from_stride, size);
}

VTKP_INLINE void copy(const struct vtkp_chunk *chunk, const uint8_t *from, int64_t from_step,
                      uint8_t *to, int64_t to_step, int64_t count)
{
    const int64_t size = vtkp_type_size(chunk->type);
    if (size == 1)
        copy_sized(1, from, from_step, to, to_step, count);
    else if (size == 2)
        copy_sized(2, from, 2 * from_step, to, 2 * to_step, count);
    else if (size == 4)
        copy_sized(4, from, 4 * from_step, to, 4 * to_step, count);
    else
        copy_sized(8, from, 8 * from_step, to, 8 * to_step, count);
}

const uint8_t *vtkp_extract_values(const struct vtkp_chunk *chunk, const uint8_t *component,
                                   int64_t first, int64_t count, uint8_t *buffer)
{
    component += first * chunk->components * vtkp_type_size(chunk->type);
    if (vtkp_is_one_component(chunk))
        return component;
    copy(chunk, component, chunk->components, buffer, 1, count);
    return buffer;
}

void vtkp_insert_values(const struct vtkp_chunk *chunk, uint8_t *component, int64_t first,
                        int64_t count, const uint8_t *values)
{
    component += first * chunk->components * vtkp_type_size(chunk->type);
    if (vtkp_is_one_component(chunk))
        memcpy(component, values, (size_t)(count * vtkp_type_size(chunk->type)));
    else
        copy(chunk, values, 1, component, chunk->components, count);
}

void vtkp_pad_tuples(const struct vtkp_chunk *chunk, uint8_t *tuples)
{
    const int64_t *lengths = chunk->lengths, *padded = chunk->padded;
    const int64_t tuple = chunk->components * vtkp_type_size(chunk->type), row = lengths[2] * tuple;
    uint8_t *end = tuples + vtkp_box_bytes(chunk, padded);
    /* Rows only move up, so the last goes first. */
    for (int64_t z = lengths[0]; z-- > 0;)
        for (int64_t y = lengths[1]; y-- > 0;) {
            uint8_t *from = tuples + (z * lengths[1] + y) * row;
            uint8_t *to = tuples + (z * padded[1] + y) * padded[2] * tuple;
            if (to != from)
                memmove(to, from, (size_t)row);
            if (to + row < end)
                memset(to + row, 0, (size_t)(end - to - row));
            end = to;
        }
}
