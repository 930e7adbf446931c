/* The promises of the fast encoder, checked on one input. */
#ifndef VTKP_TESTS_ROUND_TRIP_H
#define VTKP_TESTS_ROUND_TRIP_H

#include "deflate/deflate.h"

/* Returns NULL, or the promise that was broken. `length` gets that of the stream. */
const char *check_effort(int effort, struct vtkp_value_shape shape, const uint8_t *data,
                         size_t size, size_t *length);

/* Checks every effort, and gives the length for the usual one. */
const char *check_round_trip(struct vtkp_value_shape shape, const uint8_t *data, size_t size,
                             size_t *length);

#endif
