#include "deflate/trial.h"

#include "deflate/effort.h"
#include "deflate/histogram.h"

enum {
    /* Spots looked at to find where a segment is busy; one bit each. */
    SPOTS = 64,
    /* With fewer busy spots, the most thorough search costs less than the trials would. */
    FEW_SPOTS = 6,
    /* Before the sample's end, this many places are all remembered. In the rest of the window one
     * group in four is enough to find a repeated row. */
    NEAR_PLACES = 3072,
    FAR_PLACES = 8192,
    FAR_SPACING = 4,

    /* The slices lie within this many spots, which is a window's length in a usual segment. */
    STRETCH_SPOTS = 16,

    /* Among noise, a match costs about this many bits, which its literals must exceed. */
    BITS_PER_MATCH = 20,
    /* Keys double the time on noise, which no saving below one bit in this many bytes repays. */
    BYTES_PER_SAVED_BIT = 6,
};

static uint32_t spot_position(uint32_t begin, uint32_t end, uint32_t spot)
{
    uint32_t spacing = (end - begin) / SPOTS;
    uint32_t play = spacing > VTKP_SLICE_BYTES ? spacing - VTKP_SLICE_BYTES : 0;
    return (begin + spot * spacing + vtkp_jitter(spot, play)) & ~7U;
}

/* One bit for each spot that does not lie in a run at `distance`. */
static uint64_t busy_spots(const uint8_t *data, uint32_t begin, uint32_t end, uint32_t distance)
{
    uint64_t busy = 0;
    /* Under the least effort nothing has read the segment yet. */
    for (uint32_t spot = 0; spot < SPOTS; spot++)
        __builtin_prefetch(data + spot_position(begin, end, spot));
    for (uint32_t spot = 0; spot < SPOTS; spot++) {
        uint32_t position = spot_position(begin, end, spot);
        const uint8_t *here = data + position;
        if (position >= distance && position + 32 <= end)
            busy |= (uint64_t)(memcmp(here, here - distance, 32) != 0) << spot;
    }
    return busy;
}

/* Slices start at busy spots, since runs are found whatever the strategy. They lie close together,
 * so that one stretch of history serves them all. */
static void place_slices(struct vtkp_sample *sample, uint64_t busy, uint32_t begin, uint32_t end)
{
    const uint64_t stretch = (1U << STRETCH_SPOTS) - 1;
    uint32_t first = 0;
    int most = -1;
    /* From the middle on, so that a tie falls where the window is full. */
    for (uint32_t i = 0; i < SPOTS; i += 4) {
        uint32_t spot = (i + SPOTS / 2) % SPOTS;
        int count = __builtin_popcountll(busy >> spot & stretch);
        if (count > most) {
            most = count;
            first = spot;
        }
    }
    uint64_t chosen = busy & stretch << first;
    for (; most > VTKP_SLICES; most--)
        chosen &= chosen - 1;
    for (uint32_t free_from = begin; chosen; chosen &= chosen - 1) {
        uint32_t position = spot_position(begin, end, vtkp_trailing_zeros(chosen));
        position = VTKP_MAX(position, free_from);
        free_from = VTKP_MIN(position + VTKP_SLICE_BYTES, end);
        sample->begin[sample->slices] = position;
        sample->end[sample->slices++] = free_from;
        sample->bytes += free_from - position;
    }
}

bool vtkp_take_sample(struct vtkp_sample *sample, uint32_t near_distance, uint32_t begin,
                      uint32_t end)
{
    uint64_t busy = busy_spots(sample->probe.data, begin, end, near_distance);
    if (__builtin_popcountll(busy) < FEW_SPOTS)
        return false;
    /* The first spot may have nothing before it to compare with. */
    sample->is_all_busy = (busy | 1) == UINT64_MAX;
    place_slices(sample, busy, begin, end);
    return true;
}

struct sample_matches {
    uint32_t starts[VTKP_SLICES * VTKP_MATCH_CAPACITY(VTKP_SLICE_BYTES)];
    uint32_t shapes[VTKP_SLICES * VTKP_MATCH_CAPACITY(VTKP_SLICE_BYTES)];
    struct vtkp_matches of_slice[VTKP_SLICES];
    uint32_t count, hits;
};

static void match_sample(const struct vtkp_sample *sample, struct sample_matches *found)
{
    const struct vtkp_probe *probe = &sample->probe;
    uint32_t last = sample->end[sample->slices - 1];
    uint32_t step = probe->strategy.step;
    uint32_t far = last - VTKP_MIN(last, VTKP_MIN(FAR_PLACES * step, (uint32_t)VTKP_WINDOW));
    uint32_t remembered = VTKP_MAX(last - VTKP_MIN(last, NEAR_PLACES * VTKP_MAX(step, 4U)), far);

    memset(probe->tables, 0, probe->strategy.key_count * sizeof *probe->tables);
    if (probe->strategy.key_count > 0)
        vtkp_remember_range(sample->kernels, probe, far, VTKP_MIN(remembered, sample->begin[0]),
                            FAR_SPACING);
    found->count = found->hits = 0;
    for (uint32_t i = 0; i < sample->slices; i++) {
        if (probe->strategy.key_count > 0)
            vtkp_remember_range(sample->kernels, probe, remembered, sample->begin[i], 1);
        remembered = VTKP_MAX(remembered, sample->end[i]);
        found->of_slice[i] = (struct vtkp_matches){ found->starts + found->count,
                                                    found->shapes + found->count, 0, 0 };
        found->hits += vtkp_find_matches(sample->kernels, probe, sample->begin[i], sample->end[i],
                                         &found->of_slice[i]);
        found->count += found->of_slice[i].count;
    }
}

static uint32_t predict_bits(const struct vtkp_sample *sample, const struct sample_matches *found)
{
    const struct vtkp_kernels *kernels = sample->kernels;
    uint8_t literals[VTKP_SLICES * VTKP_SLICE_BYTES + VTKP_COPY_PIECE];
    uint32_t count = 0;
    for (uint32_t i = 0; i < sample->slices; i++)
        count += vtkp_gather_literals(kernels, &sample->probe, sample->begin[i], sample->end[i],
                                      &found->of_slice[i], literals + count);
    struct vtkp_histogram histogram = { .flat_rows = 0 };
    vtkp_count_literals(&histogram, literals, count);
    kernels->count_matches(found->shapes, found->count, &histogram);
    return kernels->entropy(histogram.litlen, VTKP_COUNT_OF(histogram.litlen)) +
           kernels->entropy(histogram.distance, VTKP_COUNT_OF(histogram.distance)) +
           vtkp_extra_bits(&histogram);
}

uint32_t vtkp_price_literals(const struct vtkp_sample *sample)
{
    struct sample_matches none;
    none.count = 0;
    memset(none.of_slice, 0, sizeof none.of_slice);
    return predict_bits(sample, &none);
}

/* The result is in 256ths, and is linear between powers of two. */
static uint32_t log2_of(uint32_t value)
{
    uint32_t whole = vtkp_floor_log2(value);
    return (whole << 8) + (value << 8 >> whole) - 256;
}

static void score_trial(const struct vtkp_sample *sample, const struct sample_matches *found,
                        uint32_t matched, struct vtkp_trial *trial)
{
    uint32_t time = vtkp_time_of((struct vtkp_work){
        sample->bytes, sample->bytes - matched, vtkp_count_hashes(&trial->strategy, sample->bytes),
        found->hits, found->count });
    trial->bits = predict_bits(sample, found);
    trial->score = trial->bits *
                   (sample->size_per_doubling * 256 + log2_of(time) - log2_of(8 * sample->bytes));
}

/* Distances that share a counter are seldom both common. */
static uint32_t usual_distance(const struct sample_matches *found)
{
    enum { COUNTERS = 251 };
    uint32_t covered[COUNTERS] = { 0 }, usual = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        uint32_t distance = found->shapes[i] & 0xFFFF;
        covered[distance % COUNTERS] += found->shapes[i] >> 16;
        usual = covered[distance % COUNTERS] > covered[usual % COUNTERS] ? distance : usual;
    }
    return usual;
}

struct vtkp_trial vtkp_try_strategy(struct vtkp_sample *sample, struct vtkp_strategy strategy,
                                    uint32_t least_share)
{
    struct sample_matches found;
    sample->probe.strategy = strategy;
    struct vtkp_trial trial = { .strategy = strategy,
                                .bits = VTKP_UNPRICED,
                                .score = VTKP_UNPRICED };
    match_sample(sample, &found);
    uint32_t matched = 0, in_long = 0, far = 0, in_whole = 0, far_count = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t length = found.shapes[i] >> 16;
        uint32_t far_length = (found.shapes[i] & 0xFFFF) == strategy.near_distance ? 0 : length;
        matched += length;
        in_long += length >= VTKP_LONG_RUN ? length : 0;
        far += far_length;
        in_whole += length >= strategy.step ? far_length : 0;
        far_count += far_length > 0;
    }
    trial.share = 100 * matched / sample->bytes;
    trial.long_share = 100 * in_long / sample->bytes;
    trial.far_share = 100 * far / sample->bytes;
    trial.whole_share = 100 * in_whole / sample->bytes;
    trial.gain = 8 * matched - BITS_PER_MATCH * found.count;
    trial.mean_length = matched / (found.count + 1);
    if (trial.far_share >= 50 && trial.mean_length >= 10)
        trial.usual_distance = usual_distance(&found);
    bool could_pay = strategy.key_count == 0 ||
                     8 * far - BITS_PER_MATCH * far_count >= sample->bytes / BYTES_PER_SAVED_BIT;
    if (trial.share >= least_share && could_pay)
        score_trial(sample, &found, matched, &trial);
    return trial;
}
