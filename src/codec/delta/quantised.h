/* A component whose floats may change within a bound. */
#ifndef VTKP_CODEC_DELTA_QUANTISED_H
#define VTKP_CODEC_DELTA_QUANTISED_H

#include "codec/delta/lattice.h"

/* Both need the default arithmetic. */
void vtkp_put_quantised(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                        const struct vtkp_quantiser *quantiser, const uint8_t *component);
void vtkp_take_quantised(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                         uint8_t *component);

#endif
