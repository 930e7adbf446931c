/* Reads all that a file holds. */
#ifndef VTKP_TESTS_DIGEST_H
#define VTKP_TESTS_DIGEST_H

#include <vtkpress/vtkpress.h>

/* Sets `digest` from every array's name and values. Returns the first failure. */
int digest_arrays(vtkp_context *context, vtkp_reader *reader, uint64_t *digest);

#endif
