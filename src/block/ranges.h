/* Turns relative error bounds into absolute ones, and adds up the losses of several roundings. */
#ifndef VTKP_BLOCK_RANGES_H
#define VTKP_BLOCK_RANGES_H

#include "block/entry.h"

/* Sets the range of each plan that needs one, and leaves the others empty. */
int vtkp_measure_ranges(const struct vtkp_call *call, const struct vtkp_contents *contents);

/* This is a step of its own, so that ranks can join their ranges before it. */
void vtkp_scale_bounds(const struct vtkp_contents *contents);

/* Returns the bound that the file is to state for a prepared entry. If the values had been rounded
 * before, the bound refers to the original values. */
struct vtkp_rounding vtkp_total_rounding(const struct vtkp_entry *entry);

/* Ranks join ranges as pairs of integers, since MPI would compare doubles in whatever arithmetic
 * the host has set. The minimum of each key over several ranges gives the keys of their union. */
void vtkp_range_to_keys(struct vtkp_range range, int64_t keys[2]);
struct vtkp_range vtkp_range_from_keys(const int64_t keys[2]);

#endif
