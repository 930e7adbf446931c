/* An array for a format that stores it in chunks, each of which is one block. */
#ifndef VTKP_BLOCK_CHUNKS_H
#define VTKP_BLOCK_CHUNKS_H

#include "block/entry.h"

struct vtkp_chunked {
    struct vtkp_shape shape;
    int64_t leading_zeros;
    /* The values as they are given; as the shape has them, after the zeros; and as
     * blocks are taken from them, which for slabs is with padding. */
    struct vtkp_source given, shaped, blocked;
    uint32_t *sizes; /* The consumer may note the size of each chunk here. */
};

/* Resolves the options for chunks, which are bare, and shuffled unless they are boxes. */
int vtkp_chunk_settings(const struct vtkp_call *call, struct vtkp_settings *settings);

/* Cuts a shape as the codec needs it. */
void vtkp_cut_shape(const struct vtkp_settings *settings, struct vtkp_shape *shape);

/* Points the input to `chunked`. The caller has set the leading zeros and a shape that is cut. */
void vtkp_use_chunks(struct vtkp_array_input *input, struct vtkp_chunked *chunked);

/* Does both. */
void vtkp_cut_chunks(const struct vtkp_settings *settings, struct vtkp_array_input *input,
                     struct vtkp_chunked *chunked);

#endif
