/* Seeded chunks for the predictive codec, and a check of all that it promises for one. */
#ifndef VTKP_TESTS_CHUNKS_H
#define VTKP_TESTS_CHUNKS_H

#include "codec/delta/delta.h"

struct chunk_bytes {
    uint8_t *data; /* It comes from malloc, with no byte to spare. */
    size_t size;
};

/* Picks a type, a shape of up to `most_tuples`, a bound and values. Every platform gets the same.
 */
struct chunk_bytes make_chunk(uint64_t seed, int64_t most_tuples, struct vtkp_chunk *chunk);

struct chunk_bytes encode_chunk(int cpu, const struct vtkp_chunk *chunk, const uint8_t *values);

/* Returns the status. Free the values whatever it is. */
int decode_chunk(int cpu, struct chunk_bytes encoded, size_t size, struct chunk_bytes *values);

void renew_checksum(struct chunk_bytes encoded);

/* Returns NULL if all instruction sets agree, and every value keeps its promise; or else the fault.
 */
const char *check_chunk(const struct vtkp_chunk *chunk, const uint8_t *values);

#endif
