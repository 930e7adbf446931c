/* How often each deflate symbol occurs. */
#ifndef VTKP_DEFLATE_HISTOGRAM_H
#define VTKP_DEFLATE_HISTOGRAM_H

#include "deflate/kernels.h"

/* These two set the counts of the literals. The estimate may come from a sample; every literal
 * that occurs still gets a count above zero. It also chooses the flat rows, by the
 * price in effort.h. */
void vtkp_count_literals(struct vtkp_histogram *histogram, const uint8_t *literals, uint32_t count);
void vtkp_estimate_literals(struct vtkp_histogram *histogram, const uint8_t *literals,
                            uint32_t count, uint32_t literals_per_gain);

/* Likewise for lengths and distances, whose counts must be 0 before. */
void vtkp_estimate_matches(const struct vtkp_kernels *kernels, struct vtkp_histogram *histogram,
                           const struct vtkp_matches *matches);

/* The extra bits that follow the codes of lengths and distances. */
uint32_t vtkp_extra_bits(const struct vtkp_histogram *histogram);

/* The n-th of a fixed series of numbers below `range` that fall into step with no row or tuple. */
VTKP_INLINE uint32_t vtkp_jitter(uint32_t n, uint32_t range)
{
    uint32_t golden_fraction = (n + 1) * 0x9E3779B9U;
    return (uint32_t)((uint64_t)golden_fraction * range >> 32);
}

#endif
