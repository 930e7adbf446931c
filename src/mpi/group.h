/* The ranks of one collective call, and all that passes between them.
 *
 * No rank may leave a call alone. So whatever can fail on one goes through vtkp_agree() before the
 * next collective step, and a function that takes a group returns the same status on all. */
#ifndef VTKP_MPI_GROUP_H
#define VTKP_MPI_GROUP_H

#include <vtkpress/mpi.h>

#include "context/context.h"

struct vtkp_group {
    vtkp_context *context;
    MPI_Comm comm;
    int rank, size;
    /* Messages name this rank of the caller's communicator, even after the group has been split. */
    int callers_rank;
    int64_t *sizes;        /* The latest scan or gather has left each rank's size here. */
    struct vtkp_call call; /* It is synchronous, and has this rank's share of the threads. */
};

/* Leave the group only if this has succeeded. */
int vtkp_open_group(struct vtkp_group *group, vtkp_context *context, MPI_Comm comm);

/* Frees the group and returns `status`. After a failure, all ranks get rank 0's message, with its
 * path in front unless that is NULL. */
int vtkp_leave_group(struct vtkp_group *group, int status, const char *path);

/* Splits the group: ranks that give the same number form one part, which borrows from `group`. */
int vtkp_split_group(const struct vtkp_group *group, int number, struct vtkp_group *part);
void vtkp_free_group(struct vtkp_group *part);

/* Gives all ranks the status and message of the first that has failed. */
int vtkp_agree(const struct vtkp_group *group, int status);

int vtkp_allreduce(const struct vtkp_group *group, int64_t *values, int64_t count,
                   MPI_Op operation);

/* Replaces each value by its sum over the ranks up to this one. */
int vtkp_inclusive_scan(const struct vtkp_group *group, int64_t *values, int64_t count);

/* Both send from rank 0. The second puts a NUL after the end, and fails if any rank's buffer has
 * run out of memory. */
int vtkp_broadcast(const struct vtkp_group *group, void *bytes, int size);
int vtkp_broadcast_buffer(const struct vtkp_group *group, struct vtkp_buffer *buffer);

/* Replaces what rank 0 has in `all` by the bytes of each rank in turn. */
int vtkp_gather(const struct vtkp_group *group, const void *bytes, size_t size,
                struct vtkp_buffer *all);

/* Adds up the sizes of the ranks before this one, and of all ranks. If any size is negative, the
 * total is -1. */
int vtkp_exclusive_scan(const struct vtkp_group *group, int64_t size, int64_t *before,
                        int64_t *total);

/* Refuses a call before MPI has started or after it has ended, when MPI itself would abort. */
int vtkp_check_running(struct vtkp_error *error);

/* Turns what an MPI function has returned into a status and a message. */
int vtkp_check_mpi(int result, const char *action, struct vtkp_error *error);

/* Does the same for a call among the group's ranks, and reports into its context. */
int vtkp_check_group(const struct vtkp_group *group, int result);

#endif
