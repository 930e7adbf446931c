#include "parallel/call.h"

int vtkp_report_progress(const struct vtkp_call *call, int64_t done, int64_t total)
{
    if (call->progress.callback && call->progress.callback(call->progress.user, done, total) != 0)
        return VTKP_FAIL(call->error, VTKP_ERROR_CANCELLED, "cancelled by the progress callback");
    return VTKP_OK;
}

struct vtkp_sink vtkp_open_sink(const struct vtkp_call *call, struct vtkp_target target,
                                int64_t position)
{
    struct vtkp_buffer *buffer = &call->workspace->sink_buffer;
    *buffer = (struct vtkp_buffer){ call->allocator, buffer->bytes, 0, buffer->capacity, false };
    return (struct vtkp_sink){ target, buffer, call->error, position, 0 };
}

int vtkp_close_sink(struct vtkp_sink *sink, int status)
{
    if (status == VTKP_OK)
        status = vtkp_sink_flush(sink);
    vtkp_trim_buffer(sink->waiting);
    return status;
}
