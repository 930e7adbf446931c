#include "deflate/histogram.h"

enum {
    /* A code built from N samples wastes about 184 / N bits per literal: here 0.3%. */
    SAMPLE_BYTES = 8192,
    /* Whole values of any type, and short enough for 256 of them to spread over the range. */
    SAMPLE_RUN = 32,
    /* Codes for literals that never occur take room from the others: 1.6% at this many. */
    MOST_UNSEEN = 64,
    /* Neighbours go to different tables, so that equal bytes do not wait for each other. */
    TABLES = 4,
    /* Matches have few symbols, so 1024 of them are enough. */
    MATCH_RUNS = 32,
    MATCH_RUN = 32,
};

VTKP_INLINE void count_word(uint32_t tables[TABLES][256], const uint8_t *bytes)
{
    uint64_t word = vtkp_load64(bytes);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        tables[i % TABLES][(word >> (8 * i)) & 255]++;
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

void vtkp_estimate_literals(struct vtkp_histogram *histogram, const uint8_t *literals,
                            uint32_t count)
{
    if (count < 2 * SAMPLE_BYTES ||
        sample_literals(histogram->litlen, literals, count) > MOST_UNSEEN)
        vtkp_count_literals(histogram, literals, count);
}

void vtkp_estimate_matches(const struct vtkp_kernels *kernels, struct vtkp_histogram *histogram,
                           const struct vtkp_matches *matches)
{
    uint32_t spacing = matches->count / MATCH_RUNS;
    if (spacing < 2 * MATCH_RUN) {
        kernels->count_matches(matches->shapes, matches->count, histogram);
        return;
    }
    for (uint32_t run = 0; run < MATCH_RUNS; run++) {
        uint32_t start = run * spacing + vtkp_jitter(run, spacing - MATCH_RUN + 1);
        kernels->count_matches(matches->shapes + start, MATCH_RUN, histogram);
    }
    for (uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL; symbol < VTKP_LITLEN_SYMBOLS; symbol++)
        histogram->litlen[symbol] = histogram->litlen[symbol] * spacing / MATCH_RUN + 1;
    for (uint32_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++)
        histogram->distance[symbol] = histogram->distance[symbol] * spacing / MATCH_RUN + 1;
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
