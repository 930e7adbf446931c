/* A context's queue of tasks, which one thread of its own runs in order. */
#ifndef VTKP_CONTEXT_BACKGROUND_H
#define VTKP_CONTEXT_BACKGROUND_H

#include "context/context.h"

/* A task is the first member of a larger struct. */
struct vtkp_task {
    /* It runs on the background thread, in a call with the options that the submitter had. */
    int (*run)(struct vtkp_task *task, const struct vtkp_call *call);
    void (*destroy)(struct vtkp_task *task); /* It runs on the submitter's thread, or is NULL. */
    int64_t size;                            /* This counts the bytes that it holds. */
    /* Once it has ended, it is saved as a spare, whose memory a later write may reuse. */
    bool is_reusable;
    /* It depends on this many of the tasks just before it. If one of those has failed, it still
     * runs, but with `has_failed_dependency` set. */
    int64_t depends_on;
    bool has_failed_dependency;
    struct vtkp_report report; /* It stays empty if the task makes none. */

    /* vtkp_submit() sets the rest. */
    struct vtkp_task *next;
    struct vtkp_options options;
    struct vtkp_progress_hook progress;
};

/* Every write that follows option `mode` starts here, and gets the failure of any earlier task. In
 * mode `sync` this waits for all tasks; in the other modes it gets the background thread ready. */
int vtkp_begin_write(vtkp_context *context, int mode);

/* Counts the tasks that had not ended at the latest vtkp_begin_write(), and those submitted since.
 * The caller has not yet been told whether these succeed. */
int64_t vtkp_open_tasks(const vtkp_context *context);

/* Waits until `size` more bytes fit. Returns a spare task of about that size, or NULL. */
struct vtkp_task *vtkp_await_memory(vtkp_context *context, int64_t size);

/* Adds a task to the queue. It waits only if the memory is used up and the queue is long. */
void vtkp_submit(vtkp_context *context, struct vtkp_task *task);

/* Ends the thread and frees the queue, which vtkp_wait() must have emptied. */
void vtkp_end_background(vtkp_context *context);

#endif
