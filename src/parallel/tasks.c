#include "parallel/tasks.h"

#include "base/number.h"

/* A slot holds only an error, so many cost little and let the other workers pass a slow task. */
enum { SLOTS_PER_WORKER = 16 };

struct run {
    const struct vtkp_call *call;
    const struct vtkp_tasks *tasks;
    struct vtkp_job job;
    struct vtkp_error *errors;
};

static void start(void *state, int64_t task, int worker)
{
    const struct run *run = state;
    struct vtkp_call call = *run->call;
    struct vtkp_workspace own = { call.workspace->workers + worker, call.workspace->slots + worker,
                                  .worker_count = 1, .slot_count = 1 };
    call.error = &run->errors[task % run->job.slots];
    call.progress.callback = NULL;
    call.worker = worker;
    /* A task that runs alone may use all threads itself. */
    if (run->job.workers > 1) {
        call.workspace = &own;
        call.threads = 1;
        call.is_concurrent = true;
    }
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    call.error->status = run->tasks->run(run->tasks->state, &call, task);
    vtkp_leave_default_arithmetic(&host);
}

static int consume(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_error *error = &run->errors[task % run->job.slots];
    if (error->status == VTKP_OK)
        return run->tasks->finish ? run->tasks->finish(run->tasks->state, task) : VTKP_OK;
    *run->call->error = *error;
    return error->status;
}

int vtkp_run_tasks(const struct vtkp_call *call, const struct vtkp_tasks *tasks)
{
    struct run run = { call, tasks, { tasks->count, .start = start, .consume = consume }, NULL };
    struct vtkp_job *job = &run.job;
    job->state = &run;
    job->threads = vtkp_team_size(call->threads);
    job->workers =
        (int)VTKP_MAX(VTKP_MIN(VTKP_MIN(tasks->count, tasks->most_workers), job->threads), 1);
    job->slots = job->workers == 1 ? 1 : job->workers * SLOTS_PER_WORKER;
    VTKP_TRY(vtkp_workspace_prepare(call->workspace, job->workers, job->workers, call->allocator,
                                    call->error));
    run.errors = vtkp_allocate(call->allocator, (size_t)job->slots * sizeof *run.errors);
    int status = run.errors ? vtkp_run_job(job, call->allocator, call->error)
                            : VTKP_OUT_OF_MEMORY(call->error);
    vtkp_release(call->allocator, run.errors);
    vtkp_workspace_trim(call->workspace);
    return status;
}
