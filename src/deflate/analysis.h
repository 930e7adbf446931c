/* Chooses how to look for matches in a segment, by trying strategies on a sample of it. */
#ifndef VTKP_DEFLATE_ANALYSIS_H
#define VTKP_DEFLATE_ANALYSIS_H

#include "deflate/deflate.h"
#include "deflate/match.h"

/* `probe` gives the block and a table that may be overwritten; its strategy is ignored. */
struct vtkp_strategy vtkp_choose_strategy(const struct vtkp_kernels *kernels,
                                          const struct vtkp_probe *probe,
                                          struct vtkp_value_shape shape, uint32_t begin,
                                          uint32_t end, uint32_t size_per_doubling);

/* Whether one small trial shows that the segment would shrink by less than `saving`. */
bool vtkp_is_noise(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                   struct vtkp_value_shape shape, uint32_t begin, uint32_t end, uint32_t saving);

#endif
