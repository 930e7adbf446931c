#include "deflate/analysis.h"

#include "deflate/trial.h"

enum {
    /* The start of a block gets no matches up to the near distance, so that is kept short. */
    FURTHEST_NEAR = 4096,
    /* Matches that cover fewer bytes in 100 do not pay for their search. */
    LEAST_SHARE = 3,
    /* With this share of far matches, near misses may be hiding better ones. */
    MANY_HITS = 20,
    /* Where this share of values recurs whole, so do rows of them, which a second key finds. */
    MANY_REPEATS = 40,
    /* A byte that takes no more values than this adds little to a key. */
    IDLE_KINDS = 12,
    /* Where twice the time has to save more than one part in so many, few matches pay. */
    HASTY_DOUBLING = 10,
};

/* Keys without a float's sign bit also find the mirror image in an antisymmetric field. */
static const struct vtkp_key four_bytes = { { UINT32_MAX, 0 }, { 0, 0 }, true };
static const struct vtkp_key eight_bytes = { { UINT32_MAX, UINT32_MAX }, { 0, 4 }, true };
static const struct vtkp_key top_three_of_four = { { 0x7FFFFF, 0 }, { 1, 0 }, false };
static const struct vtkp_key top_four_of_eight = { { INT32_MAX, 0 }, { 4, 0 }, false };
/* The low half of a float64 that was read from a few decimal digits takes few values. */
static const struct vtkp_key low_four_of_eight = { { UINT32_MAX, 0 }, { 0, 0 }, false };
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
    uint64_t near_mask;
    struct hashing screen;     /* hits wherever any of the others would */
    struct hashing whole;      /* for values that recur exactly */
    struct hashing partial;    /* tried if the screen hits far more often than `whole` */
    struct hashing sequence;   /* tried if values recur so often that longer matches must exist */
    struct hashing among_runs; /* taken without trial where little is busy */
    struct hashing pairs;      /* tried if nearly every value recurs, as after rounding */
};

#define BYTES(first, count) (UINT64_MAX >> (64 - 8 * (count)) << 8 * (first))

static const struct menu menus[] = {
    [1] = { BYTES(0, 3),
            { 2, { &four_bytes } },
            { 1, { &four_bytes } },
            { 0 },
            { 1, { &four_bytes, &eight_bytes } },
            { 1, { &four_bytes, &eight_bytes } },
            { 0 } },
    [2] = { BYTES(0, 4),
            { 2, { &top_three_of_four } },
            { 2, { &four_bytes } },
            { 0 },
            { 2, { &four_bytes, &eight_bytes } },
            { 2, { &four_bytes, &eight_bytes } },
            { 0 } },
    [4] = { BYTES(1, 3),
            { 4, { &top_three_of_four } },
            { 4, { &four_bytes } },
            { 0 },
            { 4, { &four_bytes, &eight_bytes } },
            { 4, { &eight_bytes } },
            { 0 } },
    [8] = { BYTES(5, 3),
            { 8, { &top_four_of_eight } },
            { 8, { &eight_bytes } },
            { 8, { &top_seven_of_eight, &eight_bytes } },
            { 8, { &eight_bytes, &two_top_halves } },
            { 8, { &eight_bytes } },
            { 8, { &two_top_halves } } },
};

/* `best` starts as the search for long runs, and is priced only once it has a rival. */
static struct vtkp_trial challenge(struct vtkp_sample *sample, struct vtkp_strategy strategy,
                                   uint32_t least_share, struct vtkp_trial *best)
{
    struct vtkp_trial trial = vtkp_try_strategy(sample, strategy, least_share);
    if (trial.score != VTKP_UNPRICED && best->score == VTKP_UNPRICED)
        *best = vtkp_try_strategy(sample, best->strategy, 0);
    if (trial.score < best->score)
        *best = trial;
    return trial;
}

static uint32_t near_distance_of(struct vtkp_value_shape shape)
{
    uint32_t value = (uint32_t)shape.value_size;
    uint64_t tuple = (uint64_t)value * (uint32_t)shape.components;
    /* Up to 4 bytes a distance costs no extra bits, and inflating a run speeds up with distance. */
    return tuple <= 2 || tuple > FURTHEST_NEAR ? VTKP_MAX(value, 4U) : (uint32_t)tuple;
}

static struct vtkp_strategy long_runs(uint32_t distance)
{
    return (struct vtkp_strategy){ distance, VTKP_LONG_RUN, .near_mask = UINT64_MAX };
}

static struct vtkp_strategy all_runs(uint32_t distance)
{
    return (struct vtkp_strategy){ .near_distance = distance, .least_run = VTKP_MIN_MATCH };
}

static struct vtkp_strategy with_hashing(struct vtkp_strategy strategy,
                                         const struct hashing *hashing)
{
    strategy.step = hashing->step;
    strategy.key_count = hashing->keys[1] ? 2 : 1;
    memcpy(strategy.keys, hashing->keys, sizeof strategy.keys);
    return strategy;
}

/* The bytes of a value that short runs cover. The low three are zero in a float32 held as float64.
 */
static uint64_t choose_near_mask(const struct vtkp_sample *sample, const struct menu *menu,
                                 struct vtkp_strategy runs)
{
    if (runs.least_run == VTKP_LONG_RUN)
        return UINT64_MAX;
    int lead_of_low_bytes = 0;
    for (uint32_t i = 0; menu == &menus[8] && i < sample->slices; i++)
        for (uint32_t at = sample->begin[i]; at + 32 <= sample->end[i]; at += 32) {
            const uint8_t *value = sample->probe.data + at;
            uint64_t change = at < runs.near_distance
                                  ? 0
                                  : vtkp_load64(value) ^ vtkp_load64(value - runs.near_distance);
            lead_of_low_bytes += !(change & BYTES(0, 3)) - !(change & menu->near_mask);
        }
    return lead_of_low_bytes > 0 ? BYTES(0, 3) : menu->near_mask;
}

/* Whether the low halves of float64 values recur without their high halves. */
static bool looks_decimal(const struct vtkp_sample *sample)
{
    /* Among this many numbers of six digits, about ten pairs do. */
    enum { VALUES = 512, TABLE_BITS = 9 };
    uint64_t seen[1 << TABLE_BITS] = { 0 };
    uint32_t pairs = 0, end = sample->end[sample->slices - 1] & ~7U;
    for (uint32_t at = end - VTKP_MIN(end, 8U * VALUES); at < end; at += 8) {
        uint64_t value = vtkp_load64(sample->probe.data + at);
        uint64_t *earlier = &seen[(uint32_t)value * 0x9E3779B1U >> (32 - TABLE_BITS)];
        if (VTKP_RARELY((uint32_t)(*earlier ^ value) == 0))
            pairs += (*earlier ^ value) << 1 != 0 && (value & BYTES(0, 3)) != 0;
        *earlier = value;
    }
    return pairs >= 2;
}

/* Counts what one byte of some 32-bit values takes. Of random bytes, about 57 would differ. */
static uint32_t count_kinds(const struct vtkp_sample *sample, uint32_t byte)
{
    enum { VALUES = 64 };
    uint8_t seen[256] = { 0 };
    uint32_t kinds = 0, end = VTKP_MIN(sample->end[0], sample->begin[0] + 4 * VALUES);
    for (uint32_t at = sample->begin[0] + byte; at < end; at += 4) {
        kinds += !seen[sample->probe.data[at]];
        seen[sample->probe.data[at]] = 1;
    }
    return kinds;
}

/* Whether the low bytes take few values although the next ones vary, as in quantised data. */
static bool has_idle_low_bytes(const struct vtkp_sample *sample)
{
    const uint32_t kinds = count_kinds(sample, 0);
    return kinds <= IDLE_KINDS && count_kinds(sample, 1) > 2 * kinds;
}

static struct vtkp_trial try_runs(struct vtkp_sample *sample, uint32_t distance, uint32_t value)
{
    struct vtkp_trial best = vtkp_try_strategy(sample, all_runs(distance), LEAST_SHARE);
    const uint32_t share = best.share;
    /* Long runs are quicker to find. They are a rival where short ones cover little, or where
     * time counts for much. */
    if (best.score == VTKP_UNPRICED || best.long_share == share)
        best.strategy = long_runs(distance);
    else if (share < 50 || sample->size_per_doubling < HASTY_DOUBLING)
        challenge(sample, long_runs(distance), 0, &best);
    if (distance > value)
        challenge(sample, all_runs(value), VTKP_MAX(share + 1, (uint32_t)LEAST_SHARE), &best);
    return best;
}

static const struct hashing *choose_screen(const struct vtkp_sample *sample,
                                           const struct menu *menu, const struct vtkp_trial *runs)
{
    static const struct hashing straddling = { 4, { &straddling_three } };
    if (menu == &menus[4] && has_idle_low_bytes(sample))
        return &straddling;
    /* Where the top of a value is that of its neighbour, as in ids, it would tell nothing.
     */
    const uint32_t share = menu == &menus[8]   ? runs->share
                           : menu == &menus[4] ? runs->share - runs->long_share
                                               : 0;
    return share >= 60 ? &menu->whole : &menu->screen;
}

static void try_hashings(struct vtkp_sample *sample, const struct menu *menu,
                         struct vtkp_strategy plain, struct vtkp_trial *best)
{
    const struct hashing *first = choose_screen(sample, menu, best);
    struct vtkp_trial screen = challenge(sample, with_hashing(plain, first), 0, best);
    /* Noise ends here, after one trial. */
    if (screen.far_share < MANY_HITS && (menu > &menus[2] || screen.bits > best->bits))
        return;
    struct vtkp_trial whole = screen;
    if (menu <= &menus[2] ||
        (first != &menu->whole && 4 * screen.whole_share < 3 * screen.far_share))
        whole = challenge(sample, with_hashing(plain, &menu->whole), 0, best);
    /* In a grid that is the length of a row, and comparing rows needs no table. */
    if (whole.usual_distance > plain.near_distance && whole.usual_distance <= FURTHEST_NEAR) {
        challenge(sample, all_runs(whole.usual_distance), LEAST_SHARE, best);
        if (best->strategy.near_distance == whole.usual_distance)
            return;
    }
    if (menu->partial.step && screen.far_share >= whole.far_share + 15)
        challenge(sample, with_hashing(plain, &menu->partial), 0, best);
    if (menu->pairs.step && whole.share >= 90)
        challenge(sample, with_hashing(plain, &menu->pairs), 0, best);
    else if (whole.far_share >= MANY_HITS && whole.mean_length < 16 &&
             (menu <= &menus[2] || whole.whole_share >= MANY_REPEATS))
        challenge(sample, with_hashing(plain, &menu->sequence), 0, best);
}

struct vtkp_strategy vtkp_choose_strategy(const struct vtkp_kernels *kernels,
                                          const struct vtkp_probe *probe,
                                          struct vtkp_value_shape shape, uint32_t begin,
                                          uint32_t end, uint32_t size_per_doubling)
{
    static const struct hashing decimal = { 8, { &low_four_of_eight } };
    const struct menu *menu = &menus[shape.value_size];
    uint32_t value = (uint32_t)shape.value_size;
    uint32_t distance = near_distance_of(shape);
    struct vtkp_sample sample = { kernels, *probe, size_per_doubling, .slices = 0 };
    if (!vtkp_take_sample(&sample, distance, begin, end))
        return with_hashing(long_runs(distance), &menu->among_runs);

    struct vtkp_trial best = try_runs(&sample, distance, value);
    struct vtkp_strategy plain = best.strategy;
    plain.near_mask = choose_near_mask(&sample, menu, plain);
    try_hashings(&sample, menu, plain, &best);
    if (value == 8 && best.share < 50 && looks_decimal(&sample))
        challenge(&sample, with_hashing(plain, &decimal), 0, &best);
    return best.strategy;
}

bool vtkp_is_noise(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                   struct vtkp_value_shape shape, uint32_t begin, uint32_t end, uint32_t saving)
{
    const uint32_t distance = near_distance_of(shape);
    struct vtkp_sample sample = { .kernels = kernels, .probe = *probe };
    if (!vtkp_take_sample(&sample, distance, begin, end) || !sample.is_all_busy)
        return false;
    uint32_t wanted = 8 * (sample.bytes - (uint32_t)vtkp_part_of(sample.bytes, saving));
    uint32_t bits = vtkp_price_literals(&sample);
    if (bits <= wanted || (shape.value_size == 8 && looks_decimal(&sample)))
        return false;
    struct vtkp_strategy screen =
        with_hashing(long_runs(distance), &menus[shape.value_size].screen);
    const struct vtkp_trial trial = vtkp_try_strategy(&sample, screen, 0);
    return trial.bits == VTKP_UNPRICED ? bits - wanted > trial.gain : trial.bits > wanted;
}
