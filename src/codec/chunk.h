/* A block that is a box of a grid, for the codecs that predict values from their neighbours. */
#ifndef VTKP_CODEC_CHUNK_H
#define VTKP_CODEC_CHUNK_H

#include "array/type.h"

enum { VTKP_CHUNK_AXES = 3 };

struct vtkp_chunk {
    int type;
    int64_t components;
    /* Both count tuples, slowest axis first. At the edge of an array, the box that has values is
     * smaller than the one that the file reserves. Every length is at least 1. */
    int64_t lengths[VTKP_CHUNK_AXES], padded[VTKP_CHUNK_AXES];
    double max_error; /* Floats may change by this much. 0 keeps every bit. */
    double fill;      /* It stays as it is, and no other value becomes it. NaN means none. */
    /* Without an error, this says that most floats are multiples of it, or else it is 0. Those may
     * be stored as integers, and a zero among them may lose its sign. */
    double spacing;
};

VTKP_INLINE int64_t vtkp_box_tuples(const int64_t lengths[VTKP_CHUNK_AXES])
{
    return lengths[0] * lengths[1] * lengths[2];
}

/* Returns the size of a box, which is the chunk's `lengths` or `padded`. */
VTKP_INLINE size_t vtkp_box_bytes(const struct vtkp_chunk *chunk,
                                  const int64_t lengths[VTKP_CHUNK_AXES])
{
    return (size_t)(vtkp_box_tuples(lengths) * chunk->components * vtkp_type_size(chunk->type));
}

#endif
