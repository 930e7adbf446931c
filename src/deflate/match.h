/* Finds the matches in a range of a block, and the literals that they leave. */
#ifndef VTKP_DEFLATE_MATCH_H
#define VTKP_DEFLATE_MATCH_H

#include "deflate/kernels.h"

/* The entries that each array of matches needs for a range of `size` bytes. */
#define VTKP_MATCH_CAPACITY(size) (((size) + VTKP_GROUP_READS) / VTKP_MIN_MATCH + 2 * VTKP_GROUP)

/* Fills `matches`. Returns how many hits it examined, which is a measure of the time spent. */
uint32_t vtkp_find_matches(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                           uint32_t begin, uint32_t end, struct vtkp_matches *matches);

/* Lets later ranges find matches in this one, without looking for any within it. Of each
 * `spacing` groups of places, only one is entered. */
void vtkp_remember_range(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                         uint32_t begin, uint32_t end, uint32_t spacing);

/* Copies the range's literals side by side, and returns their number; `literals` has
 * VTKP_COPY_PIECE bytes to spare. Each match's start becomes the number of literals before it. */
uint32_t vtkp_gather_literals(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                              uint32_t begin, uint32_t end, const struct vtkp_matches *matches,
                              uint8_t *literals);

#endif
