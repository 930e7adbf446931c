/* The ranks of one collective call, and all that passes between them.
 *
 * No rank may leave a call alone. So whatever can fail on one goes through vtkp_agree() before the
 * next collective step, and a function that takes a team returns the same status on all. */
#ifndef VTKP_MPI_TEAM_H
#define VTKP_MPI_TEAM_H

#include <vtkpress/mpi.h>

#include "block/context.h"

struct vtkp_team {
    vtkp_context *context;
    MPI_Comm comm;
    int rank, size;
    int callers_rank; /* for messages */
    int64_t *sizes;   /* room for one per rank */
    struct vtkp_options callers_options;
};

/* Until the team is left, the context writes at once, and on this rank's share of the threads.
 * Leave it only after a success. */
int vtkp_open_team(struct vtkp_team *team, vtkp_context *context, MPI_Comm comm);

/* Returns `status`, with rank 0's path, unless that is NULL, before the message. */
int vtkp_leave_team(struct vtkp_team *team, int status, const char *path);

/* Of the ranks that give the same number. It borrows from `team`. */
int vtkp_split_team(const struct vtkp_team *team, int number, struct vtkp_team *group);
void vtkp_free_group(struct vtkp_team *group);

/* Gives all ranks the status and message of the first that has failed. */
int vtkp_agree(const struct vtkp_team *team, int status);

int vtkp_combine(const struct vtkp_team *team, int64_t *values, int64_t count, MPI_Op operation);

/* From rank 0. The second leaves a NUL after the end, and fails if rank 0's buffer has. */
int vtkp_broadcast(const struct vtkp_team *team, void *bytes, int size);
int vtkp_broadcast_buffer(const struct vtkp_team *team, struct vtkp_buffer *buffer);

/* Replaces what rank 0 has in `all` by the bytes of each rank in turn. */
int vtkp_gather(const struct vtkp_team *team, const void *bytes, size_t size,
                struct vtkp_buffer *all);

/* Lines up one stretch per rank. If any gives a negative size, so is the total. */
int vtkp_line_up(const struct vtkp_team *team, int64_t size, int64_t *before, int64_t *total);

/* For what an MPI function returns. */
int vtkp_check_mpi(int result, const char *action, struct vtkp_error *error);

#endif
