/* Uncompressed writes that use no code of vtkpress: what the system can do at best. */
#ifndef BENCH_WRITE_PLAIN_H
#define BENCH_WRITE_PLAIN_H

#include "samples.h"

enum plain_style {
    IN_ONE_CALL,
    IN_PIECES, /* aligned, into reserved space; before a flush, each is sent to the disk at once */
    PAST_THE_CACHE,
    PLAIN_STYLES
};

extern const char *const plain_names[PLAIN_STYLES];

/* Returns false, and leaves no file, if the system does not offer the style. */
bool write_plainly(const char *path, const struct sample *sample, enum plain_style style,
                   bool syncs);

#endif
