/* What the steps of encoding or decoding one chunk share. */
#ifndef VTKP_CODEC_DELTA_CODER_H
#define VTKP_CODEC_DELTA_CODER_H

#include "codec/codec.h"
#include "codec/delta/kernels.h"

/* So many quantised components are taken from the tuples, or put there, in one pass. That is enough
 * for a tensor, and a pass for each would wait for memory. */
enum { VTKP_COMPONENT_GROUP = 9 };

/* Each has a place for every tuple of the chunk, and a margin. */
struct vtkp_delta_buffers {
    uint8_t
        *values; /* They are those of one component that stay exact, in the host's byte order. */
    uint8_t *words, *residuals, *spare;
    uint8_t *marks, *heads; /* Their places are single bytes. */
    uint8_t
        *waiting[VTKP_COMPONENT_GROUP]; /* Only floats have these, for each component of a group. */
};

struct vtkp_delta_encoder {
    struct vtkp_delta_buffers buffers;
    struct vtkp_deflater deflater;
    struct vtkp_chunk_writer writer;
};

struct vtkp_delta_decoder {
    struct vtkp_delta_buffers buffers;
    struct vtkp_expander *inflater;
    struct vtkp_chunk_reader reader;
    int cpu;
};

/* A box of words, which are in the buffer of that name. */
struct vtkp_field {
    const struct vtkp_word_kernels *kernels;
    int64_t lengths[VTKP_CHUNK_AXES], count;
};

/* Moves the axes of length 1 to the front, so that rows are long wherever they can be. */
struct vtkp_field vtkp_field_of(int cpu, int word_size, const int64_t lengths[VTKP_CHUNK_AXES]);

/* Returns the size of the widest words that a type needs. */
VTKP_INLINE int vtkp_word_size(int type)
{
    return VTKP_MAX(vtkp_type_size(type), 4);
}

VTKP_INLINE int64_t vtkp_word_at(const struct vtkp_field *field, const uint8_t *words,
                                 int64_t index)
{
    int size = field->kernels->size;
    return vtkp_load_integer(size == 2   ? VTKP_INT16
                             : size == 4 ? VTKP_INT32
                                         : VTKP_INT64,
                             words + index * size);
}

/* Finds the buffers for a chunk in `*memory`, which is NULL at first and is replaced by a larger
 * allocation where needed. Returns false if memory runs out. */
bool vtkp_find_buffers(const struct vtkp_allocator *allocator, void **memory,
                       const struct vtkp_chunk *chunk, struct vtkp_delta_buffers *buffers);

/* Scatters the samples of a run over `count` places, each within its own stretch. */
VTKP_INLINE int64_t vtkp_sample_place(int64_t sample, int64_t samples, int64_t count)
{
    return (sample * count + vtkp_jitter((uint32_t)sample, (uint32_t)count)) / samples;
}

#endif
