/* Copies values that lie a fixed number of bytes apart. */
#ifndef VTKP_ARRAY_STRIDED_H
#define VTKP_ARRAY_STRIDED_H

#include "base/bits.h"

/* Tuples are taken apart or interleaved a component at a time, in batches that stay in L1. */
enum { VTKP_BATCH_BYTES = 8192 };

struct vtkp_run {
    uint8_t *to;
    const uint8_t *from;
    int64_t to_stride, from_stride, count;
};

/* The sizes differ only for a Float64 that becomes a Float32. */
void vtkp_copy_run(struct vtkp_run run, int to_size, int from_size);

/* Copies pairs of values of 4 or 8 bytes, and puts a 0 behind each. `count` counts pairs. */
void vtkp_pad_pairs(uint8_t *to, const uint8_t *from, int64_t from_stride, int64_t count, int size);

#endif
