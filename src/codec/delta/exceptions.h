/* Values that their words do not give back within the bound: NaN, infinities, the fill value and
 * outliers. A mask marks them, and a list keeps them exactly. */
#ifndef VTKP_CODEC_DELTA_EXCEPTIONS_H
#define VTKP_CODEC_DELTA_EXCEPTIONS_H

#include "codec/delta/lattice.h"

/* Restores the words as a decoder will, and compares. Fills the buffers of marks and values, and
 * returns the number of exceptions. */
int64_t vtkp_find_exceptions(const struct vtkp_chunk *chunk, const struct vtkp_quantiser *quantiser,
                             const uint8_t *component, const struct vtkp_field *field,
                             const struct vtkp_lattice *lattice,
                             const struct vtkp_delta_buffers *buffers);

void vtkp_put_exceptions(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                         int64_t count);
void vtkp_take_exceptions(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                          int64_t count, uint8_t *component);

#endif
