/* Gathers one box of an array for a codec that takes boxes. */
#ifndef VTKP_BLOCK_BOX_H
#define VTKP_BLOCK_BOX_H

#include "block/entry.h"

/* Sets the chunk and its values, which lie in `buffer` or in the caller's array. Under an absolute
 * or relative bound they are not rounded, since the codec does that. Needs the default arithmetic.
 */
int vtkp_gather_box(const struct vtkp_array_plan *plan, int64_t index, struct vtkp_buffer *buffer,
                    struct vtkp_box *box);

#endif
