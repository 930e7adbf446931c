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
                        const struct vtkp_quantised_input *input)
{
    const int cpu = encoder->deflater.cpu;
    const struct vtkp_quantiser *quantiser = &input->quantiser;
    uint8_t *fine_words = input->fine_words;
    const struct vtkp_field fine = vtkp_field_of(cpu, quantiser->word_size, chunk->lengths);
    struct vtkp_word_range range = input->range;
    const bool is_safe = vtkp_is_safe(quantiser, chunk->type, range);
    if (range.low == (quantiser->word_size == 4 ? INT32_MIN : INT64_MIN))
        range = fine.kernels->fill_holes(fine_words, fine.lengths);
    const struct vtkp_predictor predictor =
        vtkp_choose_predictor(&fine, fine_words, VTKP_FINE_BITS, !quantiser->is_tight);

    /* Differences work on the coarse lattice, while interpolation rounds as it goes. */
    const int shift = predictor.kind == VTKP_DIFFERENCES ? VTKP_FINE_BITS : 0;
    struct vtkp_lattice lattice = quantiser->fine;
    struct vtkp_field field = fine;
    struct vtkp_delta_buffers buffers = encoder->buffers;
    lattice.step *= 1 << shift;
    lattice.origin >>= shift;
    if (fits_short_words(&fine, &predictor, range)) {
        field = vtkp_field_of(cpu, 2, chunk->lengths);
        /* Without prediction, the choice has counted on the words' being near 0. */
        lattice.origin =
            range.low > 0 || range.high < 0 ? (range.low + range.high) / 2 >> shift : 0;
        field.kernels->coarsen(fine_words, field.count, shift, lattice.origin, buffers.words);
        /* The fine words are done with, and their memory is in cache for the residuals. */
        buffers.residuals = fine_words;
    } else {
        buffers.words = fine_words;
        if (shift > 0)
            field.kernels->round_in_place(fine_words, field.count, shift);
    }
    vtkp_put_field(encoder, &field, predictor, buffers.words, buffers.residuals);
    vtkp_put_signed(&encoder->writer, lattice.origin);
    put_real(&encoder->writer, chunk->type, lattice.step);
    put_real(&encoder->writer, chunk->type, lattice.offset);
    const int64_t exceptions = is_safe ? 0
                                       : vtkp_find_exceptions(chunk, quantiser, input->component,
                                                              &field, &lattice, &buffers);
    vtkp_put_number(&encoder->writer, (uint64_t)exceptions);
    if (exceptions > 0)
        vtkp_put_exceptions(encoder, chunk, exceptions);
}

void vtkp_restore_group(const struct vtkp_chunk *chunk, const struct vtkp_quantised_output *group,
                        int count)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t buffer[VTKP_VALUE_BATCH * sizeof(double)];
    const int64_t tuples = vtkp_box_tuples(chunk->lengths);
    const bool is_in_place = vtkp_is_one_component(chunk);
    for (int64_t first = 0, batch; first < tuples; first += batch) {
        batch = is_in_place ? tuples : VTKP_MIN(tuples - first, VTKP_VALUE_BATCH);
        for (const struct vtkp_quantised_output *output = group; output < group + count; output++) {
            if (!is_in_place)
                vtkp_prefetch_share(chunk, group->component, first + batch, output - group);
            output->kernels->restore(chunk->type, &output->lattice,
                                     output->words + first * output->kernels->size, batch,
                                     is_in_place ? output->component : buffer);
            if (!is_in_place)
                vtkp_insert_values(chunk, output->component, first, batch, buffer);
        }
    }
}

bool vtkp_take_quantised(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                         struct vtkp_quantised_output *output)
{
    struct vtkp_chunk_reader *reader = &decoder->reader;
    if (!vtkp_expect(reader, !vtkp_is_integer_type(chunk->type)))
        return false;
    output->kernels = vtkp_take_field(decoder, chunk->type, chunk->lengths, output->words).kernels;
    output->lattice.origin = vtkp_take_signed(reader);
    output->lattice.step = take_real(reader, chunk->type);
    output->lattice.offset = take_real(reader, chunk->type);
    const int64_t exceptions =
        (int64_t)vtkp_take_number(reader, (uint64_t)vtkp_box_tuples(chunk->lengths));
    if (exceptions == 0)
        return reader->status == VTKP_OK;
    vtkp_restore_group(chunk, output, 1);
    vtkp_take_exceptions(decoder, chunk, exceptions, output->component);
    return false;
}
