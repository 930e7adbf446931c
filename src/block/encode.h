/* The work that one thread does on one block: gather, round, shuffle, compress, turn into text. */
#ifndef VTKP_BLOCK_ENCODE_H
#define VTKP_BLOCK_ENCODE_H

#include "block/entry.h"

/* These return the memory that the plan's largest block takes in a worker and in a slot. */
int64_t vtkp_worker_need(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan);
int64_t vtkp_slot_need(const struct vtkp_array_plan *plan);

/* Both leave their result and status in the slot, and need the default arithmetic. base64 is left
 * to the second, since it needs the odd bytes of the block before in the slot's carry.
 * `error` is for the plan's source. */
void vtkp_encode_block(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan,
                       int64_t block, struct vtkp_worker *worker, struct vtkp_slot *slot,
                       struct vtkp_error *error);
void vtkp_block_to_base64(const struct vtkp_array_plan *plan, int64_t block,
                          struct vtkp_slot *slot);

#endif
