/* The arrays that the suites work on. */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include "harness.h"

struct sample {
    char name[64];
    int type, components;
    int64_t size; /* in bytes */
    uint8_t *bytes;
};

/* Uniform multiples of 2^-24 in [0, 1). */
struct sample random_sample(int64_t values);

/* Those of --corpus, or else built-in ones. Returns their number; free_samples() frees them. */
int load_samples(struct sample **samples);
void free_samples(struct sample *samples, int count);

vtkp_array view_of(const struct sample *sample);

/* A cube of `side` cells along each axis, each cut into tetrahedra, with the points moved a little.
 */
struct tet_mesh {
    struct sample points, connectivity, offsets, types;
};

struct tet_mesh make_tet_mesh(int side);
void free_tet_mesh(struct tet_mesh *mesh);

#endif
