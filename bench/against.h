/* The parts that need the library of an earlier build. */
#ifndef BENCH_AGAINST_H
#define BENCH_AGAINST_H

#include "samples.h"

void compare_encoders(const struct sample *cube);
void compare_encoders_on_own_arrays(const struct sample *cube);
void compare_lossy(const struct sample *cube);
void compare_small_writes(const struct sample *cube);
void compare_axis_orders(const struct sample *cube);

#endif
