#include "codec/delta/choice.h"

#include "codec/delta/interpolation.h"

enum {
    /* The choice then takes a twentieth of the time, and comes within 3% of the best size. */
    WORDS_PER_SPAN = 2048,
    FEWEST_SPANS = 16,
    MOST_SPANS = 128,
    /* The coarse levels that hold less than one word in this many are not sampled. */
    UNSAMPLED = 32,
};

struct sample {
    const struct vtkp_field *field;
    const uint8_t *words;
    int fine_bits;
    int64_t lags[VTKP_CHUNK_AXES];
    int spans;
    int32_t places[MOST_SPANS][VTKP_CHUNK_AXES];
};

static void take_sample(struct sample *sample)
{
    const struct vtkp_field *field = sample->field;
    sample->lags[0] = field->lengths[1] * field->lengths[2];
    sample->lags[1] = field->lengths[2];
    sample->lags[2] = 1;
    sample->spans =
        (int)VTKP_MIN(VTKP_MAX(field->count / WORDS_PER_SPAN, FEWEST_SPANS), MOST_SPANS);
    for (int i = 0; i < sample->spans; i++) {
        int64_t place = vtkp_sample_place(i, sample->spans, field->count);
        for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
            sample->places[i][axis] = (int32_t)(place / sample->lags[axis] % field->lengths[axis]);
    }
}

/* Returns a span that is moved inwards until it has `before` and `after` neighbours on each axis,
 * or NULL if the field is too small. In a row that is too short, it runs on into the next. */
static const uint8_t *find_span(const struct sample *sample, int span,
                                const int64_t before[VTKP_CHUNK_AXES],
                                const int64_t after[VTKP_CHUNK_AXES])
{
    const struct vtkp_field *field = sample->field;
    int64_t start = 0, first = 0, last = field->count - VTKP_SPAN;
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++) {
        int64_t width = axis == VTKP_CHUNK_AXES - 1 ? VTKP_SPAN : 1;
        int64_t place = VTKP_MIN(sample->places[span][axis] - width / 2,
                                 field->lengths[axis] - width - after[axis]);
        start += VTKP_MAX(place, before[axis]) * sample->lags[axis];
        first += before[axis] * sample->lags[axis];
        last -= after[axis] * sample->lags[axis];
    }
    return first > last ? NULL : sample->words + VTKP_MIN(start, last) * field->kernels->size;
}

/* Returns the cost of the best orders, summed over the sample. */
static int64_t choose_orders(const struct sample *sample, int orders[VTKP_CHUNK_AXES])
{
    const struct vtkp_field *field = sample->field;
    int64_t costs[VTKP_ORDERS][VTKP_ORDERS][VTKP_ORDERS] = { { { 0 } } };
    int64_t before[VTKP_CHUNK_AXES], after[VTKP_CHUNK_AXES] = { 0 }, least = INT64_MAX;
    int highest[VTKP_CHUNK_AXES];
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++) {
        before[axis] = highest[axis] = (int)VTKP_MIN(field->lengths[axis] - 1, VTKP_HIGHEST_ORDER);
        orders[axis] = VTKP_MIN(highest[axis], 1);
    }
    for (int i = 0; i < sample->spans; i++) {
        const uint8_t *span = find_span(sample, i, before, after);
        if (!span)
            return 0;
        field->kernels->price_differences(span, sample->lags, highest, sample->fine_bits, costs);
    }
    /* Where the sample shows nothing, the rest of the field may still have plateaus. */
    costs[0][0][0]++;
    for (int z = 0; z <= highest[0]; z++)
        for (int y = 0; y <= highest[1]; y++)
            for (int x = 0; x <= highest[2]; x++)
                if (costs[z][y][x] < least) {
                    least = costs[z][y][x];
                    memcpy(orders, (const int[]){ z, y, x }, VTKP_CHUNK_AXES * sizeof *orders);
                }
    return least;
}

/* Prices the words that one level adds along one axis, as linear and as cubic. If that axis is too
 * short, the costs stay as they were. */
static void price_step(const struct sample *sample, const struct vtkp_predictor *predictor,
                       int level, int axis, int64_t costs[2])
{
    const int64_t distance = (int64_t)1 << level, length = sample->field->lengths[axis];
    const int shift = predictor->shifts[VTKP_MIN(level, VTKP_LEVEL_SHIFTS - 1)];
    const bool fits_cubic = length > 6 * distance;
    int64_t reach[VTKP_CHUNK_AXES] = { 0 };
    reach[axis] = fits_cubic ? 3 * distance : distance;
    if (length <= 2 * distance || !find_span(sample, 0, reach, reach))
        return;
    costs[0] = costs[1] = 0;
    for (int i = 0; i < sample->spans; i++)
        sample->field->kernels->price_interpolation(find_span(sample, i, reach, reach),
                                                    distance * sample->lags[axis],
                                                    reach[axis] * sample->lags[axis], shift, costs);
}

/* Returns the cost of the better kind, scaled as that of the sample. It gives up at `rival`. */
static int64_t choose_interpolation(const struct sample *sample, int64_t rival,
                                    struct vtkp_predictor *predictor)
{
    const struct vtkp_field *field = sample->field;
    int64_t totals[2] = { 0, 0 }, costs[2] = { rival, rival }, left = field->count;
    for (int step = 0; left > field->count / UNSAMPLED + 1; step++) {
        const int level = step / VTKP_CHUNK_AXES, axis = step % VTKP_CHUNK_AXES;
        const int64_t added = left - vtkp_known_words(field, level, axis + 1);
        if (added > 0)
            price_step(sample, predictor, level, axis, costs);
        left -= added;
        for (int k = 0; k < 2; k++)
            totals[k] += added * costs[k];
        if (VTKP_MIN(totals[0], totals[1]) >= rival * field->count)
            return rival;
    }
    const int best = totals[1] < totals[0];
    predictor->kind = best ? VTKP_CUBIC : VTKP_LINEAR;
    /* The words that were not sampled are taken to cost twice as much as the last that were. */
    return (totals[best] + left * costs[best] * 2) / field->count;
}

struct vtkp_predictor vtkp_choose_predictor(const struct vtkp_field *field, const uint8_t *words,
                                            int fine_bits, bool may_interpolate)
{
    struct sample sample = { .field = field, .words = words, .fine_bits = fine_bits };
    struct vtkp_predictor differences = { .kind = VTKP_DIFFERENCES };
    take_sample(&sample);
    const int64_t cost = choose_orders(&sample, differences.orders);
    if (!may_interpolate)
        return differences;
    /* All other words lean on the few of the coarse levels, so halving their error pays. */
    const int halved = VTKP_MAX(fine_bits - 1, 0);
    struct vtkp_predictor interpolation = { .kind = VTKP_LINEAR,
                                            .shifts = { fine_bits, fine_bits, halved, halved } };
    /* Exact values often repeat, which differences keep for deflate and prices do not see. */
    const int64_t rival = fine_bits > 0 ? cost : cost - cost / 4;
    return choose_interpolation(&sample, rival, &interpolation) < rival ? interpolation
                                                                        : differences;
}
