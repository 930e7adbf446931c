/* The inflater: expands several zlib streams side by side on one core. It takes untrusted bytes,
 * and accepts exactly the streams that zlib does. See docs/inflater.md. */
#ifndef VTKP_INFLATE_INFLATE_H
#define VTKP_INFLATE_INFLATE_H

#include "base/bits.h"

/* A lane holds one stream. A symbol waits about 7 cycles for the one before, in which the processor
 * has room for three more. More lanes would fit neither its registers nor its L1 cache. */
enum { VTKP_INFLATE_LANES = 4 };

/* A compressed block, and the place for the bytes that it must give. */
struct vtkp_expansion {
    const uint8_t *data;
    size_t size;
    uint8_t *out;
    size_t out_size;
};

/* Scratch memory: vtkp_inflate_scratch_size() bytes, with malloc's alignment. It needs no
 * initialisation, and nothing in it carries over from one call to the next. */
struct vtkp_inflate_lane;
size_t vtkp_inflate_scratch_size(void);

/* Returns the index of the first stream that is damaged or gives another number of bytes, or
 * `count` if there is none. The streams before that one are expanded. Bytes that follow a stream's
 * checksum are ignored. `cpu` is a VTKP_CPU_ path that runs here. */
size_t vtkp_inflate_streams(struct vtkp_inflate_lane *scratch, int cpu,
                            const struct vtkp_expansion *streams, size_t count);

#endif
