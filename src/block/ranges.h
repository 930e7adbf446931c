/* Turns relative error bounds into absolute ones. */
#ifndef VTKP_BLOCK_RANGES_H
#define VTKP_BLOCK_RANGES_H

#include "block/context.h"
#include "block/entry.h"

/* Sets the range of each entry that has a relative bound, and leaves the others' empty. */
int vtkp_measure_ranges(vtkp_context *context, const struct vtkp_contents *contents);

/* A step of its own, so that ranks can join their ranges before it. */
void vtkp_scale_bounds(const struct vtkp_contents *contents);

#endif
