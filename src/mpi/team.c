#include "mpi/team.h"

#include <stdlib.h>

#include "base/process.h"
#include "parallel/pool.h"

#define RANK_PREFIX "rank "

int vtkp_check_mpi(int result, const char *action, struct vtkp_error *error)
{
    if (result == MPI_SUCCESS)
        return VTKP_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(result, text, &length);
    return VTKP_FAIL(error, VTKP_ERROR_IO, "cannot %s: %s", action, text);
}

static int check(const struct vtkp_team *team, int result)
{
    return vtkp_check_mpi(result, "reach the other ranks", &team->context->error);
}

/* MPI's own waiting spins, and would take the core from a thread that compresses. */
static void doze_until_ended(MPI_Request request)
{
    int has_ended = 0;
    for (unsigned idle = 0;
         MPI_Request_get_status(request, &has_ended, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
         !has_ended;)
        vtkp_back_off(&idle);
}

static int await(const struct vtkp_team *team, int started, MPI_Request *request)
{
    doze_until_ended(*request);
    int ended = MPI_Wait(request, MPI_STATUS_IGNORE);
    return check(team, started == MPI_SUCCESS ? ended : started);
}

int vtkp_combine(const struct vtkp_team *team, int64_t *values, int64_t count, MPI_Op operation)
{
    MPI_Request request = MPI_REQUEST_NULL;
    return await(team,
                 MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, operation,
                                team->comm, &request),
                 &request);
}

static int broadcast_from(const struct vtkp_team *team, int sender, void *bytes, int size)
{
    MPI_Request request = MPI_REQUEST_NULL;
    return await(team, MPI_Ibcast(bytes, size, MPI_BYTE, sender, team->comm, &request), &request);
}

int vtkp_broadcast(const struct vtkp_team *team, void *bytes, int size)
{
    return broadcast_from(team, 0, bytes, size);
}

int vtkp_agree(const struct vtkp_team *team, int status)
{
    struct vtkp_error *error = &team->context->error;
    int64_t first = status == VTKP_OK ? team->size : team->rank;
    VTKP_TRY(vtkp_combine(team, &first, 1, MPI_MIN));
    if (first == team->size)
        return status;
    if (first == team->rank && strncmp(error->message, RANK_PREFIX, strlen(RANK_PREFIX)) != 0)
        vtkp_blame(error, status, RANK_PREFIX "%d", team->callers_rank);
    error->status = status;
    VTKP_TRY(broadcast_from(team, (int)first, error, sizeof *error));
    return error->status;
}

static int check_count(int64_t size, struct vtkp_error *error)
{
    if (size > INT32_MAX)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "describing the pieces takes over 2 GiB; write more files");
    return VTKP_OK;
}

int vtkp_broadcast_buffer(const struct vtkp_team *team, struct vtkp_buffer *buffer)
{
    struct vtkp_error *error = &team->context->error;
    int64_t size = (int64_t)buffer->size;
    VTKP_TRY(vtkp_broadcast(team, &size, sizeof size));
    VTKP_TRY(check_count(size, error));
    buffer->size = team->rank == 0 ? buffer->size : 0;
    vtkp_buffer_room(buffer, (size_t)size - buffer->size + 1);
    VTKP_TRY(vtkp_agree(team, vtkp_buffer_status(buffer, error)));
    buffer->size = (size_t)size;
    buffer->bytes[size] = 0;
    return vtkp_broadcast(team, buffer->bytes, (int)size);
}

int vtkp_line_up(const struct vtkp_team *team, int64_t size, int64_t *before, int64_t *total)
{
    MPI_Request request = MPI_REQUEST_NULL;
    *before = *total = 0;
    VTKP_TRY(await(
        team,
        MPI_Iallgather(&size, 1, MPI_INT64_T, team->sizes, 1, MPI_INT64_T, team->comm, &request),
        &request));
    for (int rank = 0; rank < team->size && *total >= 0; rank++) {
        *before = rank == team->rank ? *total : *before;
        *total = team->sizes[rank] < 0 ? -1 : *total + team->sizes[rank];
    }
    return VTKP_OK;
}

int vtkp_gather(const struct vtkp_team *team, const void *bytes, size_t size,
                struct vtkp_buffer *all)
{
    vtkp_context *context = team->context;
    int64_t before, total;
    VTKP_TRY(vtkp_line_up(team, (int64_t)size, &before, &total));
    VTKP_TRY(check_count(total, &context->error));
    int ranks = team->rank == 0 ? team->size : 0;
    int *counts = vtkp_allocate_zeros(&context->allocator, ranks + 1, 2 * sizeof(int));
    bool has_room = counts && vtkp_buffer_reuse(all, ranks ? (size_t)total : 0);
    int status = vtkp_agree(team, has_room ? VTKP_OK : VTKP_OUT_OF_MEMORY(&context->error));
    if (status == VTKP_OK && has_room) {
        int *starts = counts + ranks;
        for (int rank = 0; rank < ranks; rank++) {
            counts[rank] = (int)team->sizes[rank];
            starts[rank + 1] = starts[rank] + counts[rank];
        }
        all->size = (size_t)starts[ranks];
        status = check(team, MPI_Gatherv(bytes, (int)size, MPI_BYTE, all->bytes, counts, starts,
                                         MPI_BYTE, 0, team->comm));
    }
    vtkp_release(&context->allocator, counts);
    return status;
}

/* Each core counts for a rank as one over the number of ranks that may run there. */
static int share_threads(const struct vtkp_team *team)
{
    enum { WHOLE_CORE = 1 << 20 };
    struct vtkp_team node = *team;
    struct vtkp_cpu_set cpus = vtkp_team_cpus();
    cpus = vtkp_count_cpus(&cpus) > 0 ? cpus : vtkp_own_cpus();
    int64_t users[VTKP_MOST_CPUS], share = 0;
    for (int cpu = 0; cpu < VTKP_MOST_CPUS; cpu++)
        users[cpu] = vtkp_has_cpu(&cpus, cpu);
    VTKP_TRY(check(
        team, MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node.comm)));
    int status = vtkp_combine(&node, users, VTKP_MOST_CPUS, MPI_SUM);
    MPI_Comm_free(&node.comm);
    VTKP_TRY(status);
    for (int cpu = 0; cpu < VTKP_MOST_CPUS; cpu++)
        share += vtkp_has_cpu(&cpus, cpu) ? vtkp_divide_up(WHOLE_CORE, users[cpu]) : 0;
    struct vtkp_options *options = &team->context->options;
    if (vtkp_option(options, VTKP_OPT_THREADS) > 0 || getenv("OMP_NUM_THREADS"))
        return VTKP_OK;
    int64_t threads = VTKP_MIN(VTKP_MAX(share / WHOLE_CORE, 1), vtkp_team_size(0));
    return vtkp_set_int(team->context, VTKP_OPT_THREADS, threads);
}

/* What fails here does so on every rank, or leaves no way to tell the others. */
static int find_ranks(struct vtkp_team *team)
{
    struct vtkp_error *error = &team->context->error;
    int has_started, has_ended, joins_two;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return VTKP_REFUSE(error, "MPI is %s", has_ended ? "finalized" : "not initialized");
    if (team->comm == MPI_COMM_NULL)
        return VTKP_REFUSE(error, "the communicator is MPI_COMM_NULL");
    VTKP_TRY(check(team, MPI_Comm_test_inter(team->comm, &joins_two)));
    if (joins_two)
        return VTKP_REFUSE(error, "an intercommunicator cannot write a file");
    MPI_Comm_rank(team->comm, &team->rank);
    team->callers_rank = team->rank;
    return check(team, MPI_Comm_size(team->comm, &team->size));
}

int vtkp_open_team(struct vtkp_team *team, vtkp_context *context, MPI_Comm comm)
{
    if (!context) {
        vtkp_context stand_in = { .error = { VTKP_ERROR_ARGUMENT, "the context is NULL" } };
        struct vtkp_team without = { &stand_in, .comm = comm };
        if (find_ranks(&without) == VTKP_OK)
            vtkp_leave_team(&without, vtkp_agree(&without, VTKP_ERROR_ARGUMENT), NULL);
        return VTKP_ERROR_ARGUMENT;
    }
    *team = (struct vtkp_team){ context, comm, .callers_options = context->options };
    VTKP_TRY(find_ranks(team));
    team->sizes = vtkp_allocate_zeros(&context->allocator, team->size, sizeof *team->sizes);
    int status = vtkp_agree(team, team->sizes ? vtkp_set_int(context, VTKP_OPT_MODE, VTKP_MODE_SYNC)
                                              : VTKP_OUT_OF_MEMORY(&context->error));
    if (status == VTKP_OK)
        status = share_threads(team);
    return status == VTKP_OK ? status : vtkp_leave_team(team, status, NULL);
}

int vtkp_leave_team(struct vtkp_team *team, int status, const char *path)
{
    struct vtkp_error *error = &team->context->error;
    team->context->options = team->callers_options;
    vtkp_release(&team->context->allocator, team->sizes);
    if (status == VTKP_OK)
        return status;
    if (path && *path)
        vtkp_blame(error, status, "%s", path);
    VTKP_TRY(vtkp_broadcast(team, error, sizeof *error));
    return status;
}

int vtkp_split_team(const struct vtkp_team *team, int number, struct vtkp_team *group)
{
    *group = *team;
    VTKP_TRY(check(team, MPI_Comm_split(team->comm, number, team->rank, &group->comm)));
    MPI_Comm_rank(group->comm, &group->rank);
    MPI_Comm_size(group->comm, &group->size);
    return VTKP_OK;
}

void vtkp_free_group(struct vtkp_team *group)
{
    MPI_Comm_free(&group->comm);
}
