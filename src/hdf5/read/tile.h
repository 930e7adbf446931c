/* A tile is a few chunks that adjoin, with all components. Its bytes are fetched through HDF5, and
 * expanded without it. */
#ifndef VTKP_HDF5_READ_TILE_H
#define VTKP_HDF5_READ_TILE_H

#include "hdf5/read/slab.h"

/* The bytes of a tile start with this struct. Each chunk follows as a vtkp_h5_chunk and its data.
 * None of them is aligned. */
struct vtkp_h5_tile {
    const struct vtkp_h5_dataset *dataset;
    int64_t lengths[VTKP_H5_DIRECTIONS], chunks;
};

/* A box of a chunk's values, and its place in the tile. */
struct vtkp_h5_chunk {
    int64_t corner[VTKP_H5_MOST_AXES]; /* This names the chunk in messages. */
    int64_t size, values;              /* They are its stored bytes, and the values in them. */
    bool is_compressed, is_shuffled;
    int64_t first, strides[VTKP_H5_DIRECTIONS], counts[VTKP_H5_DIRECTIONS];
    int64_t first_in_tile;
};

/* Cuts the slab into tiles, and passes each to the sink. HDF5 expands the chunks whose filters this
 * library lacks, or all chunks if `leaves_to_hdf5` is set. `work` is the size of the whole read,
 * which decides the size of a tile. */
void vtkp_h5_fetch_tiles(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                         bool leaves_to_hdf5, int64_t work, struct vtkp_tile_sink *sink);

/* This is the tiling's `load`. */
int vtkp_h5_expand_tile(const struct vtkp_call *call, const struct vtkp_stored *stored,
                        struct vtkp_interval range, uint8_t *target, const uint8_t **values);

/* Puts the dataset's name and the chunk's place before the message. */
int vtkp_h5_blame_chunk(struct vtkp_error *error, int status, const struct vtkp_h5_dataset *dataset,
                        const int64_t *corner);

#endif
