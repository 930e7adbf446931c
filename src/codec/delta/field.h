/* A field in a chunk: its predictor, and then its residuals. */
#ifndef VTKP_CODEC_DELTA_FIELD_H
#define VTKP_CODEC_DELTA_FIELD_H

#include "codec/delta/coder.h"

/* Writes the words, and sets the predictor's base. Afterwards the words are those that a decoder
 * gets. `residuals` is scratch, with a place for each. */
void vtkp_put_field(struct vtkp_delta_encoder *encoder, const struct vtkp_field *field,
                    struct vtkp_predictor predictor, uint8_t *words, uint8_t *residuals);

/* Reads a box into `words`, which may be as wide as `type` needs. */
struct vtkp_field vtkp_take_field(struct vtkp_delta_decoder *decoder, int type,
                                  const int64_t lengths[VTKP_CHUNK_AXES], uint8_t *words);

#endif
