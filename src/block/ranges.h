/* Turns relative error bounds into absolute ones. */
#ifndef VTKP_BLOCK_RANGES_H
#define VTKP_BLOCK_RANGES_H

#include "block/context.h"
#include "block/entry.h"

/* Sets the range of each entry that has a relative bound, and leaves the others' empty. */
int vtkp_measure_ranges(vtkp_context *context, const struct vtkp_contents *contents);

/* A step of its own, so that ranks can join their ranges before it. */
void vtkp_scale_bounds(const struct vtkp_contents *contents);

/* The bound against the first values, for an array that had been rounded before. The second step
 * has no mode if it only narrows. `range` is that of the values between the two. */
struct vtkp_rounding vtkp_join_roundings(struct vtkp_rounding first, struct vtkp_rounding second,
                                         struct vtkp_range range);

/* What the file is to say of an entry whose range is measured. */
struct vtkp_rounding vtkp_total_rounding(const struct vtkp_entry *entry);

#endif
