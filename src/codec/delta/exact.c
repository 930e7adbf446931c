#include "codec/delta/exact.h"

#include "codec/delta/choice.h"
#include "codec/delta/field.h"

/* It stops once no further value could change the shift or the size of the words. */
static uint64_t join_bits(int cpu, int type, const uint8_t *values, int64_t count)
{
    enum { BATCH = 4096 };
    const struct vtkp_word_kernels *kernels = vtkp_word_kernels(cpu, vtkp_word_size(type));
    const int size = vtkp_type_size(type);
    uint64_t joined = 0;
    for (int64_t first = 0; first < count; first += BATCH) {
        joined |= kernels->join_bits(type, values + first * size, VTKP_MIN(count - first, BATCH));
        if (joined % 2 == 1 && (size < 8 || joined > INT32_MAX))
            break;
    }
    return joined;
}

void vtkp_put_exact(struct vtkp_delta_encoder *encoder, int type,
                    const int64_t lengths[VTKP_CHUNK_AXES], const uint8_t *values)
{
    const int cpu = encoder->deflater.cpu, size = vtkp_type_size(type);
    const uint64_t joined = join_bits(cpu, type, values, vtkp_box_tuples(lengths));
    const int shift = joined ? (int)vtkp_trailing_zeros(joined) : 0;
    /* Most ids of 64 bits, and floats that keep few bits, fit the words that are twice as quick. */
    const int word_size = size == 8 && joined >> shift > INT32_MAX ? 8 : 4;
    const struct vtkp_field field = vtkp_field_of(cpu, word_size, lengths);
    field.kernels->from_bits(type, shift, values, field.count, encoder->buffers.words);
    vtkp_put_number(&encoder->writer, (uint64_t)shift);
    vtkp_put_field(encoder, &field, vtkp_choose_predictor(&field, encoder->buffers.words, 0, true),
                   encoder->buffers.words, encoder->buffers.residuals);
}

void vtkp_take_exact(struct vtkp_delta_decoder *decoder, int type,
                     const int64_t lengths[VTKP_CHUNK_AXES], uint8_t *values)
{
    const int shift =
        (int)vtkp_take_number(&decoder->reader, 8 * (uint64_t)vtkp_type_size(type) - 1);
    const struct vtkp_field field = vtkp_take_field(decoder, type, lengths, decoder->buffers.words);
    if (vtkp_expect(&decoder->reader, field.kernels->size >= 4))
        field.kernels->to_bits(type, shift, decoder->buffers.words, field.count, values);
}
