/* What each literal, length and distance is expected to take, in sixteenths of a bit. */
#ifndef VTKP_DEFLATE_SEARCH_PRICES_H
#define VTKP_DEFLATE_SEARCH_PRICES_H

#include "deflate/kernels.h"

enum { VTKP_PRICE_OF_BIT = 16, VTKP_DISTANCE_CLASSES = 32 };

struct vtkp_prices {
    int16_t literal[256];
    int16_t length[VTKP_MAX_MATCH + 1]; /* Lengths below the least are beyond any gain. */
    int16_t distance[VTKP_DISTANCE_CLASSES];
    int32_t mean_literal;
    int32_t mean_byte; /* what it takes to cover a byte, by literals and matches alike */
};

/* The exponent and first fraction bit of a float, which is exact here, tell the symbols apart. */
VTKP_INLINE size_t vtkp_distance_class(uint32_t distance)
{
    const float odd = (float)(int32_t)(2 * distance - 1);
    uint32_t bits;
    memcpy(&bits, &odd, sizeof bits);
    return (bits >> 22) - 2 * 127;
}

VTKP_INLINE int32_t vtkp_match_price(const struct vtkp_prices *prices, uint32_t length,
                                     uint32_t distance)
{
    return prices->length[length] + prices->distance[vtkp_distance_class(distance)];
}

/* Learns from the symbols that have covered `size` bytes. There need be no matches among them. */
void vtkp_set_prices(struct vtkp_prices *prices, const struct vtkp_histogram *histogram,
                     uint32_t size);

/* Estimates the bits of a deflate block with these symbols, with its header but no extra bits. */
uint32_t vtkp_estimate_block(const struct vtkp_histogram *histogram);

#endif
