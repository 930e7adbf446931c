/* Cuts an array into HDF5 chunks that follow each other in memory, so that each is one block. */
#ifndef VTKP_HDF5_CHUNKS_H
#define VTKP_HDF5_CHUNKS_H

#include "block/consumer.h"

enum { VTKP_MOST_AXES = 8 };

/* It has only words, since ranks send it. The slowest axis comes first. */
struct vtkp_shape {
    int64_t type, axes, lengths[VTKP_MOST_AXES];
    /* A chunk has `thickness` along `cut_axis`, is flat before that and whole after it. */
    int64_t cut_axis, thickness;
    int64_t chunks;
};

struct vtkp_chunked {
    struct vtkp_shape shape;
    int64_t leading_zeros;
    struct vtkp_source values, padded;
    uint32_t *sizes; /* The consumer of a VTKHDF piece notes the size of each chunk here. */
};

/* Makes blocks bare and shuffled, or refuses options that HDF5 cannot follow. */
int vtkp_adapt_to_hdf5(const struct vtkp_call *call, struct vtkp_settings *settings);

/* Has the input give whole chunks, for which it points into `chunked`. The caller has set the
 * leading zeros and the shape's axes, lengths and type: the input's, or Int64 for 32-bit integers.
 */
void vtkp_cut_chunks(const struct vtkp_settings *settings, struct vtkp_array_input *input,
                     struct vtkp_chunked *chunked);

int64_t vtkp_chunk_bytes(const struct vtkp_shape *shape);
void vtkp_chunk_start(const struct vtkp_shape *shape, int64_t chunk, int64_t *start);

#endif
