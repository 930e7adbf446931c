/* Chooses the lattice on which one component of a chunk is quantised. */
#ifndef VTKP_CODEC_DELTA_LATTICE_H
#define VTKP_CODEC_DELTA_LATTICE_H

#include "codec/delta/coder.h"

/* Interpolation works on a lattice that is finer than the bound needs, by this many bits. With
 * fewer, rounding its predictions adds noise; more gain nothing and narrow the range. */
enum { VTKP_FINE_BITS = 4 };

struct vtkp_quantiser {
    struct vtkp_lattice fine;
    double max_error, fill; /* Both are exact in the type. */
    /* The second is infinite if the sample has a value that must become an exception. */
    double sampled_low, sampled_high;
    int word_size;
    /* Only the coarse lattice will do: the bound is too near the precision of the type for the fine
     * one, or the values must stay as they are. */
    bool is_tight;
};

/* Returns false if the values are better kept exact. It needs the default arithmetic. */
bool vtkp_choose_quantiser(const struct vtkp_chunk *chunk, const uint8_t *component,
                           struct vtkp_quantiser *quantiser);

/* Makes a quantiser serve one more component. Returns false if that is too near the limits of its
 * type or its words to share a lattice. */
bool vtkp_join_quantisers(struct vtkp_quantiser *joined, const struct vtkp_quantiser *more);

/* Gives a quantiser words of 2 bytes around an origin, unless its sample would not fit them. */
bool vtkp_shorten_quantiser(struct vtkp_quantiser *quantiser);

/* Returns whether values whose fine words lie in the range must all keep the bound and miss the
 * fill value, so that none has to be checked. */
bool vtkp_is_safe(const struct vtkp_quantiser *quantiser, int type, struct vtkp_word_range range);

#endif
