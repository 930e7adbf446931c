#include "deflate/analysis.h"

#include "deflate/histogram.h"

enum {
    /* Spots looked at to find where a segment is busy; one bit each. */
    SPOTS = 64,
    /* With fewer busy spots, the most thorough search costs less than the trials would. */
    FEW_SPOTS = 16,
    /* The sample: 2 KiB tells apart strategies that differ by a few percent. */
    SLICES = 8,
    SLICE_BYTES = 256,
    /* Places remembered before the sample's end. For floats that is the whole window. */
    HISTORY_PLACES = 8192,

    /* Rough costs in processor cycles, fixed so that no clock decides a byte. */
    CYCLES_PER_HASH = 3,
    CYCLES_PER_HIT = 5,
    CYCLES_PER_MATCH = 9,
    /* One more cycle per byte has to save one part in this many of the size. */
    SIZE_PER_CYCLE = 60,
};

/* Keys without a float's sign bit also find the mirror image in an antisymmetric field. */
static const struct vtkp_key four_bytes = { { UINT32_MAX, 0 }, { 0, 0 }, true };
static const struct vtkp_key eight_bytes = { { UINT32_MAX, UINT32_MAX }, { 0, 4 }, true };
static const struct vtkp_key top_three_of_four = { { 0x7FFFFF, 0 }, { 1, 0 }, false };
static const struct vtkp_key top_four_of_eight = { { INT32_MAX, 0 }, { 4, 0 }, false };
static const struct vtkp_key top_seven_of_eight = { { UINT32_MAX, UINT32_MAX }, { 1, 4 }, false };
/* A float32's top half with the low byte of the next; that byte is idle in 16-bit quantised data.
 */
static const struct vtkp_key straddling_three = { { 0xFFFFFF, 0 }, { 2, 0 }, false };
static const struct vtkp_key two_top_halves = { { UINT32_MAX, UINT32_MAX }, { 4, 12 }, true };

struct hashing {
    uint32_t step;
    const struct vtkp_key *keys[VTKP_KEYS];
};

/* What is worth trying for values of one size. */
struct menu {
    uint64_t near_masks[2];
    struct hashing screen;     /* hits wherever any of the others would */
    struct hashing whole;      /* for values that recur exactly */
    struct hashing partial;    /* tried if the screen hits far more often than `whole` */
    struct hashing sequence;   /* tried if `whole` hits so often that longer matches must exist */
    struct hashing among_runs; /* taken without trial where little is busy */
};

#define BYTES(first, count) (UINT64_MAX >> (64 - 8 * (count)) << 8 * (first))

static const struct menu menus[] = {
    [1] = { { BYTES(0, 4) },
            { 2, { &four_bytes } },
            { 1, { &four_bytes } },
            { 0 },
            { 1, { &four_bytes, &eight_bytes } },
            { 1, { &eight_bytes } } },
    [2] = { { BYTES(0, 4) },
            { 2, { &top_three_of_four } },
            { 2, { &four_bytes } },
            { 0 },
            { 2, { &four_bytes, &eight_bytes } },
            { 2, { &eight_bytes } } },
    [4] = { { BYTES(1, 3) },
            { 4, { &top_three_of_four } },
            { 4, { &four_bytes } },
            { 4, { &straddling_three } },
            { 4, { &four_bytes, &eight_bytes } },
            { 4, { &eight_bytes } } },
    /* The low three bytes are zero when a float64 holds a float32. */
    [8] = { { BYTES(5, 3), BYTES(0, 3) },
            { 8, { &top_four_of_eight } },
            { 8, { &eight_bytes } },
            { 8, { &top_seven_of_eight, &eight_bytes } },
            { 8, { &eight_bytes, &two_top_halves } },
            { 8, { &eight_bytes } } },
};

#ifndef TRACE
#define TRACE
#endif
struct sample {
    const struct vtkp_kernels *kernels;
    struct vtkp_probe probe;
    uint32_t begin[SLICES], end[SLICES];
    uint32_t slices, bytes;
};

struct trial {
    struct vtkp_strategy strategy;
    uint32_t bits, hits;
    uint32_t share, far_share; /* bytes in 100 that were matched: at all, and not at near_distance */
    uint32_t mean_length;
    uint64_t score; /* size, with a surcharge for time; lower is better */
};

static uint32_t spot_position(uint32_t begin, uint32_t end, uint32_t spot)
{
    uint32_t spacing = (end - begin) / SPOTS;
    uint32_t play = spacing > SLICE_BYTES ? spacing - SLICE_BYTES : 0;
    return (begin + spot * spacing + vtkp_jitter(spot, play)) & ~7U;
}

/* One bit for each spot that does not lie in a run at `distance`. */
static uint64_t busy_spots(const uint8_t *data, uint32_t begin, uint32_t end, uint32_t distance)
{
    uint64_t busy = 0;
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
static void place_slices(struct sample *sample, uint64_t busy, uint32_t begin, uint32_t end)
{
    const uint64_t quarter = (1U << SPOTS / 4) - 1;
    uint32_t first = 0;
    int most = -1;
    /* From the middle on, so that a tie falls where the window is full. */
    for (uint32_t i = 0; i < SPOTS; i += 4) {
        uint32_t spot = (i + SPOTS / 2) % SPOTS;
        int count = __builtin_popcountll(busy >> spot & quarter);
        if (count > most) {
            most = count;
            first = spot;
        }
    }
    uint64_t chosen = busy & quarter << first;
    for (; most > SLICES; most--)
        chosen &= chosen - 1;
    for (uint32_t free_from = begin; chosen; chosen &= chosen - 1) {
        uint32_t position = spot_position(begin, end, vtkp_trailing_zeros(chosen));
        position = VTKP_MAX(position, free_from);
        free_from = VTKP_MIN(position + SLICE_BYTES, end);
        sample->begin[sample->slices] = position;
        sample->end[sample->slices++] = free_from;
        sample->bytes += free_from - position;
    }
}

struct sample_matches {
    uint32_t starts[SLICES * VTKP_MATCH_ROOM(SLICE_BYTES)];
    uint32_t shapes[SLICES * VTKP_MATCH_ROOM(SLICE_BYTES)];
    struct vtkp_matches of_slice[SLICES];
    uint32_t count;
};

/* Returns the number of hits. */
static uint32_t match_sample(const struct sample *sample, struct sample_matches *found)
{
    const struct vtkp_probe *probe = &sample->probe;
    uint32_t last = sample->end[sample->slices - 1];
    uint32_t history = VTKP_MIN(HISTORY_PLACES * probe->strategy.step, (uint32_t)VTKP_WINDOW);
    uint32_t remembered = last - VTKP_MIN(last, history);
    uint32_t hits = 0;

    memset(probe->tables, 0, probe->strategy.key_count * sizeof *probe->tables);
    found->count = 0;
    for (uint32_t i = 0; i < sample->slices; i++) {
        if (probe->strategy.key_count > 0)
            vtkp_remember_range(sample->kernels, probe, remembered, sample->begin[i]);
        remembered = VTKP_MAX(remembered, sample->end[i]);
        found->of_slice[i] =
            (struct vtkp_matches){ found->starts + found->count, found->shapes + found->count, 0 };
        hits += vtkp_find_matches(sample->kernels, probe, sample->begin[i], sample->end[i],
                                  &found->of_slice[i]);
        found->count += found->of_slice[i].count;
    }
    return hits;
}

static uint32_t predict_bits(const struct sample *sample, const struct sample_matches *found)
{
    const struct vtkp_kernels *kernels = sample->kernels;
    uint8_t literals[SLICES * SLICE_BYTES + VTKP_COPY_PIECE];
    uint32_t count = 0;
    for (uint32_t i = 0; i < sample->slices; i++)
        count += vtkp_gather_literals(kernels, &sample->probe, sample->begin[i], sample->end[i],
                                      &found->of_slice[i], literals + count);
    struct vtkp_histogram histogram = { { 0 }, { 0 } };
    vtkp_count_literals(&histogram, literals, count);
    kernels->count_matches(found->shapes, found->count, &histogram);
    return kernels->entropy(histogram.litlen, VTKP_COUNT_OF(histogram.litlen)) +
           kernels->entropy(histogram.distance, VTKP_COUNT_OF(histogram.distance)) +
           vtkp_extra_bits(&histogram);
}

static void score_trial(const struct sample *sample, const struct sample_matches *found,
                        struct trial *trial)
{
    uint32_t hashes = trial->strategy.key_count * sample->bytes / trial->strategy.step;
    uint32_t cycles =
        hashes * CYCLES_PER_HASH + trial->hits * CYCLES_PER_HIT + found->count * CYCLES_PER_MATCH;
    trial->bits = predict_bits(sample, found);
    trial->score = (uint64_t)trial->bits * (SIZE_PER_CYCLE * sample->bytes + cycles);
}

static struct trial try_strategy(struct sample *sample, struct vtkp_strategy strategy,
                                 bool even_if_idle)
{
    struct sample_matches found;
    sample->probe.strategy = strategy;
    struct trial trial = { .strategy = strategy, .bits = UINT32_MAX, .score = UINT64_MAX };
    trial.hits = match_sample(sample, &found);
    uint32_t matched = 0, far = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t length = found.shapes[i] >> 16;
        matched += length;
        far += (found.shapes[i] & 0xFFFF) == strategy.near_distance ? 0 : length;
    }
    trial.share = 100 * matched / sample->bytes;
    trial.far_share = 100 * far / sample->bytes;
    trial.mean_length = matched / (found.count + 1);
    /* Matches that cover so little cannot pay for a search, so they are not even priced. */
    if (even_if_idle || matched >= sample->bytes / 32)
        score_trial(sample, &found, &trial);
    TRACE
    return trial;
}

/* `best` starts as the search for runs alone, and is priced only once it has a rival. */
static struct trial challenge(struct sample *sample, struct vtkp_strategy strategy,
                              struct trial *best)
{
    struct trial trial = try_strategy(sample, strategy, false);
    if (trial.score != UINT64_MAX && best->score == UINT64_MAX)
        *best = try_strategy(sample, best->strategy, true);
    if (trial.score < best->score)
        *best = trial;
    return trial;
}

static struct vtkp_strategy with_hashing(struct vtkp_strategy strategy,
                                         const struct hashing *hashing)
{
    strategy.step = hashing->step;
    strategy.key_count = hashing->keys[1] ? 2 : 1;
    memcpy(strategy.keys, hashing->keys, sizeof strategy.keys);
    return strategy;
}

static void try_near_masks(struct sample *sample, const struct menu *menu, uint32_t step,
                           uint32_t distance, struct trial *best)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(menu->near_masks) && menu->near_masks[i]; i++)
        challenge(sample,
                  (struct vtkp_strategy){ step, distance, menu->near_masks[i], 0, { NULL } }, best);
}

static void try_hashings(struct sample *sample, const struct menu *menu, struct trial *best)
{
    struct vtkp_strategy plain = best->strategy;
    /* Where the top of a value is that of its neighbour, as in ids, the screen would tell nothing. */
    bool needs_screen = best->share < 60 || plain.step < 8;
    struct trial screen = { .far_share = 0 };
    if (needs_screen) {
        screen = challenge(sample, with_hashing(plain, &menu->screen), best);
        /* Noise ends here. Many hits without a gain can be near misses that hide true repeats. */
        bool gains = screen.bits < UINT32_MAX &&
                 screen.bits <= best->bits - (best->strategy.key_count ? 0 : best->bits / 64);
        if (!gains && screen.far_share < 30)
            return;
    }
    struct trial whole = challenge(sample, with_hashing(plain, &menu->whole), best);
    if (menu->partial.step && screen.far_share >= whole.far_share + 15)
        challenge(sample, with_hashing(plain, &menu->partial), best);
    if (whole.far_share >= 30 && whole.mean_length < 16)
        challenge(sample, with_hashing(plain, &menu->sequence), best);
}

struct vtkp_strategy vtkp_choose_strategy(const struct vtkp_kernels *kernels,
                                          const struct vtkp_probe *probe,
                                          struct vtkp_value_shape shape, uint32_t begin,
                                          uint32_t end)
{
    const struct menu *menu = &menus[shape.value_size];
    uint32_t value = (uint32_t)shape.value_size;
    uint32_t step = VTKP_MAX(value, 4U);
    uint64_t tuple = (uint64_t)value * (uint32_t)shape.components;
    /* Up to 4 bytes a distance costs no extra bits, and inflating a run speeds up with distance. */
    uint32_t distance = tuple <= 2 ? 4 : tuple > VTKP_WINDOW / 8 ? step : (uint32_t)tuple;
    struct trial best = { .strategy = { 8, distance, UINT64_MAX, 0, { NULL } },
                          .bits = UINT32_MAX,
                          .score = UINT64_MAX };

    uint64_t busy = busy_spots(probe->data, begin, end, distance);
    if (__builtin_popcountll(busy) < FEW_SPOTS)
        return with_hashing(best.strategy, &menu->among_runs);
    struct sample sample = { .kernels = kernels, .probe = *probe };
    place_slices(&sample, busy, begin, end);

    try_near_masks(&sample, menu, step, distance, &best);
    if (distance > step)
        try_near_masks(&sample, menu, step, step, &best);
    try_hashings(&sample, menu, &best);
    return best.strategy;
}
