/* The `emit` kernel in plain C. */
#ifndef VTKP_DEFLATE_EMIT_H
#define VTKP_DEFLATE_EMIT_H

#include "deflate/kernels.h"

bool vtkp_emit(const struct vtkp_codes *codes, struct vtkp_tokens tokens, const uint8_t *limit,
               struct vtkp_bit_writer *writer);

#endif
