/* The one way into the pipeline: turns the input of each entry into its plan. */
#ifndef VTKP_BLOCK_PREPARE_H
#define VTKP_BLOCK_PREPARE_H

#include "block/entry.h"

/* Lets several preparations, such as those of MPI ranks, come to the same decisions. A hook gets
 * the status so far, and ends the preparation if it returns a failure. */
struct vtkp_agreement {
    /* Widens the ranges of the plans to those of the whole arrays. It may be NULL. */
    int (*join_ranges)(void *state, int status, const struct vtkp_contents *contents);
    /* Replaces the time that compression saves in these arrays by what it saves in the file. */
    int (*sum_gain)(void *state, int status, int64_t *gain);
    void *state;
};

/* Measures ranges, chooses methods and cuts blocks. It turns the codec of the settings off if
 * sink-speed finds that the file is written sooner without. `agreement` may be NULL. */
int vtkp_prepare(const struct vtkp_call *call, struct vtkp_contents *contents,
                 const struct vtkp_agreement *agreement);

/* Encodes the prepared entries that have an empty cache, so that their values are no longer read.
 */
int vtkp_fill_caches(const struct vtkp_call *call, const struct vtkp_contents *contents);

#endif
