#include "codec/delta/fine_words.h"

#include "codec/delta/components.h"

static void quantise_apart(int cpu, const struct vtkp_chunk *chunk,
                           struct vtkp_quantised_input *group, int count)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t buffer[VTKP_VALUE_BATCH * sizeof(double)];
    const int64_t tuples = vtkp_box_tuples(chunk->lengths);
    for (int i = 0; i < count; i++)
        group[i].range = (struct vtkp_word_range){ INT64_MAX, INT64_MIN };
    for (int64_t first = 0, batch; first < tuples; first += batch) {
        batch = vtkp_is_one_component(chunk) ? tuples : VTKP_MIN(tuples - first, VTKP_VALUE_BATCH);
        for (struct vtkp_quantised_input *input = group; input < group + count; input++) {
            if (!vtkp_is_one_component(chunk))
                vtkp_prefetch_share(chunk, group->component, first + batch, input - group);
            const struct vtkp_quantiser *quantiser = &input->quantiser;
            vtkp_word_kernels(cpu, quantiser->word_size)
                ->quantise(chunk->type, &quantiser->fine, quantiser->fill,
                           vtkp_extract_values(cpu, chunk, input->component, first, batch, buffer),
                           batch, input->fine_words + first * quantiser->word_size, &input->range);
        }
    }
}

/* Rounding must not take a word out of range, and the ends stand for all values beyond them. */
static bool has_margin(struct vtkp_word_range range)
{
    const int64_t furthest = INT16_MAX - (1 << VTKP_FINE_BITS);
    return range.low >= -furthest && range.high <= furthest;
}

/* Most chunks fit words of 2 bytes on one lattice. The components are then separated as words, and
 * every later pass has half the bytes. Returns false, as early as it can, for any other chunk. */
static bool quantise_together(int cpu, const struct vtkp_chunk *chunk,
                              struct vtkp_quantised_input *group)
{
    enum { BATCH = VTKP_VALUE_BATCH * VTKP_COMPONENT_GROUP };
    _Alignas(VTKP_CACHE_LINE) uint8_t words[BATCH * sizeof(int16_t)];
    uint8_t swapped[VTKP_BIG_ENDIAN ? BATCH * sizeof(double) : 1];
    const int64_t components = chunk->components, tuples = vtkp_box_tuples(chunk->lengths);
    struct vtkp_quantiser shared = group->quantiser;
    for (int64_t i = 0; i < components; i++)
        if (!vtkp_join_quantisers(&shared, &group[i].quantiser))
            return false;
    if (!vtkp_shorten_quantiser(&shared))
        return false;
    const struct vtkp_chunk flat = { .type = chunk->type, .components = 1 };
    struct vtkp_word_range range = { INT64_MAX, INT64_MIN };
    for (int64_t first = 0, batch; first < tuples; first += batch) {
        batch = VTKP_MIN(tuples - first, BATCH / components);
        vtkp_word_kernels(cpu, 2)->quantise(
            chunk->type, &shared.fine, shared.fill,
            vtkp_extract_values(cpu, &flat, group->component, first * components,
                                batch * components, swapped),
            batch * components, components == 1 ? group->fine_words + 2 * first : words, &range);
        if (!has_margin(range))
            return false;
        for (int64_t i = 0; components > 1 && i < components; i++)
            vtkp_pick_items(cpu, 2, words + 2 * i, components, batch,
                            group[i].fine_words + 2 * first);
    }
    for (int64_t i = 0; i < components; i++) {
        group[i].quantiser = shared;
        group[i].range = range;
    }
    return true;
}

void vtkp_quantise_group(int cpu, const struct vtkp_chunk *chunk,
                         struct vtkp_quantised_input *group, int count)
{
    if (count < chunk->components || !quantise_together(cpu, chunk, group))
        quantise_apart(cpu, chunk, group, count);
}
