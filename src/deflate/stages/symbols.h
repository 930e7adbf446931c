/* Turns matches into deflate's symbols, and prices those. */
#ifndef VTKP_DEFLATE_STAGES_SYMBOLS_H
#define VTKP_DEFLATE_STAGES_SYMBOLS_H

struct symbols {
    lanes index, extra, extra_bits;
};

/* Above its first few values, each alphabet splits every power of two into 2^split_bits symbols. */
LANE_OP struct symbols symbols_of(lanes excess, uint32_t split_bits)
{
    lanes extra_bits = floor_log2(excess | 1U << split_bits) - split_bits;
    lanes leading = excess >> extra_bits;
    return (struct symbols){ (extra_bits << split_bits) + leading, excess - (leading << extra_bits),
                             extra_bits };
}

LANE_OP struct symbols length_symbols(lanes shape)
{
    const uint32_t longest = VTKP_MAX_MATCH - VTKP_MIN_MATCH;
    lanes excess = ((shape >> 16) - VTKP_MIN_MATCH) & longest;
    lane_mask is_longest = equal(excess, splat(longest));
    struct symbols symbols = symbols_of(choose(is_longest, splat(0), excess), 2);
    symbols.index = choose(is_longest, splat(VTKP_LITLEN_SYMBOLS - 1 - VTKP_FIRST_LENGTH_SYMBOL),
                           symbols.index);
    return symbols;
}

LANE_OP struct symbols distance_symbols(lanes shape)
{
    return symbols_of((shape - 1) & (VTKP_WINDOW - 1), 1);
}

/* Adds the symbols of `count` matches to the histogram. */
KERNEL void count_matches(const uint32_t *shapes, uint32_t count, struct vtkp_histogram *histogram)
{
    /* Neighbours go to different tables, so that equal symbols do not wait for each other. */
    enum { TABLES = 4, SYMBOLS = VTKP_DISTANCE_SYMBOLS + 2 };
    _Alignas(VTKP_CACHE_LINE) uint32_t lengths[VTKP_BATCH], distances[VTKP_BATCH];
    uint32_t length_counts[TABLES * SYMBOLS] = { 0 }, distance_counts[TABLES * SYMBOLS] = { 0 };
    const lanes table = lane_numbers() % TABLES * SYMBOLS;
    for (size_t done = 0; done < count; done += VTKP_BATCH) {
        size_t batch = VTKP_MIN(count - done, (size_t)VTKP_BATCH);
        for (size_t i = 0; i < batch; i += LANES) {
            store(lengths + i, length_symbols(load(shapes + done + i)).index + table);
            store(distances + i, distance_symbols(load(shapes + done + i)).index + table);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < batch; i++) {
            length_counts[lengths[i]]++;
            distance_counts[distances[i]]++;
        }
    }
    for (size_t at = 0; at < VTKP_COUNT_OF(length_counts); at += SYMBOLS) {
        for (size_t i = 0; i < VTKP_LITLEN_SYMBOLS - VTKP_FIRST_LENGTH_SYMBOL; i++)
            histogram->litlen[VTKP_FIRST_LENGTH_SYMBOL + i] += length_counts[at + i];
        for (size_t i = 0; i < SYMBOLS; i++)
            histogram->distance[i] += distance_counts[at + i];
    }
}

/* count * log2(count) in 256ths, from log2(1 + f) ~ f + 0.344 f (1 - f), which is within 0.01. */
LANE_OP lanes weighted_log2(lanes count)
{
    lanes whole = floor_log2(larger(count, splat(1)));
    lanes f = (count << 8 >> whole) & 255;
    return count * ((whole << 8) + f + (f * (256 - f) * 88 >> 16));
}

/* Predicts the bits that a sample of a few KiB would take under the code of the whole. */
KERNEL uint32_t entropy(const uint32_t *counts, uint32_t symbols)
{
    lanes totals = splat(0), seen = splat(0), most = splat(0), logs = splat(0);
    for (size_t i = 0; i < symbols; i += LANES) {
        lanes count = load(counts + i);
        totals += count;
        seen += choose(equal(count, splat(0)), splat(0), splat(1));
        most = larger(most, count);
        logs += weighted_log2(count);
    }
    uint32_t total = add_lanes(totals);
    uint32_t commonest = add_lanes(last_lane(running_max(most))) / LANES;
    /* A symbol that fills over half of the sample still takes a whole bit, and the others share
     * the other half of the code. */
    uint32_t dominant = 2 * commonest > total ? commonest : 0;
    uint32_t shared =
        add_lanes(weighted_log2(splat(total - dominant)) + weighted_log2(splat(dominant))) / LANES;
    /* A small sample looks more orderly than its source, by about a bit per symbol seen. */
    return (dominant ? total : 0) + ((shared - add_lanes(logs)) >> 8) + add_lanes(seen);
}

#endif
