/* How long a codec is taken to need. A fixed table, so that no clock decides a byte. */
#ifndef VTKP_CODEC_SPEED_H
#define VTKP_CODEC_SPEED_H

#include "codec/codec.h"

/* A compressed size is given in parts of this many of the raw size. */
enum { VTKP_WHOLE_SIZE = 1024 };

/* Gives picoseconds per raw byte, on one core. */
int64_t vtkp_compression_cost(const struct vtkp_method *method, int64_t compressed_size);

#endif
