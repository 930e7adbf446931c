/* Predicts words from a coarser grid, level by level. */
#ifndef VTKP_CODEC_DELTA_INTERPOLATION_H
#define VTKP_CODEC_DELTA_INTERPOLATION_H

#include "codec/delta/coder.h"

/* Returns how many words an axis has on the grid of a level. Level 0 is the whole field. */
VTKP_INLINE int64_t vtkp_length_at(const struct vtkp_field *field, int axis, int level)
{
    return ((field->lengths[axis] - 1) >> level) + 1;
}

/* Returns how many words are known once a level has been refined along `axis` and the faster ones.
 */
int64_t vtkp_known_words(const struct vtkp_field *field, int level, int axis);

/* Makes the residuals, and changes the words to those that the residuals give. */
void vtkp_encode_levels(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                        const struct vtkp_delta_buffers *buffers);

/* Makes the words from the residuals. */
void vtkp_decode_levels(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                        const struct vtkp_delta_buffers *buffers);

#endif
