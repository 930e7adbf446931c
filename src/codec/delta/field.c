#include "codec/delta/field.h"

#include "codec/delta/differences.h"
#include "codec/delta/interpolation.h"
#include "codec/delta/segments.h"

/* Below these numbers of residuals, codes of their own cost more than they gain: for the last
 * steps, and for the coarse levels that remain. */
enum { LEAST_OWN_SEGMENT = 64 << 10, LEAST_REST = 2 << 10 };

/* Residuals shrink from step to step, so the last steps get segments of their own. */
static void put_levels(struct vtkp_delta_encoder *encoder, const struct vtkp_field *field,
                       uint8_t *residuals)
{
    enum { MOST_STEPS = 32 * VTKP_CHUNK_AXES };
    int64_t ends[MOST_STEPS] = { field->count - 1 };
    int last = 0;
    for (int step = 0;; step++) {
        int64_t start =
            vtkp_known_words(field, step / VTKP_CHUNK_AXES, step % VTKP_CHUNK_AXES + 1) - 1;
        if (start < LEAST_REST)
            break;
        if (ends[last] - start >= LEAST_OWN_SEGMENT)
            ends[++last] = start;
    }
    for (int64_t start = 0; last >= 0; start = ends[last--])
        vtkp_put_segments(encoder, field, residuals + start * field->kernels->size,
                          ends[last] - start);
}

void vtkp_put_field(struct vtkp_delta_encoder *encoder, const struct vtkp_field *field,
                    struct vtkp_predictor predictor, uint8_t *words, uint8_t *residuals)
{
    struct vtkp_delta_buffers buffers = encoder->buffers;
    buffers.words = words;
    buffers.residuals = residuals;
    struct vtkp_chunk_writer *writer = &encoder->writer;
    const int *orders = predictor.orders;
    const bool is_predicted =
        predictor.kind != VTKP_DIFFERENCES || orders[0] || orders[1] || orders[2];
    predictor.base = is_predicted ? vtkp_word_at(field, buffers.words, 0) : 0;
    vtkp_put_number(writer, (uint64_t)field->kernels->size);
    vtkp_put_signed(writer, predictor.base);
    vtkp_put_number(writer, predictor.kind);
    if (predictor.kind == VTKP_DIFFERENCES) {
        for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
            vtkp_put_number(writer, (uint64_t)orders[axis]);
        vtkp_take_differences(field, &predictor, &buffers);
        vtkp_put_segments(encoder, field, residuals, field->count);
    } else {
        for (int level = 0; level < VTKP_LEVEL_SHIFTS; level++)
            vtkp_put_number(writer, (uint64_t)predictor.shifts[level]);
        vtkp_encode_levels(field, &predictor, &buffers);
        put_levels(encoder, field, residuals);
    }
}

struct vtkp_field vtkp_take_field(struct vtkp_delta_decoder *decoder, int type,
                                  const int64_t lengths[VTKP_CHUNK_AXES], uint8_t *words)
{
    struct vtkp_chunk_reader *reader = &decoder->reader;
    struct vtkp_delta_buffers buffers = decoder->buffers;
    buffers.words = words;
    const int size = (int)vtkp_take_number(reader, (uint64_t)vtkp_word_size(type));
    const struct vtkp_field field = vtkp_field_of(decoder->cpu, size, lengths);
    struct vtkp_predictor predictor = { .base = vtkp_take_signed(reader) };
    predictor.kind = (enum vtkp_predictor_kind)vtkp_take_number(reader, VTKP_CUBIC);
    if (!vtkp_expect(reader, size == 2 || size == 4 || size == 8))
        return field;
    if (predictor.kind == VTKP_DIFFERENCES) {
        for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
            predictor.orders[axis] = (int)vtkp_take_number(reader, VTKP_HIGHEST_ORDER);
        vtkp_take_segments(decoder, &field, field.count, buffers.words, buffers.residuals);
        if (reader->status == VTKP_OK)
            vtkp_sum_differences(&field, &predictor, buffers.words);
    } else {
        for (int level = 0; level < VTKP_LEVEL_SHIFTS; level++)
            predictor.shifts[level] = (int)vtkp_take_number(reader, 8 * (uint64_t)size - 1);
        vtkp_take_segments(decoder, &field, field.count - 1, buffers.residuals, buffers.words);
        if (reader->status == VTKP_OK)
            vtkp_decode_levels(&field, &predictor, &buffers);
    }
    return field;
}
