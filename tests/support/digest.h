/* Reads all that a file holds. */
#ifndef VTKP_TESTS_DIGEST_H
#define VTKP_TESTS_DIGEST_H

#include <vtkpress/vtkpress.h>

/* These two mix the bytes, or an array's name and values, into `digest`. */
void digest_bytes(uint64_t *digest, const void *bytes, int64_t size);
int digest_array(vtkp_context *context, vtkp_reader *reader, int64_t array, uint64_t *digest);

/* Sets `digest` from every array's name and values. Returns the first failure. */
int digest_arrays(vtkp_context *context, vtkp_reader *reader, uint64_t *digest);

#endif
