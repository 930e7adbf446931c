#include "deflate/search/index.h"

enum {
    /* A longer tuple is no likelier to repeat than a row is, which the chains find. */
    LONGEST_TUPLE = 256,
    /* A head is a position plus spare bits of the hash from here up, so that the difference of two
     * is a distance only if the hashes agree. */
    TAG_SHIFT = 18,
};

void vtkp_open_index(struct vtkp_index *index, struct vtkp_value_shape shape, const uint8_t *data,
                     uint32_t size)
{
    const uint32_t value_size = (uint32_t)shape.value_size;
    const struct vtkp_chains *chains = vtkp_chains_for(value_size);
    const uint64_t tuple = (uint64_t)value_size * (uint32_t)shape.components;
    index->data = data;
    index->size = size;
    index->value_size = value_size;
    index->near_distance = tuple <= LONGEST_TUPLE ? (uint32_t)tuple : value_size;
    /* A small block clears no more than it can use. */
    index->hash_bits = VTKP_MIN(vtkp_floor_log2(size / value_size | 1) + 2, chains->hash_bits);
    memset(index->heads, UINT8_MAX, (chains->count * sizeof *index->heads) << index->hash_bits);
    for (uint32_t chain = 0; chain < chains->count; chain++)
        memset(index->links + vtkp_link_place(value_size, chain, 0), UINT8_MAX,
               VTKP_MIN(size, (uint32_t)VTKP_WINDOW) / value_size * sizeof *index->links);
}

/* One bit for each of 64 bytes, which is set where a value starts that differs from its peer. */
VTKP_INLINE uint64_t changed_values(const uint8_t *bytes, const uint8_t *peers, uint32_t value_size)
{
    uint64_t changed = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < 64; at += 8) {
        const uint64_t difference = vtkp_load64(bytes + at) ^ vtkp_load64(peers + at);
        const uint64_t low_bits = value_size == 1 ? 0x7F7F7F7F7F7F7F7F : 0x7FFF7FFF7FFF7FFF;
        const uint64_t tops = (((difference & low_bits) + low_bits) | difference) & ~low_bits;
        /* The product moves the top bit of each value into the highest byte. */
        changed |= (value_size == 8 ? difference != 0
                    : value_size == 4
                        ? ((uint32_t)difference != 0) | (uint64_t)(difference >> 32 != 0) << 4
                        : (tops >> (8 * value_size - 1)) * 0x0102040810204080 >> 56)
                   << at;
    }
    return changed;
}

/* Does the same near the block's ends. */
static uint64_t anchors_at_edge(const struct vtkp_index *index, uint32_t position)
{
    const uint32_t near = index->near_distance;
    uint64_t anchors = 0;
    for (uint32_t bit = 0; bit < 64; bit += index->value_size) {
        const uint32_t at = position + bit;
        if (at < VTKP_ANCHOR_MARGIN || at + VTKP_ANCHOR_MARGIN > index->size)
            continue;
        bool differs = at < near;
        for (uint32_t i = at; !differs && i < at + index->value_size; i++)
            differs = index->data[i] != index->data[i - near];
        anchors |= (uint64_t)differs << bit;
    }
    return anchors;
}

VTKP_INLINE void mark_anchors(struct vtkp_index *index, uint32_t words, uint32_t value_size)
{
    const uint32_t near = index->near_distance;
    for (uint32_t word = 0; word < words; word++) {
        const uint32_t at = index->base + word * 64;
        index->anchors[word] =
            at < near || at + 64 + VTKP_ANCHOR_MARGIN > index->size
                ? anchors_at_edge(index, at)
                : changed_values(index->data + at, index->data + at - near, value_size);
    }
    index->anchors[words] = 1; /* It ends every scan. */
}

VTKP_INLINE uint64_t hash_of(const struct vtkp_chain *chain, const uint8_t *value, uint64_t run)
{
    const uint8_t *key = value + chain->offset;
    /* The run lies in bits that a short key leaves free, and is mixed into a long one. */
    uint64_t word = (vtkp_load64(key) << (64 - 8 * VTKP_MIN(chain->length, 8U))) + run;
    if (chain->length > 8)
        word ^= __builtin_bswap64(vtkp_load64(key + 8) * 0xC2B2AE3D27D4EB4F);
    return word * 0x9E3779B185EBCA87;
}

VTKP_INLINE void link_anchors(struct vtkp_index *index, uint32_t begin, uint32_t end,
                              uint32_t value_size)
{
    const struct vtkp_chains *chains = vtkp_chains_for(value_size);
    const uint32_t hash_bits = index->hash_bits, base = index->base;
    const uint8_t *data = index->data;
    uint16_t offsets[VTKP_INDEX_BATCH + 1];
    size_t count = 0, first = 0;
    for (uint32_t at = 0; base + at < end; at += 64)
        for (uint64_t bits = index->anchors[at / 64]; bits; bits &= bits - 1)
            offsets[count++] = (uint16_t)(at + vtkp_trailing_zeros(bits));
    while (count > 0 && base + offsets[count - 1] >= end)
        count--;
    while (first < count && base + offsets[first] < begin)
        first++;
    offsets[count] = (uint16_t)(vtkp_next_anchor(index, end) - base);

    for (size_t i = first; i < count; i++) {
        const uint32_t anchor = base + offsets[i];
        const uint32_t run = (uint32_t)VTKP_MIN(offsets[i + 1] - offsets[i], VTKP_INDEX_LOOKAHEAD);
#pragma GCC unroll 4
        for (uint32_t chain = 0; chain < chains->count; chain++) {
            const uint64_t hash = hash_of(&chains->of[chain], data + anchor, chain == 0 ? run : 0);
            uint32_t *head = &index->heads[(chain << hash_bits) + (hash >> (64 - hash_bits))];
            const uint32_t entry = anchor + ((uint32_t)(hash >> 35) << TAG_SHIFT);
            index->links[vtkp_link_place(value_size, chain, anchor)] =
                (uint16_t)(VTKP_MIN(entry - *head - 1, VTKP_NO_LINK - 1U) + 1);
            *head = entry;
        }
    }
}

VTKP_INLINE void index_values(struct vtkp_index *index, uint32_t begin, uint32_t end,
                              uint32_t value_size)
{
    mark_anchors(index, (end - index->base + VTKP_INDEX_LOOKAHEAD) / 64, value_size);
    link_anchors(index, begin, end, value_size);
}

uint32_t vtkp_index_batch(struct vtkp_index *index, uint32_t begin, uint32_t end)
{
    index->base = begin / 64 * 64;
    end = VTKP_MIN(end, index->base + VTKP_INDEX_BATCH);
    switch (index->value_size) {
    case 1:
        index_values(index, begin, end, 1);
        break;
    case 2:
        index_values(index, begin, end, 2);
        break;
    case 4:
        index_values(index, begin, end, 4);
        break;
    default:
        index_values(index, begin, end, 8);
    }
    return end;
}
