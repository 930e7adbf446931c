/* Turns the floats of a chunk's components into words on a fine lattice. It needs the default
 * arithmetic. */
#ifndef VTKP_CODEC_DELTA_FINE_WORDS_H
#define VTKP_CODEC_DELTA_FINE_WORDS_H

#include "codec/delta/lattice.h"

/* A component on its way into a chunk. */
struct vtkp_quantised_input {
    const uint8_t *component;
    struct vtkp_quantiser quantiser;
    uint8_t *fine_words;
    struct vtkp_word_range range;
};

/* Makes the fine words of each, and a range that holds them. It may give all one quantiser. */
void vtkp_quantise_group(int cpu, const struct vtkp_chunk *chunk,
                         struct vtkp_quantised_input *group, int count);

#endif
