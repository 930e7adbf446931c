#include "deflate/histogram.h"

enum {
    /* A code built from N samples wastes 0.72 / N bits per literal for each length that it
     * decides. With most rows flat, that is 0.15% here. */
    SAMPLE_BYTES = 4096,
    /* Whole values of any type, and short enough for 256 of them to spread over the range. */
    SAMPLE_RUN = 32,
    /* Codes for literals that never occur take code space from the others: 1.6% at this many. */
    MOST_UNSEEN = 64,
    /* A full row takes about 30 bits less of the header if it is flat. */
    HEADER_GAIN = 40,
    /* Neighbours go to different tables, so that equal bytes do not wait for each other. */
    TABLES = 4,
    /* Matches have few symbols, so 1024 of them are enough. */
    MATCH_RUNS = 64,
    MATCH_RUN = 16,
};

VTKP_INLINE void count_word(uint32_t tables[TABLES][256], const uint8_t *bytes)
{
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        tables[i % TABLES][bytes[i]]++;
}

static void merge_tables(uint32_t *restrict counts, uint32_t tables[restrict TABLES][256])
{
    for (int byte = 0; byte < 256; byte++)
        counts[byte] = tables[0][byte] + tables[1][byte] + tables[2][byte] + tables[3][byte];
}

void vtkp_count_literals(struct vtkp_histogram *histogram, const uint8_t *literals, uint32_t count)
{
    uint32_t tables[TABLES][256] = { { 0 } };
    size_t at = 0;
    for (; at + 8 <= count; at += 8)
        count_word(tables, literals + at);
    for (; at < count; at++)
        tables[0][literals[at]]++;
    merge_tables(histogram->litlen, tables);
}

/* Returns how many of the 256 literals the sample lacks. */
static uint32_t sample_literals(uint32_t *counts, const uint8_t *literals, uint32_t count)
{
    uint32_t tables[TABLES][256] = { { 0 } };
    uint32_t runs = SAMPLE_BYTES / SAMPLE_RUN;
    uint32_t spacing = count / runs;
    for (uint32_t run = 0; run < runs; run++) {
        uint32_t start = run * spacing + vtkp_jitter(run, spacing - SAMPLE_RUN + 1);
        for (uint32_t at = 0; at < SAMPLE_RUN; at += 8)
            count_word(tables, literals + start + at);
    }
    merge_tables(counts, tables);

    uint32_t unseen = 0;
    for (int byte = 0; byte < 256; byte++) {
        unseen += counts[byte] == 0;
        counts[byte] = counts[byte] * spacing / SAMPLE_RUN + 1;
    }
    return unseen;
}

/* Codes of their own save a row about chi-squared over 2 ln 2 bits. Each counted literal stands
 * for `scale`, and chance alone gives a sample one unit per symbol. */
static uint32_t choose_flat_rows(const uint32_t *counts, uint32_t total, uint32_t scale,
                                 uint32_t literals_per_gain)
{
    const uint64_t least_gain = total / literals_per_gain + (uint64_t)(VTKP_ROW - 1) * scale;
    uint32_t flat_rows = 0;
    for (uint32_t row = 0; row < VTKP_ROWS; row++, counts += VTKP_ROW) {
        uint32_t sum = 0, seen = 0;
        uint64_t squares = 0;
        for (size_t i = 0; i < VTKP_ROW; i++) {
            sum += counts[i];
            seen += (0 - counts[i]) >> 31; /* For aarch64, GCC 12 would add `> 0` up as -1. */
            squares += (uint64_t)counts[i] * counts[i];
        }
        /* A rare row is given more code space than it needs, and more so if it is flat. */
        uint32_t weight = VTKP_MAX(sum, total * seen >> VTKP_CODEWORD_BITS);
        uint32_t flat_weight = VTKP_MAX(sum, total * VTKP_ROW * 3 / 2 >> VTKP_CODEWORD_BITS);
        uint64_t waste = 2 * (uint64_t)(flat_weight - weight);
        if (VTKP_ROW * squares + waste * sum <
            (sum + least_gain + (seen > VTKP_ROW / 2 ? HEADER_GAIN : 0)) * sum)
            flat_rows |= 1U << row;
    }
    return flat_rows;
}

void vtkp_estimate_literals(struct vtkp_histogram *histogram, const uint8_t *literals,
                            uint32_t count, uint32_t literals_per_gain)
{
    uint32_t scale = count / SAMPLE_BYTES;
    if (scale < 2 || sample_literals(histogram->litlen, literals, count) > MOST_UNSEEN) {
        vtkp_count_literals(histogram, literals, count);
        scale = 0;
    }
    histogram->flat_rows = choose_flat_rows(histogram->litlen, count, scale, literals_per_gain);
}

static void scale_counts(uint32_t *counts, size_t symbols, uint32_t spacing, uint32_t least)
{
    for (size_t symbol = 0; symbol < symbols; symbol++)
        counts[symbol] = counts[symbol] * spacing / MATCH_RUN + least;
}

void vtkp_estimate_matches(const struct vtkp_kernels *kernels, struct vtkp_histogram *histogram,
                           const struct vtkp_matches *matches)
{
    uint32_t spacing = matches->count / MATCH_RUNS;
    if (spacing < 2 * MATCH_RUN) {
        kernels->count_matches(matches->shapes, matches->count, histogram);
        return;
    }
    uint32_t sample[MATCH_RUNS * MATCH_RUN];
    for (size_t run = 0; run < MATCH_RUNS; run++) {
        size_t start = run * spacing + vtkp_jitter((uint32_t)run, spacing - MATCH_RUN + 1);
        memcpy(sample + run * MATCH_RUN, matches->shapes + start, MATCH_RUN * sizeof *sample);
    }
    kernels->count_matches(sample, VTKP_COUNT_OF(sample), histogram);
    scale_counts(histogram->litlen + VTKP_FIRST_LENGTH_SYMBOL,
                 VTKP_LITLEN_SYMBOLS - VTKP_FIRST_LENGTH_SYMBOL, spacing, 1);
    scale_counts(histogram->distance, VTKP_DISTANCE_SYMBOLS, spacing, !matches->only_distance);
}

uint32_t vtkp_extra_bits(const struct vtkp_histogram *histogram)
{
    uint32_t bits = 0;
    for (uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL; symbol < VTKP_LITLEN_SYMBOLS; symbol++)
        bits += histogram->litlen[symbol] * vtkp_length_extra_bits(symbol);
    for (uint32_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++)
        bits += histogram->distance[symbol] * vtkp_distance_extra_bits(symbol);
    return bits;
}
