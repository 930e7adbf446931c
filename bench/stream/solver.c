#include "solver.h"

#include <math.h>

void start_field(double *field, int64_t side)
{
    for (int64_t k = 0; k < side; k++)
        for (int64_t j = 0; j < side; j++)
            for (int64_t i = 0; i < side; i++)
                *field++ = sin(0.05 * (double)(i + 2 * j)) + 0.01 * (double)k;
}

static void sweep(const double *restrict from, double *restrict to, int64_t side)
{
    const int64_t plane = side * side;
    for (int64_t k = 1; k < side - 1; k++)
        for (int64_t j = 1; j < side - 1; j++)
            for (int64_t at = k * plane + j * side + 1, end = at + side - 2; at < end; at++)
                to[at] = (from[at - 1] + from[at + 1] + from[at - side] + from[at + side] +
                          from[at - plane] + from[at + plane]) *
                         (1.0 / 6);
}

void advance_field(double *field, double *scratch, int64_t side, int pairs)
{
    for (int pair = 0; pair < pairs; pair++) {
        sweep(field, scratch, side);
        sweep(scratch, field, side);
    }
}
