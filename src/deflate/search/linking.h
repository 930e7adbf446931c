/* Indexes a batch. An instruction set supplies changed_values(), which compares 64 bytes with their
 * peers and sets a bit for the first byte of each value that differs. */
#ifndef VTKP_DEFLATE_SEARCH_LINKING_H
#define VTKP_DEFLATE_SEARCH_LINKING_H

/* A head is a position plus spare bits of the hash from this one up, so that the difference of two
 * is a distance only if the hashes agree. */
enum { TAG_SHIFT = 18 };

LOOP_OP void mark_anchors(struct vtkp_index *index, uint32_t words, uint32_t value_size)
{
    const uint32_t near = index->near_distance, size = index->size;
    const uint8_t *data = index->data;
    const uint64_t all = UINT64_MAX / ((1U << value_size) - 1);
    for (uint32_t word = 0, at = index->base; word < words; word++, at += 64) {
        if (at < near || at + 64 + VTKP_ANCHOR_MARGIN > size) {
            index->anchors[word] = vtkp_anchors_at_edge(index, at);
            continue;
        }
        const uint64_t changed = changed_values(data + at, data + at - near, value_size);
        /* Among changing tuples, one equal component is no run, and may lead to a longer match. */
        index->anchors[word] = value_size > 2 && near > value_size && changed ? all : changed;
    }
}

LOOP_OP uint64_t hash_of(const struct vtkp_chain *chain, const uint8_t *value, uint64_t run)
{
    const uint8_t *key = value + chain->offset;
    /* The run lies in bits that a short key leaves free, and is mixed into a long one. */
    uint64_t word = (vtkp_load64(key) << (64 - 8 * VTKP_MIN(chain->length, 8U))) + run;
    if (chain->length > 8)
        word ^= __builtin_bswap64(vtkp_load64(key + 8) * 0xC2B2AE3D27D4EB4F);
    return word * 0x9E3779B185EBCA87;
}

/* Returns whether any key of the anchor was seen within the window. */
LOOP_OP bool link_anchor(struct vtkp_index *index, const uint8_t *data, uint32_t anchor,
                         uint32_t run, uint32_t first_chain, uint32_t value_size)
{
    const struct vtkp_chains *chains = vtkp_chains_for(value_size);
    uint32_t nearest = VTKP_NO_LINK;
#pragma GCC unroll 4
    for (uint32_t chain = first_chain; chain < chains->count; chain++) {
        const uint64_t hash = hash_of(&chains->of[chain], data + anchor, chain == 0 ? run : 0);
        uint32_t *head =
            &index->heads[(chain << chains->hash_bits) + (hash >> (64 - chains->hash_bits))];
        const uint32_t entry = anchor + (uint32_t)(hash >> 35 << TAG_SHIFT);
        const uint32_t link = VTKP_MIN(entry - *head - 1, (uint32_t)VTKP_NO_LINK);
        index->links[vtkp_link_place(value_size, chain, anchor)] = (uint16_t)link;
        *head = entry;
        nearest = VTKP_MIN(nearest, link);
    }
    return nearest < VTKP_WINDOW;
}

/* Leaves in `anchors` only those that are worth a visit: with a link, or next to a run. */
LOOP_OP void link_anchors(struct vtkp_index *index, uint32_t words, uint32_t first_chain,
                          uint32_t value_size)
{
    const uint8_t *data = index->data;
    for (uint32_t word = 0, at = index->base; word < words; word++, at += 64) {
        const uint64_t all = index->anchors[word], next = index->anchors[word + 1];
        const uint32_t beyond = 64 + vtkp_trailing_zeros(next | 1ULL << 63);
        uint64_t kept = all & ~(all >> value_size | next << (64 - value_size));
        for (uint64_t rest = all; rest;) {
            const uint32_t bit = vtkp_trailing_zeros(rest);
            rest &= rest - 1;
            const uint32_t following = vtkp_trailing_zeros(rest | 1ULL << 63);
            const uint32_t run = VTKP_MIN((rest ? following : beyond) - bit, 64U);
            kept |= (uint64_t)link_anchor(index, data, at + bit, run, first_chain, value_size)
                    << bit;
        }
        index->anchors[word] = kept | (all & ~(all << value_size | 1));
    }
    index->anchors[words] = 1; /* It ends every scan. */
}

/* `begin` is a multiple of 64. Where little repeats, the short keys find all that the long ones
 * would. */
LOOP_OP void index_batch(struct vtkp_index *index, uint32_t begin, uint32_t end, bool is_sparse,
                         uint32_t value_size)
{
    const uint32_t words = (end - begin + 63) / 64,
                   skipped = vtkp_chains_for(value_size)->long_keys;
    index->base = begin;
    mark_anchors(index, words + 1, value_size);
    if (is_sparse)
        link_anchors(index, words, skipped, value_size);
    else
        link_anchors(index, words, 0, value_size);
    for (uint32_t chain = 0; is_sparse && chain < skipped; chain++)
        memset(index->links + vtkp_link_place(value_size, chain, begin), UINT8_MAX,
               (end - begin) / value_size * sizeof *index->links);
}

#endif
