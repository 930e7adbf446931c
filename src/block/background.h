/* A context's queue of tasks, which one thread of its own runs in order. */
#ifndef VTKP_BLOCK_BACKGROUND_H
#define VTKP_BLOCK_BACKGROUND_H

#include "block/context.h"

/* The start of a larger struct. */
struct vtkp_task {
    /* On the writer's thread, with a context of its own that has the submitter's options. */
    int (*run)(struct vtkp_task *task, vtkp_context *writer);
    void (*destroy)(struct vtkp_task *task); /* on the submitter's thread; may be NULL */
    /* The memory that it holds. If that is not 0, the task is kept to be filled again. */
    int64_t size;
    /* Of the tasks before it, this many must have succeeded; otherwise `is_doomed` is set. */
    int64_t depends_on;
    bool is_doomed;
    struct vtkp_report report; /* if it makes one */

    /* Set by vtkp_submit(). */
    struct vtkp_task *next;
    struct vtkp_options options;
    vtkp_progress_fn progress;
    void *progress_user;
};

VTKP_INLINE bool vtkp_writes_in_background(const vtkp_context *context)
{
    return vtkp_option(&context->options, VTKP_OPT_MODE) != VTKP_MODE_SYNC;
}

/* Begins every write: passes on the failure of earlier ones, and waits for them if this one is not
 * to go behind them. Otherwise it has the writer's thread ready. */
int vtkp_take_turn(vtkp_context *context);

/* The tasks that were submitted and had not ended by then, and those submitted since. */
int64_t vtkp_open_tasks(const vtkp_context *context);

/* Waits until `size` more bytes fit. Returns an ended task of about that size, or NULL. */
struct vtkp_task *vtkp_make_room(vtkp_context *context, int64_t size);

void vtkp_submit(vtkp_context *context, struct vtkp_task *task);

/* After vtkp_wait(). */
void vtkp_end_background(vtkp_context *context);

#endif
