#include "block/sweep.h"

#include "base/number.h"

/* While the calling thread compresses one block and writes a few, the others need room to go on. */
enum { SLOTS_PER_WORKER = 3 };

void vtkp_staff_job(const vtkp_context *context, const struct vtkp_settings *settings,
                    int64_t per_worker, int64_t per_slot, struct vtkp_job *job)
{
    per_slot = VTKP_MAX(per_slot, 1);
    job->avoids_openmp = context->is_writer;
    job->threads = context->is_writer ? settings->threads : vtkp_team_size(settings->threads);
    int64_t workers = VTKP_MIN(job->tasks, settings->max_memory / (per_worker + per_slot));
    job->workers = (int)VTKP_MAX(VTKP_MIN(workers, job->threads), 1);
    int64_t slots = (settings->max_memory - job->workers * per_worker) / per_slot;
    job->slots =
        job->workers == 1 ? 1 : (int)VTKP_MIN(slots, (int64_t)job->workers * SLOTS_PER_WORKER);
}

int vtkp_run_in_workspace(vtkp_context *context, const struct vtkp_job *job)
{
    if (job->tasks == 0)
        return VTKP_OK;
    VTKP_TRY(vtkp_workspace_prepare(&context->workspace, job->workers, job->slots,
                                    &context->allocator, &context->error));
    int status = vtkp_run_job(job, &context->allocator, &context->error);
    vtkp_workspace_trim(&context->workspace);
    return status;
}

struct run {
    vtkp_context *context;
    const struct vtkp_contents *contents;
    const struct vtkp_sweep *sweep;
    int slots;
};

static struct vtkp_part_of_entry find_part(const struct run *run, int64_t task)
{
    struct vtkp_entry *entry = vtkp_entry_of_task(run->contents, task);
    return (struct vtkp_part_of_entry){ run->contents, entry, task - entry->first_task,
                                        &run->context->workspace.slots[task % run->slots],
                                        run->sweep->state };
}

static void work(void *state, int64_t task, int worker)
{
    const struct run *run = state;
    const struct vtkp_part_of_entry part = find_part(run, task);
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    run->sweep->work(&part, &run->context->workspace.workers[worker]);
    vtkp_leave_default_arithmetic(&host);
}

static int collect(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_part_of_entry part = find_part(run, task);
    struct vtkp_error *error = &run->context->error;
    if (part.slot->status != VTKP_OK)
        return vtkp_blame_entry(error, vtkp_explain_block(error, part.slot->status, part.entry),
                                part.entry, part.entry - run->contents->entries);
    if (run->sweep->collect)
        run->sweep->collect(&part);
    return VTKP_OK;
}

int vtkp_sweep(vtkp_context *context, const struct vtkp_contents *contents,
               const struct vtkp_sweep *sweep)
{
    struct run run = { context, contents, sweep, 0 };
    struct vtkp_job job = { .state = &run, .start = work, .consume = collect };
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = vtkp_stored_entry(contents, i);
        entry->first_task = job.tasks;
        job.tasks += sweep->count_parts(entry, sweep->state);
    }
    vtkp_staff_job(context, &contents->settings, 0, sweep->memory, &job);
    run.slots = job.slots;
    return vtkp_run_in_workspace(context, &job);
}
