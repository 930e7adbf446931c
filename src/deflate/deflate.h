/* The `fast` encoder: turns a block of numbers into one zlib stream. See docs/encoder.md. */
#ifndef VTKP_DEFLATE_DEFLATE_H
#define VTKP_DEFLATE_DEFLATE_H

#include <vtkpress/vtkpress.h>

#include "base/bits.h"

/* What the encoder is told about the bytes. A wrong shape costs size, never correctness. */
struct vtkp_value_shape {
    int value_size; /* 1, 2, 4 or 8 */
    int components;
    int planes; /* above 1, the block is that many equal parts, each with bytes of its own kind */
    bool is_integer;
};

/* Scratch memory: vtkp_deflate_scratch_size() bytes, aligned to a cache line. It needs no
 * initialisation, and nothing in it carries over from one block to the next. */
struct vtkp_deflate_scratch;
size_t vtkp_deflate_scratch_size(void);

/* VTKP_EFFORT_MOST takes this further memory, on the same terms but with malloc's alignment. */
struct vtkp_search;
size_t vtkp_search_size(void);

/* The longest stream for `size` bytes: that of stored blocks. */
size_t vtkp_deflate_longest(size_t size);

/* The capacity that vtkp_deflate needs in `out`. It exceeds the longest stream, because the kernels
 * store whole vectors and a poor guess is noticed only after a batch of them. */
size_t vtkp_deflate_bound(size_t size);

/* Savings are counted in parts of this. */
enum { VTKP_WHOLE_SAVING = 1 << 16 };

VTKP_INLINE size_t vtkp_part_of(size_t size, uint32_t saving)
{
    return (size_t)((uint64_t)size * saving / VTKP_WHOLE_SAVING);
}

/* The unit of time is this many picoseconds, on a 3 GHz core with AVX2. */
enum { VTKP_TIME_STEP = 38 };

struct vtkp_deflater {
    struct vtkp_deflate_scratch *scratch;
    int cpu;                    /* a VTKP_CPU_ path that runs here; it never changes a byte */
    uint32_t min_saving;        /* what is expected to shrink by less is stored */
    int effort;                 /* VTKP_EFFORT_LEAST, VTKP_EFFORT_USUAL or VTKP_EFFORT_MOST */
    struct vtkp_search *search; /* only for VTKP_EFFORT_MOST */
    int64_t *time; /* If not NULL, it grows by what the work should take, without that search. */
};

/* Returns the stream's length. */
size_t vtkp_deflate(const struct vtkp_deflater *deflater, struct vtkp_value_shape shape,
                    const uint8_t *data, size_t size, uint8_t *out);

/* Does the same for bytes in which nothing but long runs is worth a search. */
size_t vtkp_deflate_runs(const struct vtkp_deflater *deflater, const uint8_t *data, size_t size,
                         uint8_t *out);

/* Whether a deflate encoder can be expected to make the saving. It errs towards yes. */
bool vtkp_deflate_pays(const struct vtkp_deflater *deflater, struct vtkp_value_shape shape,
                       const uint8_t *data, size_t size);

/* Writes stored blocks alone. It needs the same capacity. */
size_t vtkp_deflate_store(int cpu, const uint8_t *data, size_t size, uint8_t *out);

#endif
