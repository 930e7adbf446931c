#include "codec/delta/streams.h"

enum {
    /* The stream is made this far ahead, since the number before it is not yet known. */
    LONGEST_LENGTH = 5,
    /* Building codes takes microseconds, and shorter streams gain nothing from them. */
    LEAST_DEFLATED = 128,
    /* A sample of this many runs tells a saving of 2% from none, with four standard deviations. */
    SAMPLED_RUNS = 128,
    SAMPLED_RUN = 8,
    SAMPLED_BYTES = SAMPLED_RUNS * SAMPLED_RUN,
};

/* The low planes of exact floats are noise. It shows in how seldom two sampled bytes are equal, and
 * that takes a fraction of the time in which deflate would give up. Noise that repeats would pass
 * for it, so streams that are searched for matches are not asked. */
static bool is_noise(const uint8_t *bytes, size_t size)
{
    if (size < SAMPLED_BYTES)
        return false;
    const int64_t stretch = (int64_t)size / SAMPLED_RUNS;
    uint16_t counts[UINT8_MAX + 1] = { 0 };
    int equal_pairs = 0;
    const int pairs_in_noise = SAMPLED_BYTES * (SAMPLED_BYTES - 1) / 2 / (UINT8_MAX + 1);
    for (int64_t run = 0; run < SAMPLED_RUNS; run++, bytes += stretch) {
        const uint8_t *start =
            bytes + vtkp_jitter((uint32_t)run, (uint32_t)(stretch - SAMPLED_RUN + 1));
        for (int i = 0; i < SAMPLED_RUN; i++)
            equal_pairs += counts[start[i]]++;
        if (equal_pairs > pairs_in_noise + pairs_in_noise / 11)
            return false;
    }
    return true;
}

void vtkp_put_stream(struct vtkp_delta_encoder *encoder, const struct vtkp_value_shape *shape,
                     const uint8_t *bytes, size_t size)
{
    struct vtkp_chunk_writer *writer = &encoder->writer;
    if (vtkp_is_full(writer))
        return;
    uint8_t *deflated = writer->next + LONGEST_LENGTH;
    size_t length = size < LEAST_DEFLATED || (!shape && is_noise(bytes, size)) ? size
                    : shape ? vtkp_deflate(&encoder->deflater, *shape, bytes, size, deflated)
                            : vtkp_deflate_runs(&encoder->deflater, bytes, size, deflated);
    vtkp_put_number(writer, VTKP_MIN(length, size));
    memmove(writer->next, length < size ? deflated : bytes, VTKP_MIN(length, size));
    writer->next += VTKP_MIN(length, size);
}

void vtkp_take_stream(struct vtkp_delta_decoder *decoder, uint8_t *bytes, size_t size)
{
    struct vtkp_chunk_reader *reader = &decoder->reader;
    size_t length = (size_t)vtkp_take_number(reader, size);
    if (!vtkp_expect(reader, length <= (size_t)(reader->end - reader->next)))
        return;
    if (length == size)
        memcpy(bytes, reader->next, size);
    else
        reader->status = vtkp_inflate(decoder->inflater, reader->next, length, bytes, size);
    reader->next += length;
}
