/* Whether the pieces of a dataset in memory can be joined. */
#ifndef VTKP_READ_MEMORY_JOINING_H
#define VTKP_READ_MEMORY_JOINING_H

#include "dataset/outline.h"
#include "parallel/call.h"

/* Refuses pieces that differ in their origin, spacing, direction or arrays, or that were never
 * placed. No writer takes those, and joining them would move, round or hide values. A gap passes,
 * since the pieces around it can still be read one by one. There is at least one piece. */
int vtkp_check_joinable(const struct vtkp_call *call, const struct vtkp_outline *outline,
                        int64_t first, int64_t count);

#endif
