/* Some chunks of an array that lies in several pieces, as one source.
 *
 * The chunks of an array form a regular grid, and its pieces do not. A tile is a chunk with all
 * components of its tuples. The source has the tiles one after another, each with its padding, so
 * the pipeline sees an ordinary array that happens to be cut at their ends. */
#ifndef VTKP_BLOCK_TILES_H
#define VTKP_BLOCK_TILES_H

#include "array/source.h"
#include "codec/chunk.h"

/* It counts tuples, the slowest axis first. A list uses only the last axis. */
struct vtkp_tuple_box {
    int64_t start[3], lengths[3];
};

/* The source has the tuples of the box, which may reach beyond the tile. */
struct vtkp_fragment {
    struct vtkp_tuple_box box;
    struct vtkp_source source;
};

/* Later fragments hide earlier ones, and what none covers is 0. */
struct vtkp_tile {
    int64_t start[3];
    int64_t first_fragment, fragment_count;
};

struct vtkp_tile_list {
    int64_t lengths[3]; /* Every tile has these. */
    const struct vtkp_tile *tiles;
    const struct vtkp_fragment *fragments;
    int64_t count;
    int exact_type; /* The values have this before they are rounded. */
};

/* The tiling must stay where it is. The source's rounding applies to all fragments. */
struct vtkp_source vtkp_tiled_source(const struct vtkp_tile_list *tiling, int type, int components);

/* This is vtkp_exact_source() for a source that may be tiled. */
struct vtkp_source vtkp_unrounded(const struct vtkp_source *source);

/* If the boxes do not meet, a length of the result is 0. */
struct vtkp_tuple_box vtkp_intersect(const struct vtkp_tuple_box *a,
                                     const struct vtkp_tuple_box *b);

#endif
