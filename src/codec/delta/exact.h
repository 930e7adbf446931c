/* Values that keep every bit. They are packed and in the host's byte order. */
#ifndef VTKP_CODEC_DELTA_EXACT_H
#define VTKP_CODEC_DELTA_EXACT_H

#include "codec/delta/coder.h"

void vtkp_put_exact(struct vtkp_delta_encoder *encoder, int type,
                    const int64_t lengths[VTKP_CHUNK_AXES], const uint8_t *values);
void vtkp_take_exact(struct vtkp_delta_decoder *decoder, int type,
                     const int64_t lengths[VTKP_CHUNK_AXES], uint8_t *values);

#endif
