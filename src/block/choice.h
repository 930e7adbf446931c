/* Under sink-speed, finds for each array the method that gets it written soonest. */
#ifndef VTKP_BLOCK_CHOICE_H
#define VTKP_BLOCK_CHOICE_H

#include "block/entry.h"

/* Sets the method and cost of each plan, whose bound must be absolute by now. Adds to `gain` the
 * time that this saves over a file without a compressor. Does nothing without a sink-speed. */
int vtkp_choose_methods(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        int64_t *gain);

#endif
