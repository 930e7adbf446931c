#include "deflate/search/index.h"

/* A longer tuple is no likelier to repeat than a row is, which the chains find. */
enum { LONGEST_TUPLE = 256 };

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
    memset(index->heads, UINT8_MAX, (chains->count * sizeof *index->heads) << chains->hash_bits);
    for (uint32_t chain = 0; chain < chains->count; chain++)
        memset(index->links + vtkp_link_place(value_size, chain, 0), UINT8_MAX,
               VTKP_MIN(size, (uint32_t)VTKP_WINDOW) / value_size * sizeof *index->links);
}

uint64_t vtkp_anchors_at_edge(const struct vtkp_index *index, uint32_t position)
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
