/* The work of effort=most: a second, thorough draft of each segment. See docs/encoder.md. */
#ifndef VTKP_DEFLATE_SEARCH_SEARCH_H
#define VTKP_DEFLATE_SEARCH_SEARCH_H

#include "deflate/deflate.h"
#include "deflate/kernels.h"

enum { VTKP_LONGEST_SEARCH = 193 * 1024 };

/* Starts on a block. Its segments must then be searched in order. */
void vtkp_open_search(struct vtkp_search *search, const struct vtkp_kernels *kernels,
                      struct vtkp_value_shape shape, const uint8_t *data, uint32_t size);

/* Drafts a segment, and returns whether that beats the usual draft, whose tokens take `*expected`
 * bytes under `codes`. If so, it lowers `*expected` by the saving. */
bool vtkp_search_segment(struct vtkp_search *search, uint32_t begin, uint32_t end,
                         const struct vtkp_tokens *tokens, const struct vtkp_codes *codes,
                         uint32_t *expected);

/* Writes that draft as one or more deflate blocks. It treats `limit` as the kernel `emit` does. */
bool vtkp_write_searched(struct vtkp_search *search, bool is_last, const uint8_t *limit,
                         struct vtkp_bit_writer *writer);

#endif
