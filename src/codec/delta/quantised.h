/* Components whose floats may change within a bound. All of this needs the default arithmetic. */
#ifndef VTKP_CODEC_DELTA_QUANTISED_H
#define VTKP_CODEC_DELTA_QUANTISED_H

#include "codec/delta/fine_words.h"

void vtkp_put_quantised(struct vtkp_delta_encoder *encoder, const struct vtkp_chunk *chunk,
                        const struct vtkp_quantised_input *input);

/* A component on its way out. */
struct vtkp_quantised_output {
    uint8_t *component, *words;
    const struct vtkp_word_kernels *kernels;
    struct vtkp_lattice lattice;
};

/* Returns whether its words still have to be restored. */
bool vtkp_take_quantised(struct vtkp_delta_decoder *decoder, const struct vtkp_chunk *chunk,
                         struct vtkp_quantised_output *output);
void vtkp_restore_group(const struct vtkp_chunk *chunk, const struct vtkp_quantised_output *group,
                        int count);

#endif
