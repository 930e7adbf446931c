/* Gathers a box of an array in which y or z runs faster than x. It is deep enough along each axis
 * to need no band. */
#ifndef VTKP_BLOCK_TRANSPOSED_BOX_H
#define VTKP_BLOCK_TRANSPOSED_BOX_H

#include "block/entry.h"

/* Describes the region as a transposition. Returns false if it is better gathered row by row. */
bool vtkp_transposes_region(const struct vtkp_source *source, const struct vtkp_shape *shape,
                            const struct vtkp_region *region,
                            struct vtkp_transposition *transposition);

/* Points the box's values to `to`, or to NULL if they are not fit to be written. */
int vtkp_gather_transposed_box(const struct vtkp_source *source,
                               const struct vtkp_transposition *transposition, uint8_t *to,
                               struct vtkp_box *box);

#endif
