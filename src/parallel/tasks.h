/* Runs independent tasks that may fail on the threads of a call. */
#ifndef VTKP_PARALLEL_TASKS_H
#define VTKP_PARALLEL_TASKS_H

#include "parallel/call.h"

struct vtkp_tasks {
    int64_t count, most_workers;
    void *state;
    /* Runs on any thread, in the default arithmetic. Its call has its own error, and one worker and
     * slot of the workspace. */
    int (*run)(void *state, const struct vtkp_call *call, int64_t task);
    /* Runs after each task, in order and on the calling thread. It may be NULL. */
    int (*finish)(void *state, int64_t task);
};

/* Tasks start in order. Of those that fail, the first in that order gives the error. */
int vtkp_run_tasks(const struct vtkp_call *call, const struct vtkp_tasks *tasks);

#endif
