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

#endif
