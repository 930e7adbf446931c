#include "mpi/stream/channel.h"

#include "base/process.h"
#include "block/digest.h"

/* This number must change whenever the messages or the records do. It also reveals a peer with
 * another byte order. */
#define PROTOCOL INT64_C(0x76746B7073000001)

static int check(int result, struct vtkp_error *error)
{
    return vtkp_check_mpi(result, "reach the other side of the stream", error);
}

static int64_t host_of_this_rank(void)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(name, &length);
    return (int64_t)vtkp_digest_bytes((struct vtkp_digest){ { 0, 0 } }, name, (size_t)length)
        .words[0];
}

/* Consecutive solver ranks share a consumer, so that pieces keep their order. */
static void find_peers(struct vtkp_channel *channel, enum vtkp_stream_side side)
{
    const bool is_solver = side == VTKP_STREAM_SOLVER;
    int rank;
    MPI_Comm_rank(channel->intercomm, &rank);
    MPI_Comm_size(channel->intercomm, is_solver ? &channel->solvers : &channel->consumers);
    MPI_Comm_remote_size(channel->intercomm, is_solver ? &channel->consumers : &channel->solvers);
    const int64_t solvers = channel->solvers, consumers = channel->consumers;
    channel->first_peer =
        (int)(is_solver ? rank * consumers / solvers : vtkp_divide_up(rank * solvers, consumers));
    channel->peers =
        is_solver ? 1 : (int)vtkp_divide_up((rank + 1) * solvers, consumers) - channel->first_peer;
}

static bool is_intercommunicator(MPI_Comm comm)
{
    struct vtkp_error ignored; /* Opening the group reports it. */
    int joins_two = 0;
    if (vtkp_check_running(&ignored) == VTKP_OK && comm != MPI_COMM_NULL)
        MPI_Comm_test_inter(comm, &joins_two);
    return joins_two;
}

static int check_communicators(const struct vtkp_channel *channel, const struct vtkp_group *group)
{
    if (!channel->is_open)
        return VTKP_REFUSE(group->call.error,
                           "a stream needs an intercommunicator, as from vtkp_stream_split() or "
                           "MPI_Comm_spawn()");
    MPI_Group own, local;
    int likeness;
    MPI_Comm_group(group->comm, &own);
    MPI_Comm_group(channel->intercomm, &local);
    MPI_Group_compare(own, local, &likeness);
    MPI_Group_free(&own);
    MPI_Group_free(&local);
    return likeness == MPI_IDENT
               ? VTKP_OK
               : VTKP_REFUSE(group->call.error, "the communicator must have the ranks of this side "
                                                "of the intercommunicator, in the same order");
}

int vtkp_open_channel(struct vtkp_channel *channel, vtkp_context *context, MPI_Comm comm,
                      MPI_Comm intercomm, enum vtkp_stream_side side)
{
    *channel = (struct vtkp_channel){ intercomm, is_intercommunicator(intercomm),
                                      .blank.protocol = PROTOCOL };
    if (channel->is_open) {
        find_peers(channel, side);
        channel->blank.host = host_of_this_rank();
    }
    struct vtkp_group group;
    VTKP_TRY(vtkp_open_group(&group, context, comm));
    return vtkp_leave_group(&group, vtkp_agree(&group, check_communicators(channel, &group)), NULL);
}

static int size_of_control(const struct vtkp_control *control)
{
    return (int)(offsetof(struct vtkp_control, error.message) + strlen(control->error.message) + 1);
}

int vtkp_send_control(const struct vtkp_channel *channel, int peer, enum vtkp_tag tag,
                      const struct vtkp_control *control, MPI_Request *request,
                      struct vtkp_error *error)
{
    /* Once LAST has been matched, so have all before it, even those whose request was freed. */
    return check((tag == VTKP_TAG_LAST ? MPI_Issend : MPI_Isend)(
                     control, size_of_control(control), MPI_BYTE, channel->first_peer + peer,
                     (int)tag, channel->intercomm, request),
                 error);
}

int vtkp_say_ready(const struct vtkp_channel *channel, int peer, struct vtkp_error *error)
{
    MPI_Request request;
    VTKP_TRY(vtkp_send_control(channel, peer, VTKP_TAG_READY, &channel->blank, &request, error));
    return check(MPI_Request_free(&request), error);
}

int vtkp_peek(const struct vtkp_channel *channel, int peer, int *tag, struct vtkp_error *error)
{
    /* A probe may look first and fetch what has arrived afterwards, so one alone can miss it. */
    enum { PROBES = 2 };
    MPI_Status status;
    int has_one = 0;
    for (int i = 0; i < PROBES && !has_one; i++)
        VTKP_TRY(check(MPI_Iprobe(channel->first_peer + peer, MPI_ANY_TAG, channel->intercomm,
                                  &has_one, &status),
                       error));
    *tag = has_one ? status.MPI_TAG : -1;
    return VTKP_OK;
}

int vtkp_await_message(const struct vtkp_channel *channel, int peer, int *tag,
                       struct vtkp_error *error)
{
    for (unsigned idle = 0;; vtkp_back_off(&idle)) {
        VTKP_TRY(vtkp_peek(channel, peer, tag, error));
        if (*tag >= 0)
            return VTKP_OK;
    }
}

static int receive_now(const struct vtkp_channel *channel, int peer, void *bytes, int capacity,
                       struct vtkp_error *error)
{
    return check(MPI_Recv(bytes, capacity, MPI_BYTE, channel->first_peer + peer, MPI_ANY_TAG,
                          channel->intercomm, MPI_STATUS_IGNORE),
                 error);
}

int vtkp_receive_control(const struct vtkp_channel *channel, int peer, struct vtkp_control *control,
                         struct vtkp_error *error)
{
    control->protocol = 0;
    VTKP_TRY(receive_now(channel, peer, control, sizeof *control, error));
    if (control->protocol != PROTOCOL) {
        *control = channel->blank;
        vtkp_set_error(&control->error, VTKP_ERROR_UNSUPPORTED,
                       "it has another version of vtkpress or another byte order, or something "
                       "else has used the intercommunicator");
    }
    return VTKP_OK;
}

int vtkp_reserve_requests(struct vtkp_requests *requests, int64_t count, struct vtkp_error *error)
{
    requests->ended = 0;
    vtkp_buffer_reuse(&requests->list, (size_t)count * sizeof(MPI_Request));
    return vtkp_buffer_status(&requests->list, error);
}

static MPI_Request *request_at(const struct vtkp_requests *requests, size_t index)
{
    return (MPI_Request *)(void *)requests->list.bytes + index;
}

MPI_Request *vtkp_next_request(struct vtkp_requests *requests)
{
    MPI_Request *next = request_at(requests, requests->list.size / sizeof(MPI_Request));
    requests->list.size += sizeof(MPI_Request);
    *next = MPI_REQUEST_NULL;
    return next;
}

static int size_of_message(size_t size, size_t at)
{
    return (int)VTKP_MIN(size - at, (size_t)VTKP_DATA_SIZE);
}

int vtkp_send_data(const struct vtkp_channel *channel, const void *bytes, size_t size,
                   struct vtkp_requests *requests, struct vtkp_error *error)
{
    for (size_t at = 0; at < size; at += VTKP_DATA_SIZE)
        VTKP_TRY(check(MPI_Isend((const uint8_t *)bytes + at, size_of_message(size, at), MPI_BYTE,
                                 channel->first_peer, VTKP_TAG_DATA, channel->intercomm,
                                 vtkp_next_request(requests)),
                       error));
    return VTKP_OK;
}

struct place {
    uint8_t *bytes;
    int64_t size;
};

int vtkp_expect_data(struct vtkp_inflow *inflow, const struct vtkp_buffer *buffer,
                     struct vtkp_error *error)
{
    for (size_t at = 0; at < buffer->size; at += VTKP_DATA_SIZE) {
        const struct place place = { buffer->bytes + at, size_of_message(buffer->size, at) };
        vtkp_append(&inflow->places, &place, sizeof place);
    }
    return vtkp_buffer_status(&inflow->places, error);
}

/* Receives for as long as messages complete, and then adds to `missing` how many are left. */
static int advance_inflow(const struct vtkp_channel *channel, int peer, struct vtkp_inflow *inflow,
                          int64_t *missing, struct vtkp_error *error)
{
    const struct place *places = (const void *)inflow->places.bytes;
    const int64_t count = (int64_t)(inflow->places.size / sizeof *places);
    for (int has_ended = 1; has_ended && inflow->ended < count; inflow->ended += has_ended) {
        for (; inflow->started < VTKP_MIN(count, inflow->ended + VTKP_RECEIVE_WINDOW);
             inflow->started++)
            VTKP_TRY(check(MPI_Irecv(places[inflow->started].bytes,
                                     (int)places[inflow->started].size, MPI_BYTE,
                                     channel->first_peer + peer, VTKP_TAG_DATA, channel->intercomm,
                                     &inflow->window[inflow->started % VTKP_RECEIVE_WINDOW]),
                           error));
        VTKP_TRY(check(MPI_Test(&inflow->window[inflow->ended % VTKP_RECEIVE_WINDOW], &has_ended,
                                MPI_STATUS_IGNORE),
                       error));
    }
    *missing += count - inflow->ended;
    return VTKP_OK;
}

int vtkp_receive_data(const struct vtkp_channel *channel, struct vtkp_inflow *inflows,
                      struct vtkp_error *error)
{
    int64_t earlier = 0;
    for (unsigned idle = 0;; vtkp_back_off(&idle)) {
        int64_t missing = 0;
        for (int peer = 0; peer < channel->peers; peer++)
            VTKP_TRY(advance_inflow(channel, peer, &inflows[peer], &missing, error));
        if (missing == 0)
            break;
        idle = missing == earlier ? idle : 0;
        earlier = missing;
    }
    for (int peer = 0; peer < channel->peers; peer++) {
        inflows[peer].places.size = 0;
        inflows[peer].started = inflows[peer].ended = 0;
    }
    return VTKP_OK;
}

/* Waits with sleeps between polls, since MPI's own waiting spins. */
static int await_request(MPI_Request *request, struct vtkp_error *error)
{
    int has_ended = 0;
    for (unsigned idle = 0;; vtkp_back_off(&idle)) {
        VTKP_TRY(check(MPI_Test(request, &has_ended, MPI_STATUS_IGNORE), error));
        if (has_ended)
            return VTKP_OK;
    }
}

int vtkp_send_data_now(const struct vtkp_channel *channel, const void *bytes, size_t size,
                       struct vtkp_error *error)
{
    MPI_Request request;
    const int started = MPI_Isend(bytes, (int)size, MPI_BYTE, channel->first_peer, VTKP_TAG_DATA,
                                  channel->intercomm, &request);
    return started == MPI_SUCCESS ? await_request(&request, error) : check(started, error);
}

int vtkp_test_requests(struct vtkp_requests *requests, struct vtkp_error *error)
{
    for (int has_ended = 1; has_ended && !vtkp_have_ended(requests); requests->ended += has_ended)
        VTKP_TRY(check(
            MPI_Test(request_at(requests, (size_t)requests->ended), &has_ended, MPI_STATUS_IGNORE),
            error));
    return VTKP_OK;
}

int vtkp_await_requests(struct vtkp_requests *requests, struct vtkp_error *error)
{
    for (; !vtkp_have_ended(requests); requests->ended++)
        VTKP_TRY(await_request(request_at(requests, (size_t)requests->ended), error));
    return VTKP_OK;
}

static int discard_up_to_last(struct vtkp_channel *channel, int peer, void *scratch,
                              struct vtkp_error *error)
{
    for (int tag;;) {
        VTKP_TRY(vtkp_await_message(channel, peer, &tag, error));
        if (tag == VTKP_TAG_LAST)
            return vtkp_receive_control(channel, peer, &channel->last, error);
        VTKP_TRY(receive_now(channel, peer, scratch, VTKP_DATA_SIZE, error));
    }
}

/* All peers are told first, since one may answer only once another has heard. */
static int exchange_last(struct vtkp_channel *channel, const struct vtkp_control *last,
                         uint8_t *scratch, struct vtkp_error *error)
{
    struct vtkp_requests sends = { .list.bytes = scratch + VTKP_DATA_SIZE };
    for (int peer = 0; peer < channel->peers; peer++)
        VTKP_TRY(vtkp_send_control(channel, peer, VTKP_TAG_LAST, last, vtkp_next_request(&sends),
                                   error));
    for (int peer = 0; peer < channel->peers && !channel->has_heard_last; peer++)
        VTKP_TRY(discard_up_to_last(channel, peer, scratch, error));
    channel->has_heard_last = true;
    return vtkp_await_requests(&sends, error);
}

int vtkp_close_channel(struct vtkp_channel *channel, const struct vtkp_control *last,
                       struct vtkp_error *error)
{
    if (!channel->is_open)
        return VTKP_OK;
    channel->is_open = false;
    /* The memory is MPI's, since the context's may be what has run out. */
    uint8_t *scratch;
    VTKP_TRY(check(MPI_Alloc_mem(VTKP_DATA_SIZE + channel->peers * (MPI_Aint)sizeof(MPI_Request),
                                 MPI_INFO_NULL, &scratch),
                   error));
    const int status = exchange_last(channel, last, scratch, error);
    MPI_Free_mem(scratch);
    return status;
}

int vtkp_abandon_channel(struct vtkp_channel *channel, vtkp_context *context, int status)
{
    struct vtkp_control last = channel->blank;
    struct vtkp_error ignored;
    vtkp_set_error(&last.error, status, "%s", vtkp_message(context));
    vtkp_close_channel(channel, &last, &ignored);
    return status;
}
