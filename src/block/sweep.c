#include "block/sweep.h"

#include "base/number.h"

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
    struct vtkp_call call = vtkp_call_of(context);
    call.threads = contents->settings.threads;
    vtkp_size_job(&call, 0, sweep->memory, &job);
    run.slots = job.slots;
    return vtkp_run_in_workspace(&call, &job);
}
