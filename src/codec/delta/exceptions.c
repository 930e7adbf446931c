#include "codec/delta/exceptions.h"

#include <math.h>

#include "codec/delta/choice.h"
#include "codec/delta/components.h"
#include "codec/delta/exact.h"
#include "codec/delta/field.h"

/* A sample would miss marks that are rarer than one in this many, and differences multiply them. */
enum { RARE = 256 };

/* The error must be strictly less than the bound, since the subtraction may have rounded it. */
static void mark(const struct vtkp_quantiser *quantiser, int type, const uint8_t *values,
                 const uint8_t *restored, int64_t count, uint8_t *restrict marks)
{
    const double max_error = quantiser->max_error, fill = quantiser->fill;
    for (int64_t i = 0; type == VTKP_FLOAT32 && i < count; i++) {
        float x = VTKP_LOAD_AS(float, values + 4 * i), y = VTKP_LOAD_AS(float, restored + 4 * i);
        marks[i] = !(fabsf(y - x) < (float)max_error) | (x == (float)fill) | (y == (float)fill);
    }
    for (int64_t i = 0; type == VTKP_FLOAT64 && i < count; i++) {
        double x = VTKP_LOAD_AS(double, values + 8 * i), y = VTKP_LOAD_AS(double, restored + 8 * i);
        marks[i] = !(fabs(y - x) < max_error) | (x == fill) | (y == fill);
    }
}

/* Finds the next run of marks from `*first` on, and returns its length, or 0 at the end. */
static int64_t next_run(const uint8_t *marks, int64_t count, int64_t *first)
{
    const uint8_t *end = marks + count,
                  *start = memchr(marks + *first, 1, (size_t)(count - *first));
    if (!start)
        return 0;
    const uint8_t *stop = memchr(start, 0, (size_t)(end - start));
    *first = start - marks;
    return (stop ? stop : end) - start;
}

int64_t vtkp_find_exceptions(const struct vtkp_chunk *chunk, const struct vtkp_quantiser *quantiser,
                             const uint8_t *component, const struct vtkp_field *field,
                             const struct vtkp_lattice *lattice,
                             const struct vtkp_delta_buffers *buffers)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t buffer[VTKP_VALUE_BATCH * sizeof(double)],
        restored[sizeof buffer];
    const int64_t size = vtkp_type_size(chunk->type);
    int64_t found = 0;
    for (int64_t first = 0; first < field->count; first += VTKP_VALUE_BATCH) {
        const int64_t count = VTKP_MIN(field->count - first, VTKP_VALUE_BATCH);
        const uint8_t *values =
            vtkp_extract_values(VTKP_CPU_PORTABLE, chunk, component, first, count, buffer);
        uint8_t *marks = buffers->marks + first;
        field->kernels->restore(chunk->type, lattice, buffers->words + first * field->kernels->size,
                                count, restored);
        mark(quantiser, chunk->type, values, restored, count, marks);
        for (int64_t at = 0, run; (run = next_run(marks, count, &at)) > 0; at += run, found += run)
            memcpy(buffers->values + found * size, values + at * size, (size_t)(run * size));
    }
    return found;
}

void vtkp_put_exceptions(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                         int64_t count)
{
    const struct vtkp_delta_buffers *buffers = &encoder->buffers;
    const struct vtkp_field mask = vtkp_field_of(encoder->deflater.cpu, 4, chunk->lengths);
    mask.kernels->from_bits(VTKP_UINT8, 0, buffers->marks, mask.count, buffers->words);
    vtkp_put_field(encoder, &mask,
                   count < mask.count / RARE
                       ? (struct vtkp_predictor){ .kind = VTKP_DIFFERENCES }
                       : vtkp_choose_predictor(&mask, buffers->words, 0, false),
                   buffers->words, buffers->residuals);
    vtkp_put_exact(encoder, chunk->type, (const int64_t[]){ 1, 1, count }, buffers->values);
}

void vtkp_take_exceptions(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                          int64_t count, uint8_t *component)
{
    struct vtkp_chunk_reader *reader = &decoder->reader;
    uint8_t *marks = decoder->buffers.marks, *list = decoder->buffers.values;
    const struct vtkp_field mask =
        vtkp_take_field(decoder, VTKP_UINT8, chunk->lengths, decoder->buffers.words);
    if (!vtkp_expect(reader, mask.kernels->size == 4))
        return;
    mask.kernels->to_bits(VTKP_UINT8, 0, decoder->buffers.words, mask.count, marks);
    uint32_t marked = 0;
    for (int64_t i = 0; i < mask.count; i++)
        marked += marks[i] &= 1;
    vtkp_take_exact(decoder, chunk->type, (const int64_t[]){ 1, 1, count }, list);
    if (!vtkp_expect(reader, marked == count))
        return;
    for (int64_t at = 0, run; (run = next_run(marks, mask.count, &at)) > 0; at += run) {
        vtkp_insert_values(chunk, component, at, run, list);
        list += run * vtkp_type_size(chunk->type);
    }
}
