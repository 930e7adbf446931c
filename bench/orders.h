/* Arrays in which y or z runs fastest in memory, beside packed ones with the same values. */
#ifndef BENCH_ORDERS_H
#define BENCH_ORDERS_H

#include "samples.h"

/* The first has the cubes in NumPy's order, and the second the other orders, shapes and types. */
void write_usual_orders(const struct sample *cube);
void write_other_orders(const struct sample *cube);
void read_usual_orders(const struct sample *cube);
void read_other_orders(const struct sample *cube);

#endif
