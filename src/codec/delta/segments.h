/* Residuals in a chunk. A segment is a run of them with one width of heads. */
#ifndef VTKP_CODEC_DELTA_SEGMENTS_H
#define VTKP_CODEC_DELTA_SEGMENTS_H

#include "codec/delta/coder.h"

/* Writes `count` residuals, and uses them up. */
void vtkp_put_segments(struct vtkp_delta_encoder *encoder, const struct vtkp_field *field,
                       uint8_t *residuals, int64_t count);

/* Reads `count` residuals. `scratch` has as many places. */
void vtkp_take_segments(struct vtkp_delta_decoder *decoder, const struct vtkp_field *field,
                        int64_t count, uint8_t *residuals, uint8_t *scratch);

#endif
