/* The collective operations of the processes that write one file. mpi_hdf5/ supplies them, so that
 * this module needs no MPI.
 *
 * Each function returns the same status on all ranks. One that takes a buffer fails if the buffer
 * has run out of memory on a rank that sends it. */
#ifndef VTKP_HDF5_RANKS_H
#define VTKP_HDF5_RANKS_H

#include "base/buffer.h"

/* One message for each rank, end to end in the order of the ranks. Each size is a multiple of 8. */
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
    /* `gather` gives rank 0 the bytes of all ranks in turn. `broadcast` gives all ranks the bytes
     * of rank 0. */
    int (*gather)(const void *group, struct vtkp_buffer *buffer);
    int (*broadcast)(const void *group, struct vtkp_buffer *buffer);
    int (*exchange)(const void *group, struct vtkp_h5_messages sent,
                    struct vtkp_h5_messages received);
};

/* Returns the operations of a process that writes alone, and reports into `error`. Its `exchange`
 * is NULL. */
struct vtkp_h5_ranks vtkp_single_rank(struct vtkp_error *error);

VTKP_INLINE int vtkp_ranks_agree(const struct vtkp_h5_ranks *all, int status)
{
    const int agreed = all->agree(all->group, status);
    return agreed == VTKP_OK ? status : agreed;
}

#endif
