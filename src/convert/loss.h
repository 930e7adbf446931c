/* What converting does to the precision of an array, and what the new file says about it. */
#ifndef VTKP_CONVERT_LOSS_H
#define VTKP_CONVERT_LOSS_H

#include "block/settings.h"
#include "read/xml/node.h"

/* These tell whether an array goes from Float64 to Float32, and how it is rounded. The lossy
 * options apply only to the floats of point and cell data. */
bool vtkp_is_narrowed(const struct vtkp_settings *settings, const struct vtkp_node *node);
struct vtkp_rounding vtkp_rounding_for(const struct vtkp_options *options, int cpu,
                                       const struct vtkp_node *node);

#endif
