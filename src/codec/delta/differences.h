/* Predicts each word from those before it along each axis. */
#ifndef VTKP_CODEC_DELTA_DIFFERENCES_H
#define VTKP_CODEC_DELTA_DIFFERENCES_H

#include "codec/delta/coder.h"

/* Makes the residuals of the words. */
void vtkp_take_differences(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                           const struct vtkp_delta_buffers *buffers);

/* Turns residuals into words, in place. */
void vtkp_sum_differences(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                          uint8_t *words);

#endif
