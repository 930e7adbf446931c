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
    /* The list is empty if one piece has all chunks, or if this rank has none. */
    struct vtkp_tile_list tiling;
    struct vtkp_buffer tiles, fragments;
    /* The first chunk of this write starts at this row, and has this number in the dataset. */
    int64_t first_row, first_chunk;
    int64_t tiles_along[3];
};

struct vtkp_h5_join {
    struct vtkp_contents contents;
    struct vtkp_h5_joined *joined; /* It has one for each entry. */
    struct vtkp_buffer transfers, received;
};

/* Joins the arrays that are due, which must have been placed. The caller then prepares the
 * contents, and frees the join whatever the status. */
int vtkp_join_h5_arrays(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout);
void vtkp_free_join(struct vtkp_h5_join *join);

/* Returns the consumer that writes chunks to the sink and notes their sizes. */
struct vtkp_consumer vtkp_chunk_writer(struct vtkp_sink *sink);

/* Says where the written chunks lie. The offsets of the entries count from `start`. */
void vtkp_list_chunks(struct vtkp_buffer *script, const struct vtkp_h5_join *join, int64_t start);

#endif
