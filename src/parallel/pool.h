/* Runs tasks on many threads and hands their results to the caller in order. The threads are
 * OpenMP's where it is built in and suits the job, and otherwise our own. */
#ifndef VTKP_PARALLEL_POOL_H
#define VTKP_PARALLEL_POOL_H

#include "base/memory.h"
#include "base/thread.h"

/* Task n may use slot n % slots from its start until it is consumed. */
struct vtkp_job {
    int64_t tasks;
    int threads; /* the most that the team may have */
    int workers; /* how many of them take tasks */
    int slots;
    /* OpenMP would bind a background writer's team to the solver's cores, and may let it spin. */
    bool avoids_openmp;
    /* For a `consume` that mostly waits. A further thread takes over the calling thread's share of
     * the tasks, and inherits its cores. */
    bool has_extra_worker;
    void *state;

    void (*start)(void *state, int64_t task, int worker);
    /* An optional second stage, for work that needs something from the task before. `link` hands
     * that over, in order and on the calling thread; `finish` then runs on any thread. */
    void (*link)(void *state, int64_t task);
    void (*finish)(void *state, int64_t task);
    /* In order and on the calling thread. A failure ends the job. */
    int (*consume)(void *state, int64_t task);
};

/* Turns the threads option into the size of a team that is of use and safe to open here. */
int vtkp_team_size(int wanted);

/* Where OpenMP binds its threads; none if it does not. */
struct vtkp_cpu_set vtkp_team_cpus(void);

int vtkp_run_job(const struct vtkp_job *job, const struct vtkp_allocator *allocator,
                 struct vtkp_error *error);

#endif
