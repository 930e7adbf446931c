#include "convert/stream.h"

/* A source is not told which worker calls it, so each fetch borrows memory of its own. */
struct vtkp_lane {
    struct vtkp_lane *next;
    struct vtkp_workspace workspace;
};

static struct vtkp_lane *take_lane(struct vtkp_stream *stream)
{
    vtkp_lock(&stream->monitor);
    struct vtkp_lane *lane = stream->idle_lanes;
    if (lane)
        stream->idle_lanes = lane->next;
    vtkp_unlock(&stream->monitor);
    return lane ? lane : vtkp_allocate_zeros(stream->call->allocator, 1, sizeof *lane);
}

static int load(const struct vtkp_stream *stream, struct vtkp_lane *lane,
                struct vtkp_interval range, uint8_t *to, struct vtkp_error *error)
{
    struct vtkp_call call = *stream->call;
    call.error = error;
    call.workspace = &lane->workspace;
    call.threads = 1;
    call.is_concurrent = true;
    VTKP_TRY(vtkp_workspace_prepare(call.workspace, 1, 1, call.allocator, error));
    const uint8_t *values;
    VTKP_TRY(stream->stored.load(&call, &stream->stored, range, to, &values));
    if (values != to)
        memcpy(to, values, (size_t)(range.end - range.begin));
    return VTKP_OK;
}

static const uint8_t *fetch(const struct vtkp_source *source, int64_t first, int64_t count,
                            uint8_t *scratch)
{
    struct vtkp_stream *stream = (struct vtkp_stream *)source->state;
    int64_t size = vtkp_type_size(source->type);
    const struct vtkp_interval range = { first * size, (first + count) * size };
    struct vtkp_error error;
    struct vtkp_lane *lane = take_lane(stream);
    int status = lane ? load(stream, lane, range, scratch, &error) : VTKP_OUT_OF_MEMORY(&error);
    vtkp_lock(&stream->monitor);
    if (lane) {
        lane->next = stream->idle_lanes;
        stream->idle_lanes = lane;
    }
    if (status != VTKP_OK && stream->failure.status == VTKP_OK)
        stream->failure = error;
    vtkp_unlock(&stream->monitor);
    return status == VTKP_OK ? scratch : NULL;
}

struct vtkp_source vtkp_stream_source(struct vtkp_stream *stream, int components)
{
    int type = vtkp_unit_type(stream->stored.type);
    return (struct vtkp_source){ type, components, stream->stored.size / vtkp_type_size(type),
                                 stream, .fetch = fetch };
}

int vtkp_stream_status(const struct vtkp_stream *stream, int status)
{
    if (stream->failure.status == VTKP_OK)
        return status;
    *stream->call->error = stream->failure;
    return stream->failure.status;
}

void vtkp_close_stream(struct vtkp_stream *stream)
{
    const struct vtkp_allocator *allocator = stream->call->allocator;
    while (stream->idle_lanes) {
        struct vtkp_lane *lane = stream->idle_lanes;
        stream->idle_lanes = lane->next;
        vtkp_workspace_free(&lane->workspace, allocator);
        vtkp_release(allocator, lane);
    }
    vtkp_close_stored(stream->call, &stream->stored);
    vtkp_free_monitor(&stream->monitor);
}
