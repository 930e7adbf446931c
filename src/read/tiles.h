/* An array that is not contiguous in its file, such as a chunked one of HDF5. Its back end cuts any
 * box of it into tiles and fetches their bytes on the calling thread. Each tile is then a task of
 * the queue, which is expanded on any thread and placed like a small piece. */
#ifndef VTKP_READ_TILES_H
#define VTKP_READ_TILES_H

#include "read/placement.h"

struct vtkp_tile_sink {
    struct vtkp_buffer *bytes;
    /* Takes a tile, whose bytes have been appended from `start` on. */
    int (*add)(struct vtkp_tile_sink *sink, const struct vtkp_grid_box *tile, int type,
               size_t start);
};

/* Another file that holds data of the array. */
struct vtkp_linked_file {
    struct vtkp_identity identity;
    int64_t size;
};

struct vtkp_tiling {
    int64_t dims[3], components;
    bool may_overlap;
    bool is_flattened; /* It is a list of tuples, although its piece is a grid. */
    /* These are for the budget: the expanded bytes that no data of its own stands for, such as
     * chunks that were never written, and the other files that hold its data. */
    int64_t unbacked_size, linked_count;
    const struct vtkp_linked_file *linked;

    int (*list)(const struct vtkp_call *call, const struct vtkp_tiling *tiling,
                const struct vtkp_grid_box *box, struct vtkp_tile_sink *sink);
    /* This is the `load` of a tile, whose input is memory that has its bytes at `start`. */
    int (*load)(const struct vtkp_call *call, const struct vtkp_stored *tile,
                struct vtkp_interval range, uint8_t *target, const uint8_t **values);
};

/* Returns the tiling of an array, or NULL if it is not tiled. A tiled array has no `load`, and its
 * `held` starts with the tiling. */
VTKP_INLINE const struct vtkp_tiling *vtkp_tiling_of(const struct vtkp_stored *stored)
{
    return stored->load ? NULL : (const void *)stored->held.bytes;
}

#endif
