/* The solver's end of a stream: a series with a bounded queue of steps that are on their way. */
#include "base/process.h"
#include "dataset/validate.h"
#include "mpi/series.h"
#include "mpi/stream/counts.h"
#include "mpi/stream/transmit.h"
#include "series/series.h"

/* This many polls take only microseconds, and are too few to move a large step along. */
enum { POLLS_FOR_RECEIPTS = 32 };

struct sender {
    vtkp_context *context;
    struct vtkp_channel channel;
    struct vtkp_transmission *queue;
    int64_t length;
    /* `started` counts the transmissions, and `wanted` the times that the consumer has said READY.
     * The difference is how many wait in the queue. */
    int64_t started, wanted;
    bool is_on_same_node;
    /* The latest copy was still unsent when the consumer wanted it, so MPI moves data only during
     * our calls. */
    bool needs_pushing;
    /* It counts the steps that suited the direct route since a copy last left without such help. */
    int64_t direct_steps;
    struct vtkp_static_arrays held;
    bool has_time;
    double time;
    struct vtkp_stream_counts counts;
    struct vtkp_error failure;
    bool is_failure_shared; /* Until all ranks have agreed on the failure, it is this rank's own. */
};

/* Takes what the consumer has said so far. */
static int listen_to_consumer(struct sender *sender, struct vtkp_error *error)
{
    struct vtkp_channel *channel = &sender->channel;
    for (int tag; !channel->has_heard_last;) {
        struct vtkp_control control;
        VTKP_TRY(vtkp_peek(channel, 0, &tag, error));
        if (tag < 0)
            break;
        if (tag != VTKP_TAG_READY && tag != VTKP_TAG_LAST)
            return VTKP_REFUSE(error, "the other side of the stream is no consumer");
        VTKP_TRY(vtkp_receive_control(channel, 0, &control, error));
        sender->is_on_same_node = control.host == channel->blank.host;
        sender->wanted += tag == VTKP_TAG_READY;
        channel->has_heard_last = tag == VTKP_TAG_LAST;
        channel->last = control;
    }
    return VTKP_OK;
}

/* Frees the transmissions that are wanted and have gone. Counts the messages that are still due. */
static int retire_wanted(struct sender *sender, int64_t *due, struct vtkp_error *error)
{
    *due = 0;
    for (int64_t i = 0; i < sender->length; i++) {
        struct vtkp_transmission *transmission = &sender->queue[i];
        struct vtkp_requests *requests = &transmission->requests;
        if (!transmission->is_in_use || transmission->number >= sender->wanted)
            continue;
        /* One poll takes in only a few dozen receipts, so it can miss a copy that has long gone. */
        for (int64_t polls = transmission->is_unseen_copy ? POLLS_FOR_RECEIPTS : 1;
             polls > 0 && !vtkp_have_ended(requests); polls--)
            VTKP_TRY(vtkp_test_requests(requests, error));
        transmission->is_in_use = !vtkp_have_ended(requests);
        if (transmission->is_unseen_copy)
            sender->needs_pushing = transmission->is_in_use;
        transmission->is_unseen_copy = false;
        *due += (int64_t)(requests->list.size / sizeof(MPI_Request)) - requests->ended;
    }
    return VTKP_OK;
}

static bool is_full(const struct sender *sender)
{
    return sender->started - sender->wanted >= sender->length;
}

/* Many MPIs move a large message only while its sender is in a call. So this finishes sending the
 * steps that the consumer is waiting for. Otherwise a solver that makes no other MPI calls would
 * leave it idle. */
static int catch_up(struct sender *sender, bool waits_if_full, bool *was_full,
                    struct vtkp_error *error)
{
    int64_t due, earlier = 0;
    for (unsigned idle = 0;; vtkp_back_off(&idle)) {
        VTKP_TRY(listen_to_consumer(sender, error));
        VTKP_TRY(retire_wanted(sender, &due, error));
        *was_full |= due == 0 && is_full(sender);
        if (sender->channel.has_heard_last || (due == 0 && !(waits_if_full && is_full(sender))))
            return VTKP_OK;
        idle = due == earlier ? idle : 0;
        earlier = due;
    }
}

/* Closes the channel, and returns the consumers' error. It is not collective, but every rank must
 * call it. */
static int disconnect(struct sender *sender, struct vtkp_error *error)
{
    struct vtkp_channel *channel = &sender->channel;
    struct vtkp_control last = vtkp_control_with_counts(channel, &sender->counts);
    last.error = sender->failure;
    VTKP_TRY(vtkp_close_channel(channel, &last, error));
    for (int64_t i = 0; i < sender->length; i++) {
        VTKP_TRY(vtkp_await_requests(&sender->queue[i].requests, error));
        vtkp_free_transmission(&sender->queue[i]);
    }
    sender->length = 0;
    sender->counts.has_ended = true;
    sender->counts.dropped += sender->counts.steps - channel->last.steps;
    sender->counts.steps = channel->last.steps;
    if (channel->last.error.status != VTKP_OK)
        *error = channel->last.error;
    return channel->last.error.status;
}

/* All ranks must have this error. */
static void note_shared_failure(struct sender *sender, const struct vtkp_error *error)
{
    sender->failure = *error;
    sender->is_failure_shared = true;
}

/* Ends the stream, because of `status` if that is a failure. Returns what has ended it. */
static int end_stream(const struct vtkp_group *group, struct sender *sender, int status)
{
    struct vtkp_error *error = group->call.error;
    if (status != VTKP_OK)
        note_shared_failure(sender, error);
    if (sender->channel.is_open) {
        const int theirs = vtkp_agree(group, disconnect(sender, error));
        if (status == VTKP_OK && vtkp_blame(error, theirs, "consumer") != VTKP_OK)
            note_shared_failure(sender, error);
    }
    if (sender->failure.status != VTKP_OK)
        *error = sender->failure;
    return sender->failure.status;
}

/* Gives all ranks the failure that any has been told of, unless they have one already. */
static int agree_on_failure(const struct vtkp_group *group, const struct sender *sender)
{
    if (sender->is_failure_shared)
        return VTKP_OK;
    if (sender->failure.status != VTKP_OK)
        *group->call.error = sender->failure;
    return vtkp_agree(group, sender->failure.status);
}

enum route { DROP, COPY, DIRECT };

/* Where the solver would have to push a copy anyway, sending the values at once saves making it.
 * That is quick enough if the consumer is idle, on the same node, and serves no other rank. */
static bool suits_direct_route(const struct sender *sender, const struct vtkp_options *options)
{
    return vtkp_option(options, VTKP_OPT_STREAM_COMPRESS) == VTKP_STREAM_COMPRESS_CONSUMER &&
           sender->wanted > sender->started && sender->is_on_same_node &&
           sender->channel.solvers <= sender->channel.consumers;
}

/* One late copy does not prove that all need pushing, so a copy is tried again at the 1st, 4th,
 * 16th step and so on. */
static bool tries_copy_again(struct sender *sender)
{
    const int64_t steps = ++sender->direct_steps;
    return (steps & (steps - 1)) == 0 && vtkp_trailing_zeros((uint64_t)steps) % 2 == 0;
}

/* All ranks get the same route. The news of a failed step is never dropped. */
static int choose_route(const struct vtkp_group *group, struct sender *sender, bool has_failed,
                        enum route *route)
{
    const struct vtkp_options *options = group->call.options;
    const bool waits =
        has_failed || vtkp_option(options, VTKP_OPT_STREAM_FULL) == VTKP_STREAM_FULL_WAIT;
    bool was_full = false;
    *route = DROP;
    if (!sender->channel.is_open)
        return end_stream(group, sender, VTKP_OK);
    int status = vtkp_agree(group, catch_up(sender, waits, &was_full, group->call.error));
    enum { HAS_LEFT, IS_FULL, WAS_FULL, NEEDS_COPY, NEEDS_PUSHING, FACTS };
    int64_t any[FACTS] = { sender->channel.has_heard_last, is_full(sender), was_full,
                           !suits_direct_route(sender, options), sender->needs_pushing };
    if (status == VTKP_OK)
        status = vtkp_allreduce(group, any, FACTS, MPI_MAX);
    if (status != VTKP_OK || any[HAS_LEFT])
        return end_stream(group, sender, status);
    *route = any[IS_FULL] ? DROP : any[NEEDS_PUSHING] && !any[NEEDS_COPY] ? DIRECT : COPY;
    if (*route == DIRECT && tries_copy_again(sender))
        *route = COPY;
    sender->direct_steps = any[NEEDS_PUSHING] ? sender->direct_steps : 0;
    sender->counts.waits += any[WAS_FULL] && *route != DROP && !has_failed;
    return VTKP_OK;
}

static int check_same_option(const struct vtkp_group *group, int key)
{
    const int64_t own = vtkp_option(group->call.options, key);
    int64_t bounds[] = { own, -own };
    VTKP_TRY(vtkp_allreduce(group, bounds, 2, MPI_MAX));
    return bounds[0] == -bounds[1]
               ? VTKP_OK
               : VTKP_REFUSE(group->call.error, "option '%s' differs; all ranks must agree",
                             vtkp_option_info(key, VTKP_OPTION_NAME));
}

static int check_step(const struct vtkp_group *group, const struct sender *sender, double time)
{
    VTKP_TRY(check_same_option(group, VTKP_OPT_STREAM_FULL));
    VTKP_TRY(check_same_option(group, VTKP_OPT_STREAM_COMPRESS));
    const double *last = sender->has_time ? &sender->time : NULL;
    return vtkp_agree(group, vtkp_check_step_time(sender->context, last, time));
}

/* Taking the first that is free leaves the others without memory while the consumer keeps up. */
static struct vtkp_transmission *start_transmission(struct sender *sender, double time)
{
    struct vtkp_transmission *transmission = sender->queue;
    while (transmission->is_in_use)
        transmission++;
    transmission->is_in_use = true;
    transmission->number = sender->started++;
    transmission->requests.list.size = 0;
    transmission->requests.ended = 0;
    transmission->header = vtkp_control_with_counts(&sender->channel, &sender->counts);
    transmission->header.time = time;
    transmission->outcome = transmission->header;
    return transmission;
}

static int transmit(struct sender *sender, struct vtkp_outgoing *step, enum route route,
                    struct vtkp_transmission *transmission)
{
    VTKP_TRY(vtkp_prepare_outgoing(step, &sender->held));
    VTKP_TRY((route == DIRECT ? vtkp_transmit_directly : vtkp_transmit_copy)(&sender->channel, step,
                                                                             transmission));
    transmission->is_unseen_copy = route == COPY;
    VTKP_TRY(vtkp_agree(step->group, vtkp_make_report(&sender->context->report, &step->contents,
                                                      NULL, step->call.error)));
    const struct vtkp_static_arrays earlier = sender->held;
    sender->held = step->statics;
    step->statics = earlier;
    sender->counts.steps++;
    sender->counts.bytes += (int64_t)transmission->description.size;
    for (int64_t i = 0; i < step->contents.count; i++)
        sender->counts.bytes += step->contents.entries[i].result.stored_bytes;
    return VTKP_OK;
}

static int send_outcome(const struct vtkp_group *group, struct sender *sender,
                        struct vtkp_transmission *transmission, int status)
{
    struct vtkp_error *error = group->call.error;
    if (status != VTKP_OK)
        transmission->outcome.error = *error;
    const int sent = vtkp_agree(
        group, vtkp_send_control(&sender->channel, 0, VTKP_TAG_OUTCOME, &transmission->outcome,
                                 vtkp_next_request(&transmission->requests), error));
    return sent == VTKP_OK ? status : end_stream(group, sender, sent);
}

static int write_step(const struct vtkp_group *group, void *state, const vtkp_dataset *piece,
                      double time)
{
    struct sender *sender = state;
    struct vtkp_outgoing step;
    enum route route;
    int status = agree_on_failure(group, sender);
    if (status != VTKP_OK)
        return end_stream(group, sender, status);
    status = vtkp_open_outgoing(&step, group, piece, &time);
    if (status == VTKP_OK)
        status = check_step(group, sender, time);
    const int routed = choose_route(group, sender, status != VTKP_OK, &route);
    status = routed == VTKP_OK ? status : routed;
    struct vtkp_transmission *transmission =
        route == DROP ? NULL : start_transmission(sender, time);
    if (transmission && status == VTKP_OK)
        status = transmit(sender, &step, route, transmission);
    /* Closing may put the name of a wrong cell into the message, so it comes first. */
    status = vtkp_close_outgoing(&step, routed == VTKP_OK ? status : VTKP_OK);
    VTKP_TRY(routed);
    if (status == VTKP_OK) {
        sender->has_time = true;
        sender->time = time;
        sender->counts.dropped += route == DROP;
    }
    return transmission ? send_outcome(group, sender, transmission, status) : status;
}

static int make_queue(const struct vtkp_call *call, struct sender *sender)
{
    const int64_t length = vtkp_option(call->options, VTKP_OPT_STREAM_QUEUE);
    sender->queue = vtkp_allocate_zeros(call->allocator, length, sizeof *sender->queue);
    if (!sender->queue)
        return VTKP_OUT_OF_MEMORY(call->error);
    while (sender->length < length)
        VTKP_TRY(vtkp_init_transmission(&sender->queue[sender->length++], call));
    return VTKP_OK;
}

static int open_sender(const struct vtkp_group *group, void *state, VTKP_UNUSED const char *path,
                       VTKP_UNUSED const double *restart_time)
{
    struct sender *sender = state;
    sender->context = group->context;
    VTKP_TRY(check_same_option(group, VTKP_OPT_STREAM_QUEUE));
    return vtkp_agree(group, make_queue(&group->call, sender));
}

static int finish_sender(const struct vtkp_group *group, void *state)
{
    return end_stream(group, state, agree_on_failure(group, state));
}

/* Tells the consumer that the series has failed. VTKP_ERROR_ARGUMENT here means that MPI has been
 * finalized, and then nobody can be told. */
static void abandon_sender(void *state)
{
    struct sender *sender = state;
    struct vtkp_error ignored;
    if (!sender->channel.is_open || sender->context->error.status == VTKP_ERROR_ARGUMENT)
        return;
    note_shared_failure(sender, &sender->context->error);
    disconnect(sender, &ignored);
}

static void free_sender(void *state)
{
    struct sender *sender = state;
    if (!sender->context)
        return;
    for (int64_t i = 0; i < sender->length; i++)
        vtkp_free_transmission(&sender->queue[i]);
    vtkp_release(&sender->context->allocator, sender->queue);
    vtkp_release(&sender->context->allocator, sender->held.in_order);
}

static const struct vtkp_mpi_series_store store = {
    sizeof(struct sender), open_sender, write_step, finish_sender, free_sender, abandon_sender
};

int vtkp_stream_series_create(vtkp_context *context, MPI_Comm comm, MPI_Comm intercomm,
                              vtkp_mpi_series **series)
{
    struct vtkp_channel channel;
    if (series)
        *series = NULL;
    int status = vtkp_open_channel(&channel, context, comm, intercomm, VTKP_STREAM_SOLVER);
    if (status == VTKP_OK)
        status = vtkp_open_mpi_series(context, comm, NULL, NULL, &store, series);
    if (status != VTKP_OK || !series)
        return vtkp_abandon_channel(&channel, context, status);
    ((struct sender *)vtkp_state_of_series(*series, &store))->channel = channel;
    return VTKP_OK;
}

int vtkp_stream_series_fail(vtkp_mpi_series *series, int status, const char *message)
{
    struct sender *sender = vtkp_state_of_series(series, &store);
    if (sender && status != VTKP_OK && sender->failure.status == VTKP_OK)
        vtkp_set_error(&sender->failure, status, "%s",
                       message ? message : vtkp_message(sender->context));
    return status;
}

int64_t vtkp_stream_series_query(const vtkp_mpi_series *series, int fact)
{
    const struct sender *sender = vtkp_state_of_series(series, &store);
    return sender ? vtkp_tell_count(&sender->counts, fact) : VTKP_NO_ANSWER;
}
