#include "block/sweep.h"

#include "base/number.h"

/* This is enough for the default max-memory in blocks of the usual size. */
enum { MOST_SLOTS = 1 << 14 };

struct run {
    const struct vtkp_call *call;
    const struct vtkp_contents *contents;
    const struct vtkp_sweep *sweep;
    int64_t *first_tasks; /* It has one for each entry, in the stored order. */
    int slots;
};

static struct vtkp_array_part find_part(const struct run *run, int64_t task)
{
    int64_t low = 0;
    for (int64_t high = run->contents->count; high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        *(run->first_tasks[middle] <= task ? &low : &high) = middle;
    }
    return (struct vtkp_array_part){ run->contents, vtkp_stored_entry(run->contents, low),
                                     task - run->first_tasks[low],
                                     &run->call->workspace->slots[task % run->slots],
                                     run->sweep->state };
}

static void work(void *state, int64_t task, int worker)
{
    const struct run *run = state;
    const struct vtkp_array_part part = find_part(run, task);
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    part.slot->status = VTKP_OK;
    run->sweep->work(&part, &run->call->workspace->workers[worker]);
    vtkp_leave_default_arithmetic(&host);
}

static void link_part(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_array_part part = find_part(run, task);
    run->sweep->link(&part);
}

static void finish_part(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_array_part part = find_part(run, task);
    run->sweep->finish(&part);
}

/* Workers share no message, so theirs is made here. */
static int explain_failure(struct vtkp_error *error, const struct vtkp_array_part *part)
{
    if (part->slot->status == VTKP_ERROR_MEMORY)
        return VTKP_OUT_OF_MEMORY(error);
    return VTKP_FAIL(error, part->slot->status, "%s",
                     part->entry->input.source.rounding.mode
                         ? "a value has no Float32 within the error bound; widen the bound, or set "
                           "store=native"
                         : "the values are not valid");
}

static int collect(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_array_part part = find_part(run, task);
    struct vtkp_error *error = run->call->error;
    if (part.slot->status != VTKP_OK)
        return vtkp_blame_entry(error, explain_failure(error, &part), run->contents, part.entry);
    return run->sweep->collect ? run->sweep->collect(&part) : VTKP_OK;
}

/* Adds slots for the lead as far as memory allows, and a worker that stands in for the caller. */
static void allow_lead(const struct run *run, struct vtkp_job *job)
{
    const struct vtkp_sweep *sweep = run->sweep;
    int64_t memory = vtkp_option(run->call->options, VTKP_OPT_MAX_MEMORY);
    int64_t slots = (memory - job->workers * sweep->per_worker) / VTKP_MAX(sweep->per_slot, 1);
    slots = VTKP_MIN(VTKP_MIN(slots, sweep->lead), VTKP_MIN(job->tasks, (int64_t)MOST_SLOTS));
    job->slots = (int)VTKP_MAX(slots, job->slots);
    job->has_extra_worker = job->slots > 1;
}

int vtkp_sweep(const struct vtkp_call *call, const struct vtkp_contents *contents,
               const struct vtkp_sweep *sweep)
{
    struct run run = { call, contents, sweep,
                       vtkp_allocate_zeros(call->allocator, contents->count, sizeof(int64_t)), 0 };
    if (!run.first_tasks)
        return VTKP_OUT_OF_MEMORY(call->error);
    struct vtkp_job job = { .state = &run,
                            .start = work,
                            .link = link_part,
                            .finish = sweep->finish ? finish_part : NULL,
                            .consume = collect };
    for (int64_t turn = 0; turn < contents->count; turn++) {
        run.first_tasks[turn] = job.tasks;
        job.tasks += sweep->count_parts(vtkp_stored_entry(contents, turn), sweep->state);
    }
    vtkp_size_job(call, sweep->per_worker, sweep->per_slot, &job);
    if (sweep->lead > 0)
        allow_lead(&run, &job);
    run.slots = job.slots;
    int status = vtkp_run_in_workspace(call, &job);
    vtkp_release(call->allocator, run.first_tasks);
    return status;
}
