#include "codec/delta/quantised.h"

#include <math.h>

#include "codec/delta/choice.h"
#include "codec/delta/components.h"
#include "codec/delta/exceptions.h"
#include "codec/delta/field.h"

static void put_real(struct vtkp_chunk_writer *writer, int type, double real)
{
    vtkp_put_number(writer, type == VTKP_FLOAT32 ? VTKP_LOAD_AS(uint32_t, &(float){ (float)real })
                                                 : VTKP_LOAD_AS(uint64_t, &real));
}

static double take_real(struct vtkp_chunk_reader *reader, int type)
{
    const uint64_t bits = vtkp_take_number(reader, type == VTKP_FLOAT32 ? UINT32_MAX : UINT64_MAX);
    const double real = type == VTKP_FLOAT32
                            ? (double)VTKP_LOAD_AS(float, &(uint32_t){ (uint32_t)bits })
                            : VTKP_LOAD_AS(double, &bits);
    vtkp_expect(reader, isfinite(real));
    return real;
}

static struct vtkp_word_range quantise(const struct vtkp_chunk *chunk,
                                       const struct vtkp_quantiser *quantiser,
                                       const uint8_t *component, const struct vtkp_field *fine,
                                       uint8_t *words)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t buffer[VTKP_VALUE_BATCH * sizeof(double)];
    struct vtkp_word_range range = { INT64_MAX, INT64_MIN };
    for (int64_t first = 0, count; first < fine->count; first += count) {
        count = vtkp_is_one_component(chunk) ? fine->count
                                             : VTKP_MIN(fine->count - first, VTKP_VALUE_BATCH);
        fine->kernels->quantise(chunk->type, &quantiser->fine, quantiser->fill,
                                vtkp_extract_values(chunk, component, first, count, buffer), count,
                                words + first * fine->kernels->size, &range);
    }
    return range;
}

/* Most fields fit words of 2 bytes around an origin, which are twice as quick. */
static bool fits_short_words(const struct vtkp_field *fine, const struct vtkp_predictor *predictor,
                             struct vtkp_word_range range)
{
    /* Interpolation has fine words, and its weighted sums should seldom wrap around. */
    const int64_t widest =
        predictor->kind == VTKP_DIFFERENCES ? INT16_MAX << VTKP_FINE_BITS : INT16_MAX / 2;
    return fine->kernels->size == 4 && range.high - range.low <= widest;
}

void vtkp_put_quantised(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                        const struct vtkp_quantiser *quantiser, const uint8_t *component)
{
    const int cpu = encoder->deflater.cpu;
    uint8_t *fine_words = encoder->buffers.residuals;
    const struct vtkp_field fine = vtkp_field_of(cpu, quantiser->word_size, chunk->lengths);
    struct vtkp_word_range range = quantise(chunk, quantiser, component, &fine, fine_words);
    const bool is_safe = vtkp_is_safe(quantiser, chunk->type, range);
    if (range.low == (quantiser->word_size == 4 ? INT32_MIN : INT64_MIN))
        range = fine.kernels->fill_holes(fine_words, fine.lengths);
    const struct vtkp_predictor predictor =
        vtkp_choose_predictor(&fine, fine_words, VTKP_FINE_BITS, !quantiser->is_tight);

    /* Differences work on the coarse lattice, while interpolation rounds as it goes. */
    const int shift = predictor.kind == VTKP_DIFFERENCES ? VTKP_FINE_BITS : 0;
    struct vtkp_lattice lattice = quantiser->fine;
    struct vtkp_field field = fine;
    lattice.step *= 1 << shift;
    if (fits_short_words(&fine, &predictor, range)) {
        field = vtkp_field_of(cpu, 2, chunk->lengths);
        /* Without prediction, the choice has counted on the words' being near 0. */
        lattice.origin =
            range.low > 0 || range.high < 0 ? (range.low + range.high) / 2 >> shift : 0;
    }
    field.kernels->coarsen(fine_words, field.count, shift, lattice.origin, encoder->buffers.words);
    vtkp_put_field(encoder, &field, predictor);
    vtkp_put_signed(&encoder->writer, lattice.origin);
    put_real(&encoder->writer, chunk->type, lattice.step);
    put_real(&encoder->writer, chunk->type, lattice.offset);
    vtkp_put_exceptions(encoder, chunk,
                        is_safe ? 0
                                : vtkp_find_exceptions(chunk, quantiser, component, &field,
                                                       &lattice, &encoder->buffers));
}

void vtkp_take_quantised(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                         uint8_t *component)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t buffer[VTKP_VALUE_BATCH * sizeof(double)];
    struct vtkp_chunk_reader *reader = &decoder->reader;
    const struct vtkp_field field = vtkp_take_field(decoder, chunk->type, chunk->lengths);
    struct vtkp_lattice lattice = { .origin = vtkp_take_signed(reader) };
    lattice.step = take_real(reader, chunk->type);
    lattice.offset = take_real(reader, chunk->type);
    if (!vtkp_expect(reader, !vtkp_is_integer_type(chunk->type)))
        return;
    if (vtkp_is_one_component(chunk))
        field.kernels->restore(chunk->type, &lattice, decoder->buffers.words, field.count,
                               component);
    for (int64_t first = 0; !vtkp_is_one_component(chunk) && first < field.count;
         first += VTKP_VALUE_BATCH) {
        const int64_t count = VTKP_MIN(field.count - first, VTKP_VALUE_BATCH);
        field.kernels->restore(chunk->type, &lattice,
                               decoder->buffers.words + first * field.kernels->size, count, buffer);
        vtkp_insert_values(chunk, component, first, count, buffer);
    }
    vtkp_take_exceptions(decoder, chunk, component);
}
