/* One component among a chunk's little-endian tuples. Taken out, its values are packed and in the
 * host's byte order. */
#ifndef VTKP_CODEC_DELTA_COMPONENTS_H
#define VTKP_CODEC_DELTA_COMPONENTS_H

#include "codec/chunk.h"

/* So many values are taken out at a time, and stay in L1 for the next step. */
enum { VTKP_VALUE_BATCH = 512 };

/* Returns whether the tuples are already what taking a component out would make of them. */
VTKP_INLINE bool vtkp_is_one_component(const struct vtkp_chunk *chunk)
{
    return chunk->components == 1 && !VTKP_BIG_ENDIAN;
}

/* `component` points to its first value. Returns the values in `buffer`, or where they lie. */
const uint8_t *vtkp_extract_values(int cpu, const struct vtkp_chunk *chunk,
                                   const uint8_t *component, int64_t first, int64_t count,
                                   uint8_t *buffer);
void vtkp_insert_values(const struct vtkp_chunk *chunk, uint8_t *component, int64_t first,
                        int64_t count, const uint8_t *values);

/* Copies every `stride`th of items that have `size` bytes, as they are. */
void vtkp_pick_items(int cpu, int size, const uint8_t *from, int64_t stride, int64_t count,
                     uint8_t *to);

/* The first component of a batch would wait for all its tuples. So each asks for its share of the
 * batch that starts at the tuple `first`. */
void vtkp_prefetch_share(const struct vtkp_chunk *chunk, const uint8_t *tuples, int64_t first,
                         int64_t share);

/* Spreads packed tuples over the padded box, in place. */
void vtkp_pad_tuples(const struct vtkp_chunk *chunk, uint8_t *tuples);

#endif
