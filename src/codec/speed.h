/* How long a codec is taken to need. A fixed table, so that no clock decides a byte. */
#ifndef VTKP_CODEC_SPEED_H
#define VTKP_CODEC_SPEED_H

#include "codec/codec.h"

/* A compressed size is given in parts of this many of the raw size. */
enum { VTKP_WHOLE_SIZE = 1024 };

/* Costs are picoseconds per raw byte, on one core. This is that of rounding to a bound. */
enum { VTKP_ROUNDING_COST = 300 };

int64_t vtkp_compression_cost(const struct vtkp_method *method, int64_t compressed_size);

/* At one size, the speed of `fast` varies threefold with the number of matches. This is closer, as
 * it takes the cost that the encoder has modelled for a sample. */
int64_t vtkp_sampled_cost(const struct vtkp_method *method, int64_t compressed_size,
                          int64_t modelled_cost);

#endif
