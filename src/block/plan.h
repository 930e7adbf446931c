/* Where an array is cut. It depends on sizes alone, so no thread count can change a byte. */
#ifndef VTKP_BLOCK_PLAN_H
#define VTKP_BLOCK_PLAN_H

#include "block/settings.h"

struct vtkp_plan {
    int64_t block_size, blocks, last_size;
};

/* `wanted` is the block-size option. An empty array is one empty block, which all readers take. */
struct vtkp_plan vtkp_plan(int64_t size, int value_size, int64_t wanted);

/* The same, but refuses what the codec or the header cannot express. */
int vtkp_plan_array(const struct vtkp_settings *settings, int64_t size, int value_size,
                    struct vtkp_plan *plan, struct vtkp_error *error);

#endif
