#include "mpi/group.h"

#include <stdlib.h>

#include "base/process.h"
#include "base/words.h"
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

int vtkp_check_group(const struct vtkp_group *group, int result)
{
    return vtkp_check_mpi(result, "reach the other ranks", &group->context->error);
}

/* MPI's own waiting spins, and would take the core from a thread that compresses. */
static void poll_until_ended(MPI_Request request)
{
    int has_ended = 0;
    for (unsigned idle = 0;
         MPI_Request_get_status(request, &has_ended, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
         !has_ended;)
        vtkp_back_off(&idle);
}

static int await(const struct vtkp_group *group, int started, MPI_Request *request)
{
    poll_until_ended(*request);
    int ended = MPI_Wait(request, MPI_STATUS_IGNORE);
    return vtkp_check_group(group, started == MPI_SUCCESS ? ended : started);
}

int vtkp_allreduce(const struct vtkp_group *group, int64_t *values, int64_t count, MPI_Op operation)
{
    MPI_Request request = MPI_REQUEST_NULL;
    return await(group,
                 MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, operation,
                                group->comm, &request),
                 &request);
}

int vtkp_inclusive_scan(const struct vtkp_group *group, int64_t *values, int64_t count)
{
    return vtkp_check_group(
        group, MPI_Scan(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, MPI_SUM, group->comm));
}

static int broadcast_from(const struct vtkp_group *group, int sender, void *bytes, int size)
{
    MPI_Request request = MPI_REQUEST_NULL;
    return await(group, MPI_Ibcast(bytes, size, MPI_BYTE, sender, group->comm, &request), &request);
}

int vtkp_broadcast(const struct vtkp_group *group, void *bytes, int size)
{
    return broadcast_from(group, 0, bytes, size);
}

int vtkp_agree(const struct vtkp_group *group, int status)
{
    struct vtkp_error *error = &group->context->error;
    int64_t first = status == VTKP_OK ? group->size : group->rank;
    VTKP_TRY(vtkp_allreduce(group, &first, 1, MPI_MIN));
    if (first == group->size)
        return status;
    if (first == group->rank && !vtkp_starts_with(error->message, RANK_PREFIX))
        vtkp_blame(error, status, RANK_PREFIX "%d", group->callers_rank);
    error->status = status;
    VTKP_TRY(broadcast_from(group, (int)first, error, sizeof *error));
    return error->status;
}

static int check_count(int64_t size, struct vtkp_error *error)
{
    if (size > INT32_MAX)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "describing the pieces takes over 2 GiB; write more files");
    return VTKP_OK;
}

int vtkp_broadcast_buffer(const struct vtkp_group *group, struct vtkp_buffer *buffer)
{
    struct vtkp_error *error = &group->context->error;
    int64_t size = (int64_t)buffer->size;
    VTKP_TRY(vtkp_broadcast(group, &size, sizeof size));
    VTKP_TRY(check_count(size, error));
    buffer->size = group->rank == 0 ? buffer->size : 0;
    vtkp_buffer_reserve(buffer, (size_t)size - buffer->size + 1);
    VTKP_TRY(vtkp_agree(group, vtkp_buffer_status(buffer, error)));
    buffer->size = (size_t)size;
    buffer->bytes[size] = 0;
    return vtkp_broadcast(group, buffer->bytes, (int)size);
}

int vtkp_exclusive_scan(const struct vtkp_group *group, int64_t size, int64_t *before,
                        int64_t *total)
{
    MPI_Request request = MPI_REQUEST_NULL;
    *before = *total = 0;
    VTKP_TRY(await(
        group,
        MPI_Iallgather(&size, 1, MPI_INT64_T, group->sizes, 1, MPI_INT64_T, group->comm, &request),
        &request));
    for (int rank = 0; rank < group->size && *total >= 0; rank++) {
        *before = rank == group->rank ? *total : *before;
        *total = group->sizes[rank] < 0 ? -1 : *total + group->sizes[rank];
    }
    return VTKP_OK;
}

int vtkp_gather(const struct vtkp_group *group, const void *bytes, size_t size,
                struct vtkp_buffer *all)
{
    vtkp_context *context = group->context;
    int64_t before, total;
    VTKP_TRY(vtkp_exclusive_scan(group, (int64_t)size, &before, &total));
    VTKP_TRY(check_count(total, &context->error));
    int ranks = group->rank == 0 ? group->size : 0;
    int *counts = vtkp_allocate_zeros(&context->allocator, ranks + 1, 2 * sizeof(int));
    bool has_memory = counts && vtkp_buffer_reuse(all, ranks ? (size_t)total : 0);
    int status = vtkp_agree(group, has_memory ? VTKP_OK : VTKP_OUT_OF_MEMORY(&context->error));
    if (status == VTKP_OK && has_memory) {
        int *starts = counts + ranks;
        for (int rank = 0; rank < ranks; rank++) {
            counts[rank] = (int)group->sizes[rank];
            starts[rank + 1] = starts[rank] + counts[rank];
        }
        all->size = (size_t)starts[ranks];
        status = vtkp_check_group(group, MPI_Gatherv(bytes, (int)size, MPI_BYTE, all->bytes, counts,
                                                     starts, MPI_BYTE, 0, group->comm));
    }
    vtkp_release(&context->allocator, counts);
    return status;
}

/* Gives this rank its share of the node's threads. A core that n ranks may run on counts as 1/n for
 * each of them. */
static int share_threads(struct vtkp_group *group)
{
    enum { WHOLE_CORE = 1 << 20 };
    struct vtkp_group node = *group;
    struct vtkp_cpu_set cpus = vtkp_team_cpus();
    cpus = vtkp_count_cpus(&cpus) > 0 ? cpus : vtkp_own_cpus();
    int64_t users[VTKP_MOST_CPUS], share = 0;
    for (int cpu = 0; cpu < VTKP_MOST_CPUS; cpu++)
        users[cpu] = vtkp_has_cpu(&cpus, cpu);
    VTKP_TRY(vtkp_check_group(group, MPI_Comm_split_type(group->comm, MPI_COMM_TYPE_SHARED, 0,
                                                         MPI_INFO_NULL, &node.comm)));
    int status = vtkp_allreduce(&node, users, VTKP_MOST_CPUS, MPI_SUM);
    MPI_Comm_free(&node.comm);
    VTKP_TRY(status);
    for (int cpu = 0; cpu < VTKP_MOST_CPUS; cpu++)
        share += vtkp_has_cpu(&cpus, cpu) ? vtkp_divide_up(WHOLE_CORE, users[cpu]) : 0;
    if (group->call.threads == 0 && !getenv("OMP_NUM_THREADS"))
        group->call.threads = (int)VTKP_MIN(VTKP_MAX(share / WHOLE_CORE, 1), vtkp_team_size(0));
    return VTKP_OK;
}

int vtkp_check_running(struct vtkp_error *error)
{
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return VTKP_REFUSE(error, "MPI is %s", has_ended ? "finalized" : "not initialized");
    return VTKP_OK;
}

/* What fails here does so on every rank, or leaves no way to tell the others. */
static int find_ranks(struct vtkp_group *group)
{
    struct vtkp_error *error = &group->context->error;
    int joins_two;
    VTKP_TRY(vtkp_check_running(error));
    if (group->comm == MPI_COMM_NULL)
        return VTKP_REFUSE(error, "the communicator is MPI_COMM_NULL");
    VTKP_TRY(vtkp_check_group(group, MPI_Comm_test_inter(group->comm, &joins_two)));
    if (joins_two)
        return VTKP_REFUSE(error, "the communicator must not be an intercommunicator");
    MPI_Comm_rank(group->comm, &group->rank);
    group->callers_rank = group->rank;
    return vtkp_check_group(group, MPI_Comm_size(group->comm, &group->size));
}

int vtkp_open_group(struct vtkp_group *group, vtkp_context *context, MPI_Comm comm)
{
    if (!context) {
        vtkp_context placeholder = { .error = { VTKP_ERROR_ARGUMENT, "the context is NULL" } };
        struct vtkp_group without = { &placeholder, .comm = comm };
        if (find_ranks(&without) == VTKP_OK)
            vtkp_leave_group(&without, vtkp_agree(&without, VTKP_ERROR_ARGUMENT), NULL);
        return VTKP_ERROR_ARGUMENT;
    }
    *group = (struct vtkp_group){ context, comm, .call = vtkp_call_of(context) };
    group->call.mode = VTKP_MODE_SYNC;
    VTKP_TRY(find_ranks(group));
    group->sizes = vtkp_allocate_zeros(&context->allocator, group->size, sizeof *group->sizes);
    int status = vtkp_agree(group, group->sizes ? VTKP_OK : VTKP_OUT_OF_MEMORY(&context->error));
    if (status == VTKP_OK)
        status = share_threads(group);
    return status == VTKP_OK ? status : vtkp_leave_group(group, status, NULL);
}

int vtkp_leave_group(struct vtkp_group *group, int status, const char *path)
{
    struct vtkp_error *error = &group->context->error;
    vtkp_release(&group->context->allocator, group->sizes);
    if (status == VTKP_OK)
        return status;
    if (path && *path)
        vtkp_blame(error, status, "%s", path);
    VTKP_TRY(vtkp_broadcast(group, error, sizeof *error));
    return status;
}

int vtkp_split_group(const struct vtkp_group *group, int number, struct vtkp_group *part)
{
    *part = *group;
    VTKP_TRY(
        vtkp_check_group(group, MPI_Comm_split(group->comm, number, group->rank, &part->comm)));
    MPI_Comm_rank(part->comm, &part->rank);
    MPI_Comm_size(part->comm, &part->size);
    return VTKP_OK;
}

void vtkp_free_group(struct vtkp_group *part)
{
    MPI_Comm_free(&part->comm);
}
