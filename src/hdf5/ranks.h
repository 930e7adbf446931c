/* What the processes that write one file do together. This module thus needs no MPI.
 *
 * Each function returns the same status on all ranks. One that takes a buffer fails if that has. */
#ifndef VTKP_HDF5_RANKS_H
#define VTKP_HDF5_RANKS_H

#include "base/buffer.h"

/* Each list has a size for every rank, which is a multiple of 8. The bytes are in that order. */
struct vtkp_h5_messages {
    uint8_t *bytes;
    int64_t *sizes;
};

struct vtkp_h5_ranks {
    int rank, size;
    const void *group;
    int (*agree)(const void *group, int status);
    /* Both replace each word by its sum, which may wrap around, or its minimum over the ranks. */
    int (*sum)(const void *group, int64_t *words, int64_t count);
    int (*minimum)(const void *group, int64_t *words, int64_t count);
    /* The first gives rank 0 the bytes of all ranks in turn, and the second all those of rank 0. */
    int (*gather)(const void *group, struct vtkp_buffer *buffer);
    int (*broadcast)(const void *group, struct vtkp_buffer *buffer);
    int (*exchange)(const void *group, struct vtkp_h5_messages sent,
                    struct vtkp_h5_messages received);
};

/* Those of a process that writes alone, and reports into `error`. It has nothing to exchange. */
struct vtkp_h5_ranks vtkp_single_rank(struct vtkp_error *error);

VTKP_INLINE int vtkp_ranks_agree(const struct vtkp_h5_ranks *all, int status)
{
    const int agreed = all->agree(all->group, status);
    return agreed == VTKP_OK ? status : agreed;
}

#endif
