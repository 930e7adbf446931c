#include "block/sweep.h"

#include "base/number.h"
#include "base/stack.h"

enum {
    /* While the calling thread compresses one block and writes a few, the others need slots. */
    SLOTS_PER_WORKER = 3,
    /* This is enough for the default max-memory in blocks of the usual size. */
    MOST_SLOTS = 1 << 14,
};

struct run {
    const struct vtkp_call *call;
    const struct vtkp_contents *contents;
    const struct vtkp_sweep *sweep;
    int64_t *first_tasks; /* It has one for each entry, in the stored order. */
    int slots;
};

static struct vtkp_sweep_part find_part(const struct run *run, int64_t task)
{
    const int64_t turn = vtkp_last_at_most(run->first_tasks, run->contents->count, task);
    return (struct vtkp_sweep_part){ run->contents,
                                     vtkp_stored_entry(run->contents, turn),
                                     task - run->first_tasks[turn],
                                     &run->call->workspace->slots[task % run->slots],
                                     run->sweep->state,
                                     NULL };
}

/* A failed slot needs no text, so that buffer carries the message to the calling thread. */
static void keep_cause(struct vtkp_slot *slot, const struct vtkp_error *cause)
{
    const size_t size = strlen(cause->message) + 1;
    uint8_t *text = vtkp_buffer_reuse(&slot->text, size);
    slot->status = text ? cause->status : VTKP_ERROR_MEMORY;
    slot->refusal = text ? memcpy(text, cause->message, size) : NULL;
}

static void work(void *state, int64_t task, int worker)
{
    const struct run *run = state;
    struct vtkp_sweep_part part = find_part(run, task);
    struct vtkp_error cause;
    cause.status = VTKP_OK;
    part.error = &cause;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    part.slot->status = VTKP_OK;
    part.slot->refusal = NULL;
    run->sweep->work(&part, &run->call->workspace->workers[worker]);
    vtkp_leave_default_arithmetic(&host);
    if (cause.status != VTKP_OK)
        keep_cause(part.slot, &cause);
}

static void link_part(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_sweep_part part = find_part(run, task);
    run->sweep->link(&part);
}

static void finish_part(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_sweep_part part = find_part(run, task);
    run->sweep->finish(&part);
}

/* A worker may have left only a status, so its message is made here, on the calling thread. */
static int explain_failure(struct vtkp_error *error, const struct vtkp_sweep_part *part)
{
    if (part->slot->status == VTKP_ERROR_MEMORY)
        return VTKP_OUT_OF_MEMORY(error);
    if (part->slot->refusal)
        return VTKP_FAIL(error, part->slot->status, "%s", part->slot->refusal);
    return VTKP_FAIL(error, part->slot->status, "%s",
                     part->entry->input.source.rounding.mode
                         ? "a value has no Float32 within the error bound; widen the bound, or set "
                           "store=native"
                         : "the values are not valid");
}

static int collect(void *state, int64_t task)
{
    const struct run *run = state;
    const struct vtkp_sweep_part part = find_part(run, task);
    struct vtkp_error *error = run->call->error;
    if (part.slot->status != VTKP_OK)
        return vtkp_blame_entry(error, explain_failure(error, &part), run->contents, part.entry);
    return run->sweep->collect ? run->sweep->collect(&part) : VTKP_OK;
}

/* Gives the job as many workers and slots as its tasks can use and max-memory allows. Working ahead
 * takes more slots, and an extra worker that does the caller's share. */
static void size_job(const struct vtkp_call *call, const struct vtkp_sweep *sweep,
                     struct vtkp_job *job)
{
    int64_t memory = vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) - sweep->shared;
    int64_t per_slot = VTKP_MAX(sweep->per_slot, 1);
    job->avoids_openmp = call->is_background;
    job->threads = call->is_background ? vtkp_affordable_threads(call->threads)
                                       : vtkp_team_size(call->threads);
    int64_t workers = VTKP_MIN(job->tasks, memory / (sweep->per_worker + per_slot));
    job->workers = (int)VTKP_MAX(VTKP_MIN(workers, job->threads), 1);
    int64_t usual = job->workers == 1 ? 1 : job->workers * SLOTS_PER_WORKER;
    int64_t ahead = VTKP_MIN(VTKP_MIN(sweep->tasks_ahead, job->tasks), (int64_t)MOST_SLOTS);
    int64_t affordable = VTKP_MAX((memory - job->workers * sweep->per_worker) / per_slot, 1);
    job->slots = (int)VTKP_MIN(VTKP_MAX(usual, ahead), affordable);
    job->has_extra_worker = sweep->tasks_ahead > 0 && job->slots > 1;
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
    size_job(call, sweep, &job);
    run.slots = job.slots;
    int status = vtkp_workspace_prepare(call->workspace, job.workers, job.slots, call->allocator,
                                        call->error);
    if (status == VTKP_OK && job.tasks > 0)
        status = vtkp_run_job(&job, call->allocator, call->error);
    vtkp_workspace_trim(call->workspace);
    vtkp_release(call->allocator, run.first_tasks);
    return status;
}
