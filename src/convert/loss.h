/* What converting does to the precision of an array, and what the new file says about it. */
#ifndef VTKP_CONVERT_LOSS_H
#define VTKP_CONVERT_LOSS_H

#include "block/settings.h"
#include "read/node.h"

/* Both heed the context's options only for the floats of point and cell data. */
bool vtkp_is_narrowed(const struct vtkp_settings *settings, const struct vtkp_node *node);
struct vtkp_rounding vtkp_rounding_for(const struct vtkp_options *options, int cpu,
                                       const struct vtkp_node *node);

/* The bound against the first values, for an array that had been rounded before. The second step
 * has no mode if it only narrows. `range` is that of the values between the two. */
struct vtkp_rounding vtkp_join_roundings(struct vtkp_rounding first, struct vtkp_rounding second,
                                         struct vtkp_range range);

#endif
