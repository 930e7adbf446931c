/* Turns the shares of the arrays that are due into entries whose blocks are chunks of the file.
 *
 * A chunk belongs to the rank with the piece that fills most of it, and the other ranks send it
 * their values. Each dataset is thus a plain one, however many pieces it joins. */
#ifndef VTKP_HDF5_JOIN_H
#define VTKP_HDF5_JOIN_H

#include "block/chunks.h"
#include "hdf5/layout.h"

/* The chunks that this rank writes of one array. */
struct vtkp_h5_joined {
    const struct vtkp_h5_array *array;
    struct vtkp_chunked chunked;
    struct vtkp_tile_list
        tiling; /* It has no tiles if one piece has all chunks, or this rank none. */
    struct vtkp_buffer tiles, fragments;
    /* These are the first row of the array's first chunk, and that chunk's number in the dataset.
     */
    int64_t first_row, first_chunk;
    int64_t tiles_along[3];
};

struct vtkp_h5_join {
    struct vtkp_contents contents;
    struct vtkp_h5_joined *joined; /* It has one for each entry. */
    struct vtkp_buffer transfers, received;
};

/* The arrays have been placed. The contents are left to be prepared. Free the join whatever the
 * status. */
int vtkp_join_h5_arrays(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout);
void vtkp_free_join(struct vtkp_h5_join *join);

/* Returns the consumer that writes chunks to the sink and notes their sizes. */
struct vtkp_consumer vtkp_chunk_writer(struct vtkp_sink *sink);

/* Says where the written chunks lie. The offsets of the entries count from `start`. */
void vtkp_list_chunks(struct vtkp_buffer *script, const struct vtkp_h5_join *join, int64_t start);

#endif
