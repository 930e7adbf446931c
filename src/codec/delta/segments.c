#include "codec/delta/segments.h"

#include "codec/delta/heads.h"
#include "codec/delta/streams.h"

enum {
    WIDEST_HEAD = 8,
    SAMPLES = 256,
    /* A segment's planes stay in L2, and each is about one segment of the deflate encoder. */
    SEGMENT = 128 << 10,
    /* Wider heads are mostly noise, where a search for matches gains about 1% and doubles the time.
     */
    WIDEST_MATCHED_HEAD = 2,
    /* The same holds for the planes below these highest ones. */
    MATCHED_PLANES = 3,
    /* Where fewer residuals escape, choosing how to search takes longer than all else. */
    LEAST_MATCHED_OVERFLOWS = 8 << 10,
    /* The same holds for short planes without heads, which are mostly noise. */
    LEAST_MATCHED_PLANE = 64 << 10,
};

static const struct vtkp_value_shape symbols = { 1, 1, .planes = 1 };

/* Narrow heads are smaller and quicker, until too many residuals escape, one at a time. */
static int choose_head_bits(const struct vtkp_field *field, const uint8_t *residuals, int64_t count)
{
    /* For 1, 2, 4 and 8 bits. Beyond these shares of the sample, the size hardly falls further. */
    static const int most_escapes[] = { 24, 40, 40, 96 };
    int escapes[VTKP_COUNT_OF(most_escapes)] = { 0 };
    for (int64_t i = 0; i < SAMPLES; i++) {
        uint64_t residual =
            (uint64_t)vtkp_word_at(field, residuals, vtkp_sample_place(i, SAMPLES, count));
        for (size_t k = 0; k < VTKP_COUNT_OF(escapes); k++)
            escapes[k] += residual >= (1U << (1 << k)) - 1;
    }
    for (size_t k = 0; k < VTKP_COUNT_OF(escapes); k++)
        if (escapes[k] <= most_escapes[k])
            return 1 << k;
    return 0;
}

static void put_segment(struct vtkp_delta_encoder *encoder, const struct vtkp_field *field,
                        uint8_t *residuals, int64_t count)
{
    const struct vtkp_delta_buffers *buffers = &encoder->buffers;
    int bits = choose_head_bits(field, residuals, count), planes = 0;
    uint64_t joined = 0;
    int64_t overflows =
        field->kernels->split(residuals, count, bits, buffers->heads, residuals, &joined);
    if (bits == 1 && overflows == 0) /* All residuals are 0. */
        bits = 0;
    for (; joined > 0; joined >>= 8)
        planes++;
    vtkp_put_number(&encoder->writer, (uint64_t)count);
    vtkp_put_number(&encoder->writer, (uint64_t)bits);
    vtkp_put_number(&encoder->writer, (uint64_t)planes);
    if (bits > 0)
        vtkp_put_stream(encoder, bits <= WIDEST_MATCHED_HEAD ? &symbols : NULL, buffers->heads,
                        (size_t)vtkp_head_bytes(count, bits));
    field->kernels->to_planes(residuals, overflows, planes, buffers->spare);
    for (int plane = 0; plane < planes; plane++) {
        const bool is_matched =
            (bits == 0 ? overflows >= LEAST_MATCHED_PLANE
                       : bits == WIDEST_HEAD && overflows >= LEAST_MATCHED_OVERFLOWS) &&
            plane >= planes - MATCHED_PLANES;
        vtkp_put_stream(encoder, is_matched ? &symbols : NULL, buffers->spare + plane * overflows,
                        (size_t)overflows);
    }
}

void vtkp_put_segments(struct vtkp_delta_encoder *encoder, const struct vtkp_field *field,
                       uint8_t *residuals, int64_t count)
{
    for (int64_t left = VTKP_MAX((count + SEGMENT / 2) / SEGMENT, 1); count > 0; left--) {
        int64_t length = count / left;
        put_segment(encoder, field, residuals, length);
        residuals += length * field->kernels->size;
        count -= length;
    }
}

/* Returns the number of escapes. */
static int64_t take_heads(struct vtkp_delta_decoder *decoder, int64_t count, int bits)
{
    uint8_t *heads = decoder->buffers.heads;
    const int64_t size = vtkp_head_bytes(count, bits);
    vtkp_take_stream(decoder, heads, (size_t)size);
    memset(heads + size, 0, VTKP_HEAD_GROUP);
    /* An escape in the unused bits would lie past the segment's end. */
    if (decoder->reader.status != VTKP_OK ||
        !vtkp_expect(&decoder->reader, heads[count * bits / 8] >> count * bits % 8 == 0))
        return 0;
    return vtkp_count_escapes(decoder->cpu, heads, count, bits);
}

void vtkp_take_segments(struct vtkp_delta_decoder *decoder, const struct vtkp_field *field,
                        int64_t count, uint8_t *residuals, uint8_t *scratch)
{
    const struct vtkp_word_kernels *kernels = field->kernels;
    struct vtkp_chunk_reader *reader = &decoder->reader;
    for (int64_t length; count > 0; count -= length, residuals += length * kernels->size) {
        length = (int64_t)vtkp_take_number(reader, (uint64_t)count);
        int bits = (int)vtkp_take_number(reader, WIDEST_HEAD);
        int planes = (int)vtkp_take_number(reader, (uint64_t)kernels->size);
        if (!vtkp_expect(reader, length > 0 && (bits & (bits - 1)) == 0))
            return;
        int64_t overflows = bits > 0 ? take_heads(decoder, length, bits) : length;
        for (int plane = 0; plane < planes; plane++)
            vtkp_take_stream(decoder, decoder->buffers.spare + plane * overflows,
                             (size_t)overflows);
        if (reader->status != VTKP_OK)
            return;
        kernels->from_planes(decoder->buffers.spare, overflows, planes,
                             bits > 0 ? scratch : residuals);
        if (bits > 0)
            kernels->join(decoder->buffers.heads, planes > 0 ? scratch : NULL, length, bits,
                          residuals);
    }
}
