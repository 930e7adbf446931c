/* Where an array is cut. It depends on sizes alone, so no thread count can change a byte. */
#ifndef VTKP_BLOCK_PLAN_H
#define VTKP_BLOCK_PLAN_H

#include "block/settings.h"

struct vtkp_blocks {
    int64_t size, count, last_size;
};

VTKP_INLINE int64_t vtkp_block_size(const struct vtkp_blocks *blocks, int64_t index)
{
    return index + 1 < blocks->count ? blocks->size : blocks->last_size;
}

/* Cuts `size` bytes into blocks of about `wanted` bytes, or by the usual rule if that is 0. An
 * empty array is one empty block, which all readers take. */
struct vtkp_blocks vtkp_cut_blocks(int64_t size, int value_size, int64_t wanted);

/* Does the same for an array of a file, and refuses what its codec or format cannot express. */
int vtkp_cut_array(const struct vtkp_settings *settings, int64_t size, int value_size,
                   int64_t wanted, struct vtkp_blocks *blocks, struct vtkp_error *error);

#endif
