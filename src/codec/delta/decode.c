/* Checks a chunk's frame, and follows its method. */
#include "base/number.h"
#include "codec/delta/components.h"
#include "codec/delta/delta.h"
#include "codec/delta/exact.h"
#include "codec/delta/quantised.h"
#include "codec/delta/streams.h"

struct state {
    struct vtkp_expander inflater;
    void *memory;
};

static struct vtkp_chunk_reader open_chunk(const uint8_t *data, size_t size,
                                           struct vtkp_chunk *chunk)
{
    struct vtkp_chunk_reader reader = { data,
                                        data + size - VTKP_MIN(size, (size_t)VTKP_CHECKSUM_SIZE),
                                        VTKP_OK };
    vtkp_take_header(&reader, chunk);
    return reader;
}

int vtkp_delta_describe(const uint8_t *data, size_t size, struct vtkp_chunk *chunk)
{
    return open_chunk(data, size, chunk).status;
}

static bool has_its_checksum(const uint8_t *data, size_t size)
{
    uint8_t checksum[VTKP_CHECKSUM_SIZE];
    vtkp_store_le(checksum, vtkp_chunk_checksum(data, size - sizeof checksum), sizeof checksum);
    return memcmp(checksum, data + size - sizeof checksum, sizeof checksum) == 0;
}

static void take_exact_component(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                                 uint8_t *component)
{
    uint8_t *values = vtkp_is_one_component(chunk) ? component : decoder->buffers.values;
    vtkp_take_exact(decoder, chunk->type, chunk->lengths, values);
    if (values != component && decoder->reader.status == VTKP_OK)
        vtkp_insert_values(chunk, component, 0, vtkp_box_tuples(chunk->lengths), values);
}

static void take_components(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                            uint8_t *tuples)
{
    struct vtkp_quantised_output group[VTKP_COMPONENT_GROUP];
    int waiting = 0;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (int64_t i = 0; i < chunk->components && decoder->reader.status == VTKP_OK; i++) {
        uint8_t *component = tuples + i * vtkp_type_size(chunk->type);
        group[waiting] =
            (struct vtkp_quantised_output){ component, .words = decoder->buffers.waiting[waiting] };
        if (vtkp_take_number(&decoder->reader, VTKP_COMPONENT_QUANTISED) == VTKP_COMPONENT_EXACT)
            take_exact_component(decoder, chunk, component);
        else
            waiting += vtkp_take_quantised(decoder, chunk, &group[waiting]);
        if (waiting == VTKP_COMPONENT_GROUP || i + 1 == chunk->components) {
            vtkp_restore_group(chunk, group, waiting);
            waiting = 0;
        }
    }
    vtkp_leave_default_arithmetic(&host);
}

int vtkp_delta_decode(struct vtkp_expander *expander, int cpu, const uint8_t *data, size_t size,
                      uint8_t *out, size_t out_size)
{
    struct vtkp_chunk chunk;
    struct vtkp_delta_decoder decoder = { .reader = open_chunk(data, size, &chunk), .cpu = cpu };
    VTKP_TRY(decoder.reader.status);
    if (vtkp_box_bytes(&chunk, chunk.padded) != out_size || !has_its_checksum(data, size))
        return VTKP_ERROR_DATA;
    if (!expander->state)
        expander->state = vtkp_allocate_zeros(expander->allocator, 1, sizeof(struct state));
    struct state *state = expander->state;
    if (!state)
        return VTKP_ERROR_MEMORY;
    state->inflater.allocator = expander->allocator;
    decoder.inflater = &state->inflater;
    if (vtkp_take_number(&decoder.reader, VTKP_CHUNK_PREDICTED) == VTKP_CHUNK_DEFLATED)
        vtkp_take_stream(&decoder, out, vtkp_box_bytes(&chunk, chunk.lengths));
    else if (vtkp_find_buffers(expander->allocator, &state->memory, &chunk, &decoder.buffers))
        take_components(&decoder, &chunk, out);
    else
        return VTKP_ERROR_MEMORY;
    if (vtkp_expect(&decoder.reader, decoder.reader.next == decoder.reader.end))
        vtkp_pad_tuples(&chunk, out);
    return decoder.reader.status;
}

void vtkp_delta_free_decoder(struct vtkp_expander *expander)
{
    struct state *state = expander->state;
    if (!state)
        return;
    if (state->inflater.state)
        vtkp_free_inflater(&state->inflater);
    vtkp_release(expander->allocator, state->memory);
    vtkp_release(expander->allocator, state);
    expander->state = NULL;
}
