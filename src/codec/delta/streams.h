/* Runs of bytes in a chunk, each deflated if that makes it shorter. */
#ifndef VTKP_CODEC_DELTA_STREAMS_H
#define VTKP_CODEC_DELTA_STREAMS_H

#include "codec/delta/coder.h"

/* Without a shape, deflate looks for nothing but long runs. */
void vtkp_put_stream(struct vtkp_delta_encoder *encoder, const struct vtkp_value_shape *shape,
                     const uint8_t *bytes, size_t size);
void vtkp_take_stream(struct vtkp_delta_decoder *decoder, uint8_t *bytes, size_t size);

#endif
