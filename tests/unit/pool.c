/* The pool with an extra worker, which the library uses only under MPI. The tasks share plain
 * memory, so ThreadSanitizer sees any hand-over that the pool fails to order. */
#include "harness.h"

#include <pthread.h>

#include "parallel/pool.h"

enum { TASKS = 300, SLOTS = 5, MOST_WORKERS = 3 };

struct trial {
    pthread_t caller;
    bool has_second_stage;
    int64_t slots[SLOTS], carry, consumed, failing_task;
    int64_t started_by[MOST_WORKERS];
    _Atomic int64_t tasks_on_the_caller;
};

static void start(void *state, int64_t task, int worker)
{
    struct trial *trial = state;
    trial->slots[task % SLOTS] = task;
    trial->started_by[worker]++;
    if (pthread_equal(pthread_self(), trial->caller))
        trial->tasks_on_the_caller++;
}

/* Replaces each task's number by the sum of the numbers so far. */
static void link_to_earlier(void *state, int64_t task)
{
    struct trial *trial = state;
    trial->carry += trial->slots[task % SLOTS];
    trial->slots[task % SLOTS] = trial->carry;
}

static void finish(void *state, int64_t task)
{
    ((struct trial *)state)->slots[task % SLOTS] *= 2;
}

static int consume(void *state, int64_t task)
{
    struct trial *trial = state;
    int64_t expected = trial->has_second_stage ? task * (task + 1) : task;
    if (task != trial->consumed++ || trial->slots[task % SLOTS] != expected ||
        !pthread_equal(pthread_self(), trial->caller))
        return VTKP_ERROR_DATA;
    return task == trial->failing_task ? VTKP_ERROR_IO : VTKP_OK;
}

static int run_trial(struct trial *trial, int workers, bool avoids_openmp)
{
    const struct vtkp_allocator allocator = { NULL, NULL, NULL };
    const struct vtkp_job job = {
        .tasks = TASKS,
        .threads = workers,
        .workers = workers,
        .slots = SLOTS,
        .avoids_openmp = avoids_openmp,
        .has_extra_worker = true,
        .state = trial,
        .start = start,
        .link = trial->has_second_stage ? link_to_earlier : NULL,
        .finish = trial->has_second_stage ? finish : NULL,
        .consume = consume,
    };
    struct vtkp_error error;
    trial->caller = pthread_self();
    return vtkp_run_job(&job, &allocator, &error);
}

TEST(an_extra_worker_leaves_the_caller_only_the_consuming)
{
    for (int round = 0; round < 4 * MOST_WORKERS; round++) {
        struct trial trial = { .has_second_stage = round % 2, .failing_task = -1 };
        assert_int_equal(run_trial(&trial, 1 + round / 4, round / 2 % 2), VTKP_OK);
        assert_int_equal(trial.consumed, TASKS);
        assert_int_equal(trial.started_by[0] + trial.started_by[1] + trial.started_by[2], TASKS);
        assert_int_equal(trial.tasks_on_the_caller, 0);
    }
}

TEST(a_failure_stops_the_extra_worker_before_the_job_returns)
{
    for (int round = 0; round < 4 * MOST_WORKERS; round++) {
        struct trial trial = { .has_second_stage = round % 2, .failing_task = 7L * round };
        assert_int_equal(run_trial(&trial, 1 + round / 4, round / 2 % 2), VTKP_ERROR_IO);
        assert_int_equal(trial.consumed, trial.failing_task + 1);
        assert_in_range(trial.started_by[0] + trial.started_by[1] + trial.started_by[2],
                        trial.consumed, trial.consumed + SLOTS);
    }
}

RUN_TESTS(LISTED(an_extra_worker_leaves_the_caller_only_the_consuming),
          LISTED(a_failure_stops_the_extra_worker_before_the_job_returns))
