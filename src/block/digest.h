/* 128 bits that stand for an array's values, by which a series finds what it has stored already.
 * They tell honest data apart, and are no defence against data that is made to collide. */
#ifndef VTKP_BLOCK_DIGEST_H
#define VTKP_BLOCK_DIGEST_H

#include "block/entry.h"

struct vtkp_digest {
    uint64_t words[2];
};

/* Returns a digest of `earlier` and the bytes after it. */
struct vtkp_digest vtkp_digest_bytes(struct vtkp_digest earlier, const void *bytes, size_t size);

/* The same for numbers, with one result in either byte order. */
struct vtkp_digest vtkp_digest_words(struct vtkp_digest earlier, const int64_t *words,
                                     size_t count);

/* Sets a digest for the values that each entry is given, before they are narrowed or rounded. A
 * static array is read only once. */
int vtkp_digest_entries(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        struct vtkp_digest *digests);

/* A sum does not depend on the order of its terms, so each must cover its own place. */
VTKP_INLINE void vtkp_add_digest(struct vtkp_digest *sum, struct vtkp_digest term)
{
    sum->words[0] += term.words[0];
    sum->words[1] += term.words[1];
}

VTKP_INLINE bool vtkp_is_same_digest(struct vtkp_digest a, struct vtkp_digest b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

#endif
