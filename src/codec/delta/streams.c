#include "codec/delta/streams.h"

enum {
    /* The stream is made this far ahead, since the number before it is not yet known. */
    LONGEST_LENGTH = 5,
    /* Building codes takes microseconds, and shorter streams gain nothing from them. */
    LEAST_DEFLATED = 128,
};

void vtkp_put_stream(struct vtkp_delta_encoder *encoder, const struct vtkp_value_shape *shape,
                     const uint8_t *bytes, size_t size)
{
    struct vtkp_chunk_writer *writer = &encoder->writer;
    if (vtkp_is_full(writer))
        return;
    uint8_t *deflated = writer->next + LONGEST_LENGTH;
    size_t length = size < LEAST_DEFLATED ? size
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
