#include "context/background.h"

#include "base/process.h"

enum {
    /* If no spare has the right size, only this many stay. That is enough for a step of several
     * files, and yet a growing mesh leaves little unused memory behind. */
    MOST_UNFIT_SPARES = 8,
    /* Each write searches the spares, so their number must not grow with the queue. */
    MOST_SPARES = 256,
    /* Up to this many tasks are queued even if the memory is used up, so that the small ones that
     * follow a large write do not wait for it. */
    SHORT_QUEUE = 64,
};

struct vtkp_background {
    /* Only the submitter touches these. */
    long process;
    vtkp_thread thread;
    bool has_thread;
    struct vtkp_cpu_set cpus;
    struct vtkp_task *spares; /* The newest comes first. */
    int64_t collected;        /* It counts the tasks whose outcome has been passed on. */

    /* The monitor guards these. The list has the tasks that have ended, and then `current`. */
    struct vtkp_monitor monitor;
    struct vtkp_task *first, *current, **end;
    int64_t submitted, ended;
    int64_t held; /* The bytes of the tasks that have not ended. */
    int64_t failures;
    struct vtkp_error first_failure;
    bool must_stop;

    /* Only the background thread touches these. */
    const struct vtkp_allocator *allocator;
    struct vtkp_error error;
    struct vtkp_workspace workspace;
    int64_t successes; /* It counts the tasks since the last that failed. */
};

static int run_task(struct vtkp_background *background, struct vtkp_task *task)
{
    const struct vtkp_call call = {
        background->allocator, &background->error,
        &task->options,        &background->workspace,
        task->progress,        (int)vtkp_option(&task->options, VTKP_OPT_BACKGROUND_THREADS),
        VTKP_MODE_SYNC,        .is_background = true
    };
    task->has_failed_dependency = task->depends_on > background->successes;
    int status = task->run(task, &call);
    /* A failed dependency is not passed on, or one failure could hold up all later steps. */
    bool counts = status == VTKP_OK || task->has_failed_dependency;
    background->successes = counts ? background->successes + 1 : 0;
    return status;
}

static void *serve(void *state)
{
    struct vtkp_background *background = state;
    vtkp_lock(&background->monitor);
    while (!background->must_stop) {
        struct vtkp_task *task = background->current;
        if (!task) {
            vtkp_await_change(&background->monitor);
            continue;
        }
        vtkp_unlock(&background->monitor);
        int status = run_task(background, task);
        vtkp_lock(&background->monitor);
        if (status != VTKP_OK && background->failures++ == 0)
            background->first_failure = background->error;
        background->current = task->next;
        background->held -= task->size;
        background->ended++;
        vtkp_announce_change(&background->monitor);
    }
    vtkp_unlock(&background->monitor);
    return NULL;
}

/* Takes the reports of ended tasks, and makes spares of them. The caller holds the monitor. */
static void clear_ended(vtkp_context *context)
{
    struct vtkp_background *background = context->background;
    while (background->first != background->current) {
        struct vtkp_task *task = background->first;
        background->first = task->next;
        if (task->report.texts.size > 0) {
            const struct vtkp_report older = context->report;
            context->report = task->report;
            task->report = older;
        }
        if (task->is_reusable) {
            task->next = background->spares;
            background->spares = task;
        } else if (task->destroy) {
            task->destroy(task);
        }
    }
    if (!background->first)
        background->end = &background->first;
}

/* The thread does not survive a fork, and what it was to write is the parent's business. */
static struct vtkp_background *background_of(vtkp_context *context)
{
    if (context->background && context->background->process != vtkp_process_id())
        context->background = NULL;
    return context->background;
}

/* Returns the first failure since the last call, after waiting for all tasks if `waits` is set. */
static int collect(vtkp_context *context, bool waits)
{
    struct vtkp_background *background = background_of(context);
    if (!background)
        return VTKP_OK;
    vtkp_lock(&background->monitor);
    while (waits && background->current)
        vtkp_await_change(&background->monitor);
    clear_ended(context);
    background->collected = background->ended;
    int64_t failures = background->failures;
    background->failures = 0;
    if (failures > 0)
        context->error = background->first_failure;
    vtkp_unlock(&background->monitor);
    if (failures > 1)
        return vtkp_blame(&context->error, context->error.status,
                          "the first of %" PRId64 " failures in the background", failures);
    return failures ? vtkp_blame(&context->error, context->error.status, "in the background")
                    : VTKP_OK;
}

int vtkp_wait(vtkp_context *context)
{
    return context ? collect(context, true) : VTKP_ERROR_ARGUMENT;
}

static void stop_thread(struct vtkp_background *background)
{
    if (!background->has_thread)
        return;
    vtkp_lock(&background->monitor);
    background->must_stop = true;
    vtkp_announce_change(&background->monitor);
    vtkp_unlock(&background->monitor);
    vtkp_join_thread(background->thread);
    background->has_thread = background->must_stop = false;
}

static int create_background(vtkp_context *context)
{
    struct vtkp_background *made = vtkp_allocate(&context->allocator, sizeof *made);
    if (!made)
        return VTKP_OUT_OF_MEMORY(&context->error);
    *made = (struct vtkp_background){ vtkp_process_id(), .monitor = VTKP_NEW_MONITOR,
                                      .end = &made->first, .allocator = &context->allocator };
    context->background = made;
    return VTKP_OK;
}

int vtkp_begin_write(vtkp_context *context, int mode)
{
    if (mode == VTKP_MODE_SYNC)
        return collect(context, true);
    if (!background_of(context))
        VTKP_TRY(create_background(context));
    struct vtkp_background *background = context->background;
    const struct vtkp_cpu_set *wanted = &context->options.cpus;
    bool is_ready =
        background->has_thread && memcmp(wanted, &background->cpus, sizeof *wanted) == 0;
    VTKP_TRY(collect(context, !is_ready));
    if (is_ready)
        return VTKP_OK;
    stop_thread(background);
    /* Left to itself, the thread would share the one core to which OpenMP has bound its creator. */
    const struct vtkp_cpu_set cpus = vtkp_count_cpus(wanted) > 0 ? *wanted : vtkp_team_cpus();
    VTKP_TRY(vtkp_start_thread(&background->thread, serve, background, &cpus, &context->error));
    background->has_thread = true;
    background->cpus = *wanted;
    return VTKP_OK;
}

int64_t vtkp_open_tasks(const vtkp_context *context)
{
    return context->background ? context->background->submitted - context->background->collected
                               : 0;
}

/* Destroys spares until at most `most` are left, within `budget` bytes. The newest have
 * priority. */
static void trim_spares(struct vtkp_background *background, int64_t budget, int most)
{
    for (struct vtkp_task **link = &background->spares; *link;) {
        struct vtkp_task *spare = *link;
        if (spare->size <= budget && most-- > 0) {
            budget -= spare->size;
            link = &spare->next;
        } else {
            *link = spare->next;
            spare->destroy(spare);
        }
    }
}

struct vtkp_task *vtkp_await_memory(vtkp_context *context, int64_t size)
{
    struct vtkp_background *background = context->background;
    int64_t cap = vtkp_option(&context->options, VTKP_OPT_BACKGROUND_MEMORY);
    vtkp_lock(&background->monitor);
    while (background->held > 0 && size > cap - background->held)
        vtkp_await_change(&background->monitor);
    clear_ended(context);
    int64_t budget = cap - background->held - size;
    vtkp_unlock(&background->monitor);

    struct vtkp_task **link = &background->spares;
    while (*link && ((*link)->size < size - size / 8 || (*link)->size > size + size / 8))
        link = &(*link)->next;
    struct vtkp_task *spare = *link;
    if (spare)
        *link = spare->next;
    trim_spares(background, budget, spare ? MOST_SPARES : MOST_UNFIT_SPARES);
    return spare;
}

void vtkp_submit(vtkp_context *context, struct vtkp_task *task)
{
    struct vtkp_background *background = context->background;
    task->next = NULL;
    task->options = context->options;
    task->progress = context->progress;
    task->report.rows.size = task->report.texts.size = 0;
    int64_t cap = vtkp_option(&context->options, VTKP_OPT_BACKGROUND_MEMORY);
    vtkp_lock(&background->monitor);
    while (background->held > cap && background->submitted - background->ended > SHORT_QUEUE)
        vtkp_await_change(&background->monitor);
    *background->end = task;
    background->end = &task->next;
    if (!background->current)
        background->current = task;
    background->held += task->size;
    background->submitted++;
    vtkp_announce_change(&background->monitor);
    vtkp_unlock(&background->monitor);
}

void vtkp_end_background(vtkp_context *context)
{
    struct vtkp_background *background = background_of(context);
    if (!background)
        return;
    stop_thread(background);
    trim_spares(background, 0, 0);
    vtkp_free_monitor(&background->monitor);
    vtkp_workspace_free(&background->workspace, &context->allocator);
    vtkp_release(&context->allocator, background);
}
