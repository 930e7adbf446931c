/* A context's queue of tasks, which one thread of its own runs in order. */
#ifndef VTKP_CONTEXT_BACKGROUND_H
#define VTKP_CONTEXT_BACKGROUND_H

#include "context/context.h"

/* A task is the first member of a larger struct. */
struct vtkp_task {
    /* It runs on the background thread, in a call with the options that the submitter had. */
    int (*run)(struct vtkp_task *task, const struct vtkp_call *call);
    void (*destroy)(struct vtkp_task *task); /* It runs on the submitter's thread, or is NULL. */
    int64_t size;                            /* The memory that it holds. */
    bool is_reusable; /* Once it has ended, it is a spare, to be filled again. */
    /* Of the tasks just before it, this many must succeed; otherwise the flag is set as it runs. */
    int64_t depends_on;
    bool has_failed_dependency;
    struct vtkp_report report; /* It stays empty if the task makes none. */

    /* vtkp_submit() sets the rest. */
    struct vtkp_task *next;
    struct vtkp_options options;
    struct vtkp_progress_hook progress;
};

/* A write that `mode` applies to starts here, and learns of any earlier failure. In mode `sync` it
 * waits for them; in the other modes it gets the background thread ready. */
int vtkp_begin_write(vtkp_context *context, int mode);

/* Counts the tasks that had not ended when that was last called, and those submitted since. */
int64_t vtkp_open_tasks(const vtkp_context *context);

/* Waits until `size` more bytes fit. Returns a spare task of about that size, or NULL. */
struct vtkp_task *vtkp_await_memory(vtkp_context *context, int64_t size);

/* It waits only if the memory is used up and the queue is long. */
void vtkp_submit(vtkp_context *context, struct vtkp_task *task);

/* Ends the thread and frees the queue, which vtkp_wait() must have emptied. */
void vtkp_end_background(vtkp_context *context);

#endif
