/* An index of steps, in any format, that is valid at every moment.
 *
 * It is padded with spaces before its end, and a new step is one small write into those. When
 * the padding runs out, the file is replaced by a copy with twice the size, so the cost of a step
 * does not grow with their number. */
#ifndef VTKP_SERIES_STEP_INDEX_H
#define VTKP_SERIES_STEP_INDEX_H

#include "series/guard.h"
#include "series/index_format.h"

struct vtkp_step_index {
    const struct vtkp_index_format *format;
    const char *path;
    const struct vtkp_allocator *allocator;
    struct vtkp_error *error;
    int64_t used, padding_end; /* The padding lies between these positions in the file. */
    int64_t steps;    /* any beyond these in the file were reported as failed, and are dropped */
    double last_time; /* the latest of those steps */
    struct vtkp_index_guard guard;
};

/* Becomes the only writer of the index, or fails before it has changed anything. The path is
 * borrowed. vtkp_index_free() must follow in either case. */
int vtkp_index_claim(struct vtkp_step_index *index, const char *path,
                     const struct vtkp_allocator *allocator, struct vtkp_error *error);
void vtkp_index_free(struct vtkp_step_index *index);

/* Fails if another writer has changed the index, and so may own the next step's file. Appending and
 * trimming check this themselves. */
int vtkp_index_check(struct vtkp_step_index *index);

/* Decides whether a step stays. */
typedef bool (*vtkp_step_filter)(void *user, const struct vtkp_listed_step *step);

/* Replaces the file by one with the steps that `keep` passes. A NULL filter starts afresh. */
int vtkp_index_start(struct vtkp_step_index *index, vtkp_step_filter keep, void *user, bool sync);

/* Replaces any steps of the latest time, if it has that too. */
int vtkp_index_append(struct vtkp_step_index *index, const char *file, double time, bool sync);

/* Removes the padding. */
int vtkp_index_trim(struct vtkp_step_index *index, bool sync);

#endif
