/* Chooses the method of a chunk, and frames it. */
#include "base/number.h"
#include "codec/delta/components.h"
#include "codec/delta/delta.h"
#include "codec/delta/exact.h"
#include "codec/delta/quantised.h"
#include "codec/delta/streams.h"

enum {
    /* A trial of deflate covers its window once. */
    TRIAL = 32 << 10,
    /* Planes of noise that would shrink by less are stored, which is many times as quick. */
    LEAST_SAVING = VTKP_WHOLE_SAVING / 64,
};

size_t vtkp_delta_bound(size_t size)
{
    /* A stream may start where the chunk is about to be given up, and be as long as its values. */
    return (size_t)2 * VTKP_DELTA_LONGEST_HEADER + size + vtkp_deflate_bound(size);
}

/* Writes the components from `first` on that form a group. Returns whether any value has changed.
 */
static bool put_group(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                      const uint8_t *first, int64_t components)
{
    const int64_t size = vtkp_type_size(chunk->type);
    const uint8_t *end = first + components * size;
    struct vtkp_quantised_input group[VTKP_COMPONENT_GROUP];
    int quantised = 0, next = 0;
    for (const uint8_t *component = first; component < end; component += size) {
        group[quantised] =
            (struct vtkp_quantised_input){ component,
                                           .fine_words = encoder->buffers.waiting[quantised] };
        quantised += vtkp_choose_quantiser(chunk, component, &group[quantised].quantiser);
    }
    vtkp_quantise_group(encoder->deflater.cpu, chunk, group, quantised);
    for (const uint8_t *component = first; component < end; component += size) {
        const bool is_quantised = next < quantised && group[next].component == component;
        vtkp_put_number(&encoder->writer,
                        is_quantised ? VTKP_COMPONENT_QUANTISED : VTKP_COMPONENT_EXACT);
        if (is_quantised)
            vtkp_put_quantised(encoder, chunk, &group[next++]);
        else
            vtkp_put_exact(encoder, chunk->type, chunk->lengths,
                           vtkp_extract_values(encoder->deflater.cpu, chunk, component, 0,
                                               vtkp_box_tuples(chunk->lengths),
                                               encoder->buffers.values));
    }
    return quantised > 0;
}

static struct vtkp_value_shape shape_of(const struct vtkp_chunk *chunk)
{
    return (struct vtkp_value_shape){ vtkp_type_size(chunk->type), (int)chunk->components,
                                      .planes = 1 };
}

/* Labels, and meshes with symmetries, repeat whole values, which prediction hides from deflate. The
 * trial is written after what the chunk has so far. */
static bool could_deflate_win(const struct vtkp_delta_encoder *encoder,
                              const struct vtkp_chunk *chunk, const uint8_t *tuples, size_t rival)
{
    const size_t size = vtkp_box_bytes(chunk, chunk->lengths);
    const size_t trial = VTKP_MIN(size, (size_t)TRIAL), start = (size - trial) / 16 * 8;
    uint64_t length = vtkp_deflate(&encoder->deflater, shape_of(chunk), tuples + start, trial,
                                   encoder->writer.next);
    return length * size / trial < rival;
}

/* Writes the method and what follows it. */
static void put_body(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                     const uint8_t *tuples)
{
    struct vtkp_chunk_writer *writer = &encoder->writer;
    const size_t size = vtkp_box_bytes(chunk, chunk->lengths);
    uint8_t *start = writer->next;
    writer->limit = start + size;
    vtkp_put_number(writer, VTKP_CHUNK_PREDICTED);
    bool is_lossy = false;
    for (int64_t i = 0; i < chunk->components && !vtkp_is_full(writer); i += VTKP_COMPONENT_GROUP)
        is_lossy |= put_group(encoder, chunk, tuples + i * vtkp_type_size(chunk->type),
                              VTKP_MIN(chunk->components - i, VTKP_COMPONENT_GROUP));
    const size_t predicted = vtkp_is_full(writer) ? SIZE_MAX : (size_t)(writer->next - start);
    if (predicted == SIZE_MAX)
        writer->next = start;
    else if (is_lossy || !could_deflate_win(encoder, chunk, tuples, predicted))
        return;

    const struct vtkp_value_shape shape = shape_of(chunk);
    uint8_t *rival = writer->next;
    writer->limit = rival + size;
    vtkp_put_number(writer, VTKP_CHUNK_DEFLATED);
    vtkp_put_stream(encoder, &shape, tuples, size);
    const size_t deflated = (size_t)(writer->next - rival);
    if (deflated < predicted)
        memmove(start, rival, deflated);
    writer->next = start + VTKP_MIN(deflated, predicted);
}

bool vtkp_delta_encode(struct vtkp_compressor *compressor, const struct vtkp_chunk *chunk,
                       const uint8_t *values, uint8_t *out, size_t *out_size)
{
    struct vtkp_delta_encoder encoder = { .deflater = vtkp_deflater_of(compressor),
                                          .writer = { out, out + VTKP_DELTA_LONGEST_HEADER } };
    if (!encoder.deflater.scratch ||
        !vtkp_find_buffers(compressor->allocator, &compressor->state, chunk, &encoder.buffers))
        return false;
    encoder.deflater.min_saving = LEAST_SAVING;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    vtkp_put_header(&encoder.writer, chunk);
    put_body(&encoder, chunk, values);
    vtkp_leave_default_arithmetic(&host);
    const size_t size = (size_t)(encoder.writer.next - out);
    vtkp_store_le(out + size, vtkp_chunk_checksum(out, size), VTKP_CHECKSUM_SIZE);
    *out_size = size + VTKP_CHECKSUM_SIZE;
    return true;
}
