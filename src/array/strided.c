#include "array/strided.h"

VTKP_INLINE void copy_sized(struct vtkp_run run, size_t size)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < run.count; i++)
        memcpy(run.to + i * run.to_stride, run.from + i * run.from_stride, size);
}

VTKP_INLINE void narrow(uint8_t *restrict to, int64_t to_stride, const uint8_t *restrict from,
                        int64_t from_stride, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        double wide;
        memcpy(&wide, from + i * from_stride, sizeof wide);
        float rounded = (float)wide;
        memcpy(to + i * to_stride, &rounded, sizeof rounded);
    }
}

/* The branches make sizes constant, so that each loop compiles to plain or vector moves. */
void vtkp_copy_run(struct vtkp_run run, int to_size, int from_size)
{
    bool is_dense = run.to_stride == to_size && run.from_stride == from_size;
    if (to_size != from_size && is_dense)
        narrow(run.to, sizeof(float), run.from, sizeof(double), run.count);
    else if (to_size != from_size)
        narrow(run.to, run.to_stride, run.from, run.from_stride, run.count);
    else if (is_dense)
        memcpy(run.to, run.from, (size_t)(run.count * to_size));
    else if (to_size == 8)
        copy_sized(run, 8);
    else if (to_size == 4)
        copy_sized(run, 4);
    else if (to_size == 2)
        copy_sized(run, 2);
    else
        copy_sized(run, 1);
}

VTKP_INLINE void pad_sized(uint8_t *to, const uint8_t *from, int64_t from_stride, int64_t count,
                           size_t size)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++, to += 3 * size) {
        memcpy(to, from + i * from_stride, 2 * size);
        memset(to + 2 * size, 0, size);
    }
}

void vtkp_pad_pairs(uint8_t *to, const uint8_t *from, int64_t from_stride, int64_t count, int size)
{
    if (size == 4)
        pad_sized(to, from, from_stride, count, 4);
    else
        pad_sized(to, from, from_stride, count, 8);
}
