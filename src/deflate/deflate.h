/* The `fast` encoder: turns a block of numbers into one zlib stream. See docs/encoder.md. */
#ifndef VTKP_DEFLATE_DEFLATE_H
#define VTKP_DEFLATE_DEFLATE_H

#include <stddef.h>
#include <stdint.h>

/* Positions within a block are 32-bit. */
#define VTKP_DEFLATE_MAX_SIZE INT32_MAX

/* What the encoder is told about the bytes. A wrong shape costs size, never correctness. */
struct vtkp_value_shape {
    int value_size; /* 1, 2, 4 or 8 */
    int components;
};

/* Scratch memory: vtkp_deflate_scratch_size() bytes, aligned to a cache line. It needs no
 * initialisation, and nothing in it carries over from one block to the next. */
struct vtkp_deflate_scratch;
size_t vtkp_deflate_scratch_size(void);

/* The longest stream for `size` bytes: that of stored blocks. */
size_t vtkp_deflate_longest(size_t size);

/* The room that vtkp_deflate needs in `out`. It exceeds the longest stream, because the kernels
 * store whole vectors and a poor guess is noticed only after a batch of them. */
size_t vtkp_deflate_room(size_t size);

/* Returns the stream's length. `cpu` is a VTKP_CPU_ path that runs here; it never changes a byte.
 */
size_t vtkp_deflate(struct vtkp_deflate_scratch *scratch, int cpu, struct vtkp_value_shape shape,
                    const uint8_t *data, size_t size, uint8_t *out);

#endif
