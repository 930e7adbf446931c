/* What the search hashes for values of each size, and how far it follows each chain. */
#ifndef VTKP_DEFLATE_SEARCH_KEYS_H
#define VTKP_DEFLATE_SEARCH_KEYS_H

#include "base/bits.h"

enum { VTKP_MOST_CHAINS = 4 };

/* The key is `length` bytes from `offset`, which counts from the start of a value. */
struct vtkp_chain {
    int offset;
    uint32_t length;
    /* It gives this many candidates if no, one, or more chains before it gave any. */
    uint32_t depth[3];
};

/* The longest key comes first. It also holds the length of the run that the value starts, so that
 * in a label image it leads to rows which cross a region at the same width. */
struct vtkp_chains {
    uint32_t count;
    uint32_t long_keys; /* So many of the first ones extend a later key. */
    uint32_t hash_bits;
    struct vtkp_chain of[VTKP_MOST_CHAINS];
};

/* With a constant size, the loops over the chains unroll. */
VTKP_INLINE const struct vtkp_chains *vtkp_chains_for(uint32_t value_size)
{
    static const struct vtkp_chains chains[] = {
        { 2, 1, 15, { { -1, 5, { 6 } }, { 0, 3, { 4, 2 } } } },
        { 2, 1, 14, { { 0, 8, { 2 } }, { 0, 4, { 4, 2 } } } },
        { 3, 1, 14, { { 0, 8, { 4 } }, { 0, 3, { 4, 2 } }, { 1, 3, { 1 } } } },
        /* Without the sign, a key also finds the mirror image in an antisymmetric field. The low
         * half of a number that was rounded to decimal digits takes few values. */
        { 4, 2, 13, { { 0, 16, { 4 } }, { 0, 7, { 4, 2 } }, { 4, 3, { 2, 1 } }, { 0, 4, { 3 } } } },
    };
    return &chains[vtkp_trailing_zeros(value_size)];
}

#endif
