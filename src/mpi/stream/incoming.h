/* Makes one dataset of the descriptions that a consumer rank gets for a step. */
#ifndef VTKP_MPI_STREAM_INCOMING_H
#define VTKP_MPI_STREAM_INCOMING_H

#include "mpi/stream/received.h"

struct vtkp_incoming_array {
    struct vtkp_received *received; /* The list holds it. */
    bool travels;                   /* Its bytes come with this step. */
    bool needs_memory;              /* It must be expanded as soon as they arrive. */
};

/* What one solver rank sends. */
struct vtkp_contribution {
    struct vtkp_buffer description;
    /* Both are lists of vtkp_incoming_array: for the step that is arriving, and for the latest one
     * that has arrived whole. */
    struct vtkp_buffer arrays, earlier_arrays;
};

VTKP_INLINE int64_t vtkp_incoming_count(const struct vtkp_buffer *arrays)
{
    return (int64_t)(arrays->size / sizeof(struct vtkp_incoming_array));
}

VTKP_INLINE struct vtkp_incoming_array *vtkp_incoming_at(const struct vtkp_buffer *arrays,
                                                         int64_t index)
{
    return (struct vtkp_incoming_array *)(void *)arrays->bytes + index;
}

/* Empties such a list. */
void vtkp_drop_incoming(struct vtkp_buffer *arrays);

/* Fills the lists `arrays`, and makes a dataset of them. It reads no values, which are yet to come.
 * The first description gives the tree, and does so even if `count` is 0. */
int vtkp_unpack_step(vtkp_context *context, struct vtkp_contribution *contributions, int count,
                     double time, vtkp_dataset **dataset);

#endif
