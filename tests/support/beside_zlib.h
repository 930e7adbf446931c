/* Has zlib judge the inflater. */
#ifndef VTKP_TESTS_BESIDE_ZLIB_H
#define VTKP_TESTS_BESIDE_ZLIB_H

#include "inflate/inflate.h"

enum { MOST_JUDGED_STREAMS = 12, MOST_JUDGED_OUTPUT = 1 << 17 };

/* A stream, and the number of bytes that it is said to give. */
struct claim {
    const uint8_t *data;
    size_t size, out_size;
};

bool zlib_accepts(struct claim claim);

/* Expands the streams in one call, with each instruction set, in memory that has no byte to spare.
 * Returns NULL if the verdict and the bytes are zlib's, and else says what differs. */
const char *compare_with_zlib(const struct claim *claims, size_t count);

/* After almost any change to a stream, its checksum or size is wrong, and all decoders refuse it
 * whatever else they think. These two make both agree with what one decoder gives before it stops,
 * so that it accepts the stream if it can. `data` has room for 4 more bytes. */
struct claim mend_for_zlib(uint8_t *data, size_t size);
struct claim mend_for_inflater(uint8_t *data, size_t size, size_t lanes);

#endif
