/* Compares the start of the search with the usual draft, so that a futile search ends early. */
#ifndef VTKP_DEFLATE_SEARCH_PROGRESS_H
#define VTKP_DEFLATE_SEARCH_PROGRESS_H

#include "deflate/kernels.h"
#include "deflate/search/index.h"

struct vtkp_usual_draft {
    const struct vtkp_tokens *tokens;
    const struct vtkp_codes *codes;
    uint32_t bits;
};

struct vtkp_search_trial {
    const struct vtkp_kernels *kernels;
    const struct vtkp_index *index;
    const struct vtkp_usual_draft *usual;
    uint32_t begin, end; /* of the segment */
    uint32_t due;        /* There is no verdict before this position. */
};

struct vtkp_search_trial vtkp_begin_trial(const struct vtkp_kernels *kernels,
                                          const struct vtkp_index *index,
                                          const struct vtkp_usual_draft *usual, uint32_t begin,
                                          uint32_t end);

/* The search has got to `position` with `bits` and the symbols of `histogram`. `is_sparse` says
 * that it has lately found little. */
bool vtkp_should_give_up(struct vtkp_search_trial *trial, const struct vtkp_histogram *histogram,
                         uint32_t bits, uint32_t position, bool is_sparse);

#endif
