/* Finds the anchors of a block, the values that differ from those of the tuple before, and links
 * each to the latest with the same key. The inside of a run thus costs nothing and clogs no chain.
 */
#ifndef VTKP_DEFLATE_SEARCH_INDEX_H
#define VTKP_DEFLATE_SEARCH_INDEX_H

#include "deflate/deflate.h"
#include "deflate/format.h"
#include "deflate/search/keys.h"

enum {
    /* Keys and comparisons read without checks, so anchors keep this far from the block's ends. */
    VTKP_ANCHOR_MARGIN = 16,
    /* The bytes that are indexed at once. Their links push the oldest ones out of the window. */
    VTKP_INDEX_BATCH = 4096,
    /* Keys tell runs apart up to this length, so anchors are marked this far beyond a batch. */
    VTKP_INDEX_LOOKAHEAD = 128,
    /* It leads out of the window. */
    VTKP_NO_LINK = UINT16_MAX,
};

struct vtkp_index {
    const uint8_t *data; /* the block */
    uint32_t size, value_size;
    uint32_t near_distance; /* that of runs */
    uint32_t hash_bits;
    uint32_t base; /* the position of the first bit of `anchors` */
    uint64_t anchors[(VTKP_INDEX_BATCH + VTKP_INDEX_LOOKAHEAD) / 64 + 1];
    /* The chains share these two. Bytes need the most of both. */
    uint32_t heads[2 << 15];
    uint16_t links[2 * VTKP_WINDOW];
};

void vtkp_open_index(struct vtkp_index *index, struct vtkp_value_shape shape, const uint8_t *data,
                     uint32_t size);

/* Indexes a batch from `begin`, or less if `end` comes first. Returns where it has stopped. */
uint32_t vtkp_index_batch(struct vtkp_index *index, uint32_t begin, uint32_t end);

/* Returns the first anchor from a position within the batch on. It may lie beyond the batch. */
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

/* Where in `links` an anchor has its distance to the one before. A link is only a hint. */
VTKP_INLINE size_t vtkp_link_place(uint32_t value_size, uint32_t chain, uint32_t anchor)
{
    return (chain * VTKP_WINDOW + anchor % VTKP_WINDOW) / value_size;
}

#endif
