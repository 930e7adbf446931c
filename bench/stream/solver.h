/* The solver of the stream benchmark. scripts/bench_sst.py loads it too, to give SST the same
 * steps.
 */
#ifndef BENCH_STREAM_SOLVER_H
#define BENCH_STREAM_SOLVER_H

#include <stdint.h>

/* Both take a cube of side^3 values. */
void start_field(double *field, int64_t side);

/* Makes this many pairs of Jacobi sweeps. `scratch` starts as a copy of the field. */
void advance_field(double *field, double *scratch, int64_t side, int pairs);

#endif
