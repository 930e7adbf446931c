/* The arrays that the suites work on. */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include "harness.h"

struct sample {
    char name[64];
    int type, components;
    int64_t size;    /* in bytes */
    int64_t dims[3]; /* of its tuples, x first */
    uint8_t *bytes;
};

/* Uniform multiples of 2^-24 in [0, 1). */
struct sample random_sample(int64_t values);

/* Those of --corpus, or else built-in ones. Returns their number; free_samples() frees them. */
int load_samples(struct sample **samples);
void free_samples(struct sample *samples, int count);

/* Whether it counts in the means of lossy figures: floats, without a mask or fields of several
 * scales, which make the range meaningless. */
bool suits_relative_bound(const struct sample *sample);

/* Repeats the sample as a row of about `size` bytes. */
struct sample tile_sample(const struct sample *sample, int64_t size);

vtkp_array view_of(const struct sample *sample);

/* A cube of `side` cells along each axis, each cut into tetrahedra, with the points moved a little.
 */
struct tet_mesh {
    struct sample points, connectivity, offsets, types;
};

struct tet_mesh make_tet_mesh(int side);
void free_tet_mesh(struct tet_mesh *mesh);

#endif
