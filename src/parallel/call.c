#include "parallel/call.h"

/* While the calling thread compresses one block and writes a few, the others need slots to fill. */
enum { SLOTS_PER_WORKER = 3 };

int vtkp_report_progress(const struct vtkp_call *call, int64_t done, int64_t total)
{
    if (call->progress.callback && call->progress.callback(call->progress.user, done, total) != 0)
        return VTKP_FAIL(call->error, VTKP_ERROR_CANCELLED, "cancelled by the progress callback");
    return VTKP_OK;
}

void vtkp_size_job(const struct vtkp_call *call, int64_t per_worker, int64_t per_slot,
                   struct vtkp_job *job)
{
    int64_t memory = vtkp_option(call->options, VTKP_OPT_MAX_MEMORY);
    per_slot = VTKP_MAX(per_slot, 1);
    job->avoids_openmp = call->is_background;
    job->threads = call->is_background ? call->threads : vtkp_team_size(call->threads);
    int64_t workers = VTKP_MIN(job->tasks, memory / (per_worker + per_slot));
    job->workers = (int)VTKP_MAX(VTKP_MIN(workers, job->threads), 1);
    int64_t slots = (memory - job->workers * per_worker) / per_slot;
    job->slots =
        job->workers == 1 ? 1 : (int)VTKP_MIN(slots, (int64_t)job->workers * SLOTS_PER_WORKER);
}

int vtkp_run_in_workspace(const struct vtkp_call *call, const struct vtkp_job *job)
{
    if (job->tasks == 0)
        return VTKP_OK;
    VTKP_TRY(vtkp_workspace_prepare(call->workspace, job->workers, job->slots, call->allocator,
                                    call->error));
    int status = vtkp_run_job(job, call->allocator, call->error);
    vtkp_workspace_trim(call->workspace);
    return status;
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
