/* Cuts an array into HDF5 chunks that follow each other in memory, so that each is one block. */
#ifndef VTKP_HDF5_CHUNKS_H
#define VTKP_HDF5_CHUNKS_H

#include "block/entry.h"

enum { VTKP_MOST_AXES = 8 };

/* Words alone, since ranks send it. The slowest axis comes first. */
struct vtkp_shape {
    int64_t type, axes, lengths[VTKP_MOST_AXES];
    /* A chunk has `thickness` along `cut_axis`, is flat before that and whole after it. */
    int64_t cut_axis, thickness;
    int64_t chunks;
};

struct vtkp_chunked {
    struct vtkp_shape shape;
    int64_t leading_zeros;
    struct vtkp_source values;
};

/* Makes blocks bare and shuffled, or refuses a codec that HDF5 has no filter for. */
int vtkp_suit_hdf5(struct vtkp_settings *settings, struct vtkp_error *error);

/* Takes the shape's type, axes and lengths, and the leading zeros. The type is the entry's own, or
 * Int64 for 32-bit integers. The entry then gives whole chunks, and points into `chunked`. */
int vtkp_chunk_entry(const struct vtkp_settings *settings, struct vtkp_entry *entry,
                     struct vtkp_chunked *chunked, struct vtkp_error *error);

/* Gives the entry its own values again, for the report. */
void vtkp_unchunk_entry(struct vtkp_entry *entry, const struct vtkp_chunked *chunked);

int64_t vtkp_chunk_bytes(const struct vtkp_shape *shape);
void vtkp_chunk_start(const struct vtkp_shape *shape, int64_t chunk, int64_t *start);

#endif
