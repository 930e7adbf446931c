/* Divides the ranks of one launch into a solver and its consumers. */
#include <vtkpress/stream.h>

#include "mpi/group.h"

static int check_arguments(struct vtkp_error *error, int side, bool has_places)
{
    if (side != VTKP_STREAM_SOLVER && side != VTKP_STREAM_CONSUMER)
        return VTKP_REFUSE(error, "unknown side %d", side);
    return has_places ? VTKP_OK : VTKP_REFUSE(error, "the place for a communicator is NULL");
}

static int split(const struct vtkp_group *world, int side, MPI_Comm *comm, MPI_Comm *intercomm)
{
    struct vtkp_error *error = world->call.error;
    const bool is_solver = side == VTKP_STREAM_SOLVER;
    int64_t first[] = { is_solver ? world->rank : world->size,
                        is_solver ? world->size : world->rank };
    VTKP_TRY(vtkp_allreduce(world, first, 2, MPI_MIN));
    if (first[0] == world->size || first[1] == world->size)
        return VTKP_REFUSE(error, "no rank is a %s", is_solver ? "consumer" : "solver");
    /* The first ranks of the two sides meet in a copy, where no message of the caller's can be. */
    MPI_Comm bridge;
    VTKP_TRY(vtkp_check_mpi(MPI_Comm_dup(world->comm, &bridge), "split the ranks", error));
    int result = MPI_Comm_split(bridge, side, world->rank, comm);
    if (result == MPI_SUCCESS)
        result = MPI_Intercomm_create(*comm, 0, bridge, (int)first[is_solver], 0, intercomm);
    MPI_Comm_free(&bridge);
    return vtkp_check_mpi(result, "split the ranks", error);
}

int vtkp_stream_split(vtkp_context *context, MPI_Comm world, int side, MPI_Comm *comm,
                      MPI_Comm *intercomm)
{
    if (comm)
        *comm = MPI_COMM_NULL;
    if (intercomm)
        *intercomm = MPI_COMM_NULL;
    struct vtkp_group group;
    VTKP_TRY(vtkp_open_group(&group, context, world));
    int status = vtkp_agree(&group, check_arguments(group.call.error, side, comm && intercomm));
    if (status == VTKP_OK && comm && intercomm)
        status = split(&group, side, comm, intercomm);
    return vtkp_leave_group(&group, status, NULL);
}
