#include "deflate/search/prices.h"

enum {
    /* Every symbol is taken to have been seen a little, so that one which is rare so far can still
     * catch on. These are quarters of a count. */
    LITERAL_PRIOR = 1,
    SHORT_LENGTH_PRIOR = 16,
    LONG_LENGTH_PRIOR = 4,
    DISTANCE_PRIOR = 16,
    PROHIBITIVE_PRICE = INT16_MAX,
    /* A header takes about this many bits, and so many more for each symbol that has a code. A
     * further bit per symbol stands for the order that chance lends to a small sample. */
    HEADER_BITS = 100,
    HEADER_BITS_PER_SYMBOL = 4,
};

/* The result is in 256ths and within 0.01, from log2(1 + f) ~ f + 0.344 f (1 - f). */
VTKP_INLINE uint32_t log2_of(uint32_t count)
{
    const uint32_t whole = vtkp_floor_log2(count), f = count << (31 - whole) >> 23 & 255;
    return (whole << 8) + f + (f * (256 - f) * 88 >> 16);
}

VTKP_INLINE uint32_t price_of(uint32_t log_of_total, uint32_t count, uint32_t extra_bits)
{
    const uint32_t code = VTKP_MIN(VTKP_MAX(log_of_total - log2_of(count), 256U), 13U * 256);
    return (code + extra_bits * 256) * VTKP_PRICE_OF_BIT / 256;
}

static uint32_t prior_of_length(uint32_t symbol)
{
    return symbol < VTKP_FIRST_LENGTH_SYMBOL + 8 ? SHORT_LENGTH_PRIOR : LONG_LENGTH_PRIOR;
}

/* These three return the price of all symbols that they have seen. */
static uint32_t price_literals(struct vtkp_prices *prices, const uint32_t *counts,
                               uint32_t log_of_total)
{
    const uint32_t unseen = price_of(log_of_total, LITERAL_PRIOR, 0);
    uint32_t sum = 0, count = 0;
    for (size_t byte = 0; byte < 256; byte++) {
        const uint32_t price =
            counts[byte] ? price_of(log_of_total, 4 * counts[byte] + LITERAL_PRIOR, 0) : unseen;
        prices->literal[byte] = (int16_t)price;
        sum += price * counts[byte];
        count += counts[byte];
    }
    prices->mean_literal = (int32_t)((sum + unseen) / (count + 1));
    return sum;
}

static uint32_t price_lengths(struct vtkp_prices *prices, const uint32_t *counts,
                              uint32_t log_of_total)
{
    uint32_t sum = 0, length = 0;
    while (length < VTKP_MIN_MATCH)
        prices->length[length++] = PROHIBITIVE_PRICE;
    for (uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL; symbol < VTKP_LITLEN_SYMBOLS; symbol++) {
        const uint32_t extra_bits = vtkp_length_extra_bits(symbol);
        const uint32_t price =
            price_of(log_of_total, 4 * counts[symbol] + prior_of_length(symbol), extra_bits);
        /* The last symbol takes the longest length over from the one before. */
        length = VTKP_MIN(length, (uint32_t)VTKP_MAX_MATCH);
        for (uint32_t extra = 0; extra < 1U << extra_bits; extra++)
            prices->length[length++] = (int16_t)price;
        sum += price * counts[symbol];
    }
    return sum;
}

static uint32_t price_distances(struct vtkp_prices *prices, const uint32_t *counts)
{
    uint32_t sum = 0, total = 0;
    for (uint32_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++)
        total += 4 * counts[symbol] + DISTANCE_PRIOR;
    for (uint32_t symbol = 0, first = 1; symbol < VTKP_DISTANCE_SYMBOLS; symbol++) {
        const uint32_t extra_bits = vtkp_distance_extra_bits(symbol);
        const uint32_t price =
            price_of(log2_of(total), 4 * counts[symbol] + DISTANCE_PRIOR, extra_bits);
        prices->distance[vtkp_distance_class(first)] = (int16_t)price;
        first += 1U << extra_bits;
        sum += price * counts[symbol];
    }
    return sum;
}

void vtkp_set_prices(struct vtkp_prices *prices, const struct vtkp_histogram *histogram,
                     uint32_t size)
{
    uint32_t total = 256 * LITERAL_PRIOR;
    for (uint32_t symbol = 0; symbol < VTKP_LITLEN_SYMBOLS; symbol++)
        total += 4 * histogram->litlen[symbol];
    for (uint32_t symbol = VTKP_FIRST_LENGTH_SYMBOL; symbol < VTKP_LITLEN_SYMBOLS; symbol++)
        total += prior_of_length(symbol);
    const uint32_t sum = price_literals(prices, histogram->litlen, log2_of(total)) +
                         price_lengths(prices, histogram->litlen, log2_of(total)) +
                         price_distances(prices, histogram->distance);
    prices->mean_byte = (int32_t)(sum / (size + 1) + 1);
}

static uint32_t estimate_code(const uint32_t *counts, uint32_t symbols)
{
    uint32_t total = 0, bits = 0;
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        total += counts[symbol];
    const uint32_t log_of_total = log2_of(total | 1);
    /* No code is shorter than a bit. */
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        if (counts[symbol])
            bits += counts[symbol] * VTKP_MAX(log_of_total - log2_of(counts[symbol]), 256U) +
                    HEADER_BITS_PER_SYMBOL * 256;
    return bits / 256;
}

uint32_t vtkp_estimate_block(const struct vtkp_histogram *histogram)
{
    return HEADER_BITS + estimate_code(histogram->litlen, VTKP_LITLEN_SYMBOLS) +
           estimate_code(histogram->distance, VTKP_DISTANCE_SYMBOLS);
}
