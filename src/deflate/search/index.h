/* Finds the anchors of a block, the values that differ from those of the tuple before, and links
 * each to the latest with the same key. The inside of a run thus costs nothing and clogs no chain.
 */
#ifndef VTKP_DEFLATE_SEARCH_INDEX_H
#define VTKP_DEFLATE_SEARCH_INDEX_H

#include "deflate/deflate.h"
#include "deflate/format.h"
#include "deflate/search/keys.h"

enum {
    /* A candidate is compared this many bytes at a time, from anywhere in its anchor's value. */
    VTKP_COMPARED = 32,
    /* That is done without checks, so anchors keep this far from the block's ends. */
    VTKP_ANCHOR_MARGIN = VTKP_COMPARED + 8,
    /* A batch ends at a multiple of this. Its links push the oldest ones out of the window. */
    VTKP_INDEX_BATCH = 4096,
    /* It leads out of the window. */
    VTKP_NO_LINK = UINT16_MAX,
};

struct vtkp_index {
    const uint8_t *data; /* the block */
    uint32_t size, value_size;
    uint32_t near_distance; /* that of runs */
    uint32_t base;          /* the position of the first bit of `anchors` */
    uint64_t anchors[VTKP_INDEX_BATCH / 64 + 1];
    /* The chains share these two. Bytes need the most of both. */
    uint32_t heads[2 << 15];
    uint16_t links[2 * VTKP_WINDOW];
};

void vtkp_open_index(struct vtkp_index *index, struct vtkp_value_shape shape, const uint8_t *data,
                     uint32_t size);

/* Gives a bit for each of 64 bytes, as `anchors` has them, where reading needs checks. */
uint64_t vtkp_anchors_at_edge(const struct vtkp_index *index, uint32_t position);

/* Returns the first anchor from a position within the batch on. Without one it gives the end. */
VTKP_INLINE uint32_t vtkp_next_anchor(const struct vtkp_index *index, uint32_t position)
{
    uint32_t word = (position - index->base) / 64;
    uint64_t rest = index->anchors[word] >> position % 64;
    if (rest)
        return position + vtkp_trailing_zeros(rest);
    while (!index->anchors[++word]) {
    }
    return index->base + word * 64 + vtkp_trailing_zeros(index->anchors[word]);
}

/* Where in `links` an anchor has its distance to the one before, less one. A link is only a hint.
 */
VTKP_INLINE size_t vtkp_link_place(uint32_t value_size, uint32_t chain, uint32_t anchor)
{
    return (chain * VTKP_WINDOW + anchor % VTKP_WINDOW) / value_size;
}

#endif
