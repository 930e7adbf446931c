/* Chooses the predictor of a field from a sample of its words. */
#ifndef VTKP_CODEC_DELTA_CHOICE_H
#define VTKP_CODEC_DELTA_CHOICE_H

#include "codec/delta/coder.h"

/* The words have `fine_bits` low bits that need not be kept. Differences would apply after those
 * bits are rounded off. The base is left at 0. */
struct vtkp_predictor vtkp_choose_predictor(const struct vtkp_field *field, const uint8_t *words,
                                            int fine_bits, bool may_interpolate);

#endif
