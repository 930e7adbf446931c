/* The shape of an array with several axes, and of the chunks that tile it. Both depend on sizes
 * alone, so no thread count can change a byte. */
#ifndef VTKP_BLOCK_SHAPE_H
#define VTKP_BLOCK_SHAPE_H

#include "codec/codec.h"

enum { VTKP_MOST_AXES = 8 };

/* It has only words, since ranks send it. The slowest axis comes first. */
struct vtkp_shape {
    int64_t type, axes, lengths[VTKP_MOST_AXES];
    int64_t has_components; /* The last axis counts the values of a tuple. */
    /* Cutting sets the rest. The chunks are numbered in the order of the values. */
    int64_t chunk_lengths[VTKP_MOST_AXES], chunks;
    int64_t has_boxes; /* The chunks are for a codec that takes boxes. Otherwise they are slabs. */
};

/* A slab is cut along one axis, and is flat before that and whole after it, so its values follow
 * each other. `wanted` is its size in bytes, or 0 for the usual one. */
void vtkp_cut_slabs(struct vtkp_shape *shape, int64_t wanted);

/* A box is cut along up to three axes, so that most values have neighbours along all of them. */
void vtkp_cut_boxes(struct vtkp_shape *shape, const struct vtkp_box_codec *codec, int64_t wanted);

/* Cuts the boxes of a shape that has some further, until none has more tuples than this. */
void vtkp_shrink_boxes(struct vtkp_shape *shape, const struct vtkp_box_codec *codec,
                       int64_t most_tuples);

/* Gives a shape the chunks of another with as many axes, which may be itself. */
void vtkp_adopt_chunks(struct vtkp_shape *shape, const struct vtkp_shape *model);

/* Whether the values of each chunk follow each other in the array. */
bool vtkp_has_slabs(const struct vtkp_shape *shape);

/* Returns the product of the lengths from `axis` on. */
int64_t vtkp_values_from(const struct vtkp_shape *shape, int64_t axis);

/* Returns the size of a chunk with its padding. */
int64_t vtkp_chunk_bytes(const struct vtkp_shape *shape);

/* The part of the array that a chunk covers, without its padding. */
struct vtkp_region {
    int64_t start[VTKP_MOST_AXES], lengths[VTKP_MOST_AXES];
    int64_t values;
};

struct vtkp_region vtkp_chunk_region(const struct vtkp_shape *shape, int64_t chunk);

/* Describes a box for its codec, as one that keeps every bit. */
struct vtkp_chunk vtkp_describe_box(const struct vtkp_shape *shape, int64_t chunk);

#endif
