/* Under sink-speed, finds for each array the method that gets it written soonest. */
#ifndef VTKP_BLOCK_CHOICE_H
#define VTKP_BLOCK_CHOICE_H

#include "block/context.h"
#include "block/entry.h"

/* For entries whose bounds are scaled. Does nothing without a sink-speed. */
int vtkp_choose_methods(vtkp_context *context, const struct vtkp_contents *contents);

/* After that: the time that the choices save over a file without a compressor, in any one unit. */
int64_t vtkp_gain_of_choices(const struct vtkp_contents *contents);

#endif
