/* A consumer's end of a stream. */
#include "mpi/series.h"
#include "mpi/stream/counts.h"
#include "mpi/stream/incoming.h"

struct vtkp_stream {
    vtkp_context *context;
    /* It stays open, so that no call can fail before it has heard what the other ranks say. */
    struct vtkp_group group;
    struct vtkp_channel channel;
    /* It has one for each peer. A rank without peers has one for the tree that rank 0 shares. */
    struct vtkp_contribution *contributions;
    struct vtkp_inflow *inflows; /* It has one for each contribution. */
    struct vtkp_stream_counts counts;
    /* It is this rank's own until the stream is disconnected, and then that of all. */
    struct vtkp_error failure;
    bool is_disconnected;
};

static void free_stream(vtkp_stream *stream)
{
    vtkp_context *context = stream->context;
    for (int i = 0; stream->contributions && i < VTKP_MAX(stream->channel.peers, 1); i++) {
        struct vtkp_contribution *contribution = &stream->contributions[i];
        vtkp_drop_incoming(&contribution->earlier_arrays);
        vtkp_buffer_free(&contribution->earlier_arrays);
        vtkp_buffer_free(&contribution->arrays);
        vtkp_buffer_free(&contribution->description);
    }
    for (int i = 0; stream->inflows && i < stream->channel.peers; i++)
        vtkp_buffer_free(&stream->inflows[i].places);
    vtkp_release(&context->allocator, stream->inflows);
    vtkp_release(&context->allocator, stream->contributions);
    vtkp_release(&context->allocator, stream);
    vtkp_drop_context(context);
}

static int make_stream(const struct vtkp_group *group, const struct vtkp_channel *channel,
                       vtkp_stream **stream)
{
    const struct vtkp_allocator *allocator = group->call.allocator;
    if (!stream)
        return VTKP_REFUSE(group->call.error, "the place for the stream is NULL");
    vtkp_stream *made = *stream = vtkp_allocate(allocator, sizeof *made);
    if (!made)
        return VTKP_OUT_OF_MEMORY(group->call.error);
    const int count = VTKP_MAX(channel->peers, 1);
    *made =
        (vtkp_stream){ vtkp_hold_context(group->context), *group, *channel,
                       vtkp_allocate_zeros(allocator, count, sizeof *made->contributions),
                       .inflows = vtkp_allocate_zeros(allocator, count, sizeof *made->inflows) };
    const struct vtkp_buffer empty = { .allocator = allocator };
    for (int i = 0; made->contributions && i < count; i++)
        made->contributions[i] = (struct vtkp_contribution){ empty, empty, empty };
    for (int i = 0; made->inflows && i < count; i++)
        made->inflows[i].places = empty;
    return made->contributions && made->inflows ? VTKP_OK : VTKP_OUT_OF_MEMORY(group->call.error);
}

static int open_stream(vtkp_context *context, MPI_Comm comm, const struct vtkp_channel *channel,
                       vtkp_stream **stream)
{
    struct vtkp_group group;
    VTKP_TRY(vtkp_open_group(&group, context, comm));
    const int status = vtkp_agree(&group, make_stream(&group, channel, stream));
    if (status == VTKP_OK)
        return status;
    if (stream && *stream) {
        free_stream(*stream);
        *stream = NULL;
    }
    return vtkp_leave_group(&group, status, NULL);
}

int vtkp_stream_open(vtkp_context *context, MPI_Comm comm, MPI_Comm intercomm, vtkp_stream **stream)
{
    struct vtkp_channel channel;
    if (stream)
        *stream = NULL;
    int status = vtkp_open_channel(&channel, context, comm, intercomm, VTKP_STREAM_CONSUMER);
    if (status == VTKP_OK)
        status = open_stream(context, comm, &channel, stream);
    return status == VTKP_OK ? status : vtkp_abandon_channel(&channel, context, status);
}

/* Gives all ranks the failure that any has noted. */
static int agree_on_failure(vtkp_stream *stream)
{
    if (stream->failure.status != VTKP_OK)
        stream->context->error = stream->failure;
    return vtkp_agree(&stream->group, stream->failure.status);
}

/* All ranks have the same `status`, which the solver is told. Returns what has ended the stream. */
static int disconnect(vtkp_stream *stream, int status)
{
    struct vtkp_error *error = &stream->context->error, own;
    struct vtkp_control last = vtkp_control_with_counts(&stream->channel, &stream->counts);
    if (status != VTKP_OK)
        last.error = stream->failure = *error;
    stream->is_disconnected = true;
    int closed = vtkp_close_channel(&stream->channel, &last, &own);
    if (closed == VTKP_OK) {
        own = stream->channel.last.error;
        closed = own.status;
    }
    if (status != VTKP_OK)
        return status;
    if (closed != VTKP_OK)
        *error = own;
    status = vtkp_blame(error, vtkp_agree(&stream->group, closed), "solver");
    if (status != VTKP_OK)
        stream->failure = *error;
    return status;
}

/* What the solver's ranks all say next. */
struct announcement {
    int64_t tag;
    struct vtkp_control control;
};

static int hear_from_peers(vtkp_stream *stream, struct announcement *announcement)
{
    struct vtkp_channel *channel = &stream->channel;
    struct vtkp_error *error = &stream->context->error;
    struct vtkp_control *control = &announcement->control;
    int status = VTKP_OK;
    for (int peer = 0, tag; peer < channel->peers; peer++) {
        VTKP_TRY(vtkp_await_message(channel, peer, &tag, error));
        if (tag != VTKP_TAG_STEP && tag != VTKP_TAG_OUTCOME && tag != VTKP_TAG_LAST)
            return VTKP_REFUSE(error, "the other side of the stream is no solver");
        VTKP_TRY(vtkp_receive_control(channel, peer, control, error));
        announcement->tag = tag;
        if (tag == VTKP_TAG_LAST) {
            channel->has_heard_last = true;
            channel->last = *control;
        } else if (tag == VTKP_TAG_STEP && control->error.status != VTKP_OK) {
            *error = control->error;
            return vtkp_blame(error, error->status, "solver");
        }
        struct vtkp_buffer *description = &stream->contributions[peer].description;
        const size_t size = tag == VTKP_TAG_STEP ? (size_t)control->description_size : 0;
        if (vtkp_buffer_reuse(description, size))
            description->size = size;
        else if (size > 0)
            status = VTKP_OUT_OF_MEMORY(error);
    }
    return status;
}

static int await_announcement(vtkp_stream *stream, struct announcement *announcement)
{
    int status = VTKP_OK;
    for (int peer = 0; status == VTKP_OK && peer < stream->channel.peers; peer++)
        status = vtkp_say_ready(&stream->channel, peer, &stream->context->error);
    if (status == VTKP_OK)
        status = hear_from_peers(stream, announcement);
    VTKP_TRY(vtkp_agree(&stream->group, status));
    return vtkp_broadcast(&stream->group, announcement, sizeof *announcement);
}

static int expect(vtkp_stream *stream, int peer, const struct vtkp_buffer *buffer)
{
    stream->counts.bytes += (int64_t)buffer->size;
    return vtkp_expect_data(&stream->inflows[peer], buffer, &stream->context->error);
}

static int receive_descriptions(vtkp_stream *stream)
{
    for (int peer = 0; peer < stream->channel.peers; peer++)
        VTKP_TRY(expect(stream, peer, &stream->contributions[peer].description));
    return vtkp_receive_data(&stream->channel, stream->inflows, &stream->context->error);
}

/* Ranks that have no peer still need the tree of blocks or levels, to write with the others. */
static int share_tree(vtkp_stream *stream)
{
    const struct vtkp_group *group = &stream->group;
    if (stream->channel.consumers <= stream->channel.solvers)
        return VTKP_OK;
    struct vtkp_buffer unused = { .allocator = group->call.allocator };
    const bool uses_it = group->rank == 0 || stream->channel.peers == 0;
    const int status =
        vtkp_broadcast_buffer(group, uses_it ? &stream->contributions->description : &unused);
    vtkp_buffer_free(&unused);
    return status;
}

/* Visits the arrays whose bytes travel with this step. */
static int visit_arrays(vtkp_stream *stream, int (*visit)(vtkp_stream *stream, int peer,
                                                          const struct vtkp_incoming_array *array))
{
    for (int peer = 0; peer < stream->channel.peers; peer++) {
        const struct vtkp_buffer *arrays = &stream->contributions[peer].arrays;
        for (int64_t i = 0; i < vtkp_incoming_count(arrays); i++)
            if (vtkp_incoming_at(arrays, i)->travels)
                VTKP_TRY(visit(stream, peer, vtkp_incoming_at(arrays, i)));
    }
    return VTKP_OK;
}

static int expect_array(vtkp_stream *stream, int peer, const struct vtkp_incoming_array *array)
{
    return expect(stream, peer, vtkp_bytes_to_receive(array->received));
}

static int complete(vtkp_stream *stream, VTKP_UNUSED int peer,
                    const struct vtkp_incoming_array *array)
{
    vtkp_complete_array(array->received);
    return array->needs_memory ? vtkp_expand_array(array->received, &stream->context->error)
                               : VTKP_OK;
}

static int prepare_to_receive(vtkp_stream *stream, double time, vtkp_dataset **dataset)
{
    VTKP_TRY(vtkp_unpack_step(stream->context, stream->contributions, stream->channel.peers, time,
                              dataset));
    return visit_arrays(stream, expect_array);
}

/* The outcome replaces the announcement's control. */
static int receive_arrays(vtkp_stream *stream, struct announcement *announcement)
{
    struct vtkp_error *error = &stream->context->error;
    VTKP_TRY(vtkp_receive_data(&stream->channel, stream->inflows, error));
    for (int peer = 0, tag; peer < stream->channel.peers; peer++) {
        VTKP_TRY(vtkp_await_message(&stream->channel, peer, &tag, error));
        VTKP_TRY(vtkp_receive_control(&stream->channel, peer, &announcement->control, error));
    }
    return announcement->control.error.status == VTKP_OK ? visit_arrays(stream, complete) : VTKP_OK;
}

static int receive_step(vtkp_stream *stream, struct announcement *announcement,
                        vtkp_dataset **dataset)
{
    const struct vtkp_group *group = &stream->group;
    VTKP_TRY(vtkp_agree(group, receive_descriptions(stream)));
    VTKP_TRY(share_tree(stream));
    /* All ranks agree that they are ready before any receives data. Otherwise the solver could
     * report success for a step that one of them was unable to take. */
    VTKP_TRY(vtkp_agree(group, prepare_to_receive(stream, announcement->control.time, dataset)));
    VTKP_TRY(vtkp_agree(group, receive_arrays(stream, announcement)));
    return vtkp_broadcast(group, announcement, sizeof *announcement);
}

/* The solver refers to the arrays of the latest step that has succeeded. */
static void conclude_step(vtkp_stream *stream, bool has_succeeded)
{
    for (int peer = 0; peer < stream->channel.peers; peer++) {
        struct vtkp_contribution *contribution = &stream->contributions[peer];
        if (has_succeeded) {
            const struct vtkp_buffer arrays = contribution->arrays;
            contribution->arrays = contribution->earlier_arrays;
            contribution->earlier_arrays = arrays;
        }
        vtkp_drop_incoming(&contribution->arrays);
    }
    stream->counts.steps += has_succeeded;
}

static int receive(vtkp_stream *stream, vtkp_dataset **dataset, double *time)
{
    struct announcement announcement = { .tag = -1 };
    const struct vtkp_control *control = &announcement.control;
    int status = agree_on_failure(stream);
    if (status == VTKP_OK)
        status = await_announcement(stream, &announcement);
    if (status == VTKP_OK && announcement.tag == VTKP_TAG_STEP)
        status = receive_step(stream, &announcement, dataset);
    const bool has_step =
        status == VTKP_OK && announcement.tag == VTKP_TAG_STEP && control->error.status == VTKP_OK;
    if (!has_step) {
        vtkp_dataset_destroy(*dataset);
        *dataset = NULL;
    }
    conclude_step(stream, has_step);
    if (status != VTKP_OK)
        return disconnect(stream, status);
    stream->counts.dropped = control->dropped;
    stream->counts.waits = control->waits;
    stream->counts.has_ended = announcement.tag == VTKP_TAG_LAST;
    if (has_step && time)
        *time = control->time;
    if (control->error.status != VTKP_OK)
        stream->context->error = control->error;
    return vtkp_blame(&stream->context->error, control->error.status, "solver");
}

int vtkp_stream_receive(vtkp_stream *stream, vtkp_dataset **dataset, double *time)
{
    vtkp_dataset *unwanted = NULL;
    if (dataset)
        *dataset = NULL;
    if (!stream)
        return VTKP_ERROR_ARGUMENT;
    if (!dataset)
        vtkp_stream_fail(stream, VTKP_ERROR_ARGUMENT, "the place for the dataset is NULL");
    if (stream->is_disconnected || stream->counts.has_ended)
        return dataset ? VTKP_OK
                       : VTKP_REFUSE(&stream->context->error, "the place for the dataset is NULL");
    return receive(stream, dataset ? dataset : &unwanted, time);
}

int vtkp_stream_fail(vtkp_stream *stream, int status, const char *message)
{
    if (stream && status != VTKP_OK && stream->failure.status == VTKP_OK &&
        !stream->is_disconnected)
        vtkp_set_error(&stream->failure, status, "%s",
                       message ? message : vtkp_message(stream->context));
    return status;
}

int vtkp_stream_forward(vtkp_stream *stream, vtkp_mpi_series *series)
{
    if (!stream)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error *error = &stream->context->error, first = { .status = VTKP_OK };
    if (!series)
        vtkp_stream_fail(stream, VTKP_ERROR_ARGUMENT, "the series is NULL");
    while (!stream->is_disconnected && !stream->counts.has_ended) {
        vtkp_dataset *step;
        double time = 0;
        int status = vtkp_stream_receive(stream, &step, &time);
        if (status != VTKP_OK && (first.status == VTKP_OK || stream->is_disconnected))
            first = *error;
        if (!step)
            continue;
        status = vtkp_mpi_series_write(series, step, time);
        vtkp_dataset_destroy(step);
        if (status != VTKP_OK) {
            *error = vtkp_context_of_series(series)->error;
            return vtkp_stream_fail(stream, status, NULL);
        }
    }
    if (first.status != VTKP_OK)
        *error = first;
    return first.status;
}

int64_t vtkp_stream_query(const vtkp_stream *stream, int fact)
{
    return stream ? vtkp_tell_count(&stream->counts, fact) : VTKP_NO_ANSWER;
}

int vtkp_stream_close(vtkp_stream *stream)
{
    if (!stream)
        return VTKP_OK;
    if (vtkp_check_running(&stream->context->error) != VTKP_OK) {
        vtkp_leave_group(&stream->group, VTKP_OK, NULL);
        free_stream(stream);
        return VTKP_ERROR_ARGUMENT;
    }
    if (!stream->is_disconnected)
        disconnect(stream, agree_on_failure(stream));
    if (stream->failure.status != VTKP_OK)
        stream->context->error = stream->failure;
    const int status = vtkp_leave_group(&stream->group, stream->failure.status, NULL);
    free_stream(stream);
    return status;
}
