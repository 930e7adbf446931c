/* Tasks start in order, and one may wait only for those before it. So a team of any size makes
 * progress, down to the calling thread alone. */
#include "parallel/pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "base/process.h"
#include "base/stack.h"

/* Each has a cache line to itself. */
struct counter {
    _Atomic int64_t value;
    char padding[VTKP_CACHE_LINE - sizeof(int64_t)];
};

struct pool {
    const struct vtkp_job *job;
    struct counter *stages; /* per slot: the stage_mark() last reached there */
    struct counter next_start, next_finish, linked, consumed, has_stopped;
};

enum stage { STARTED = 1, FINISHED = 2 };

static int64_t stage_mark(int64_t task, enum stage stage)
{
    return 2 * task + stage;
}

static int64_t get(struct counter *counter)
{
    return atomic_load_explicit(&counter->value, memory_order_acquire);
}

static void set(struct counter *counter, int64_t value)
{
    atomic_store_explicit(&counter->value, value, memory_order_release);
}

static bool has_reached(struct pool *pool, int64_t task, enum stage stage)
{
    return get(&pool->stages[task % pool->job->slots]) >= stage_mark(task, stage);
}

/* Returns the next ticket if it is below `end`, or else -1. */
static int64_t claim(struct counter *tickets, int64_t end)
{
    int64_t ticket = get(tickets);
    while (ticket < end)
        if (atomic_compare_exchange_weak(&tickets->value, &ticket, ticket + 1))
            return ticket;
    return -1;
}

/* Older tasks come first, as finishing them frees slots. */
static bool do_some_work(struct pool *pool, int worker)
{
    const struct vtkp_job *job = pool->job;
    enum stage reached = FINISHED;
    int64_t task = job->finish ? claim(&pool->next_finish, get(&pool->linked)) : -1;
    if (task >= 0) {
        job->finish(job->state, task);
    } else {
        int64_t free_until = get(&pool->consumed) + job->slots;
        task = claim(&pool->next_start, VTKP_MIN(job->tasks, free_until));
        if (task < 0)
            return false;
        job->start(job->state, task, worker);
        reached = job->finish ? STARTED : FINISHED;
    }
    set(&pool->stages[task % job->slots], stage_mark(task, reached));
    return true;
}

static int consume_all(struct pool *pool, bool works)
{
    const struct vtkp_job *job = pool->job;
    int status = VTKP_OK;
    unsigned idle = 0;
    for (int64_t linked = 0, consumed = 0; consumed < job->tasks && status == VTKP_OK;) {
        while (job->finish && linked < job->tasks && has_reached(pool, linked, STARTED)) {
            job->link(job->state, linked);
            set(&pool->linked, ++linked);
        }
        if (has_reached(pool, consumed, FINISHED)) {
            status = job->consume(job->state, consumed);
            set(&pool->consumed, ++consumed);
            idle = 0;
        } else if (!works) {
            vtkp_nap();
        } else if (do_some_work(pool, 0)) {
            idle = 0;
        } else {
            vtkp_back_off(&idle);
        }
    }
    set(&pool->has_stopped, true);
    return status;
}

static bool has_work_left(struct pool *pool)
{
    struct counter *last_tickets = pool->job->finish ? &pool->next_finish : &pool->next_start;
    return !get(&pool->has_stopped) && get(last_tickets) < pool->job->tasks;
}

static void follow(struct pool *pool, int worker)
{
    for (unsigned idle = 0; has_work_left(pool);) {
        if (do_some_work(pool, worker))
            idle = 0;
        else
            vtkp_back_off(&idle);
    }
}

struct follower {
    struct pool *pool;
    int worker;
    vtkp_thread thread;
};

static void *run_follower(void *state)
{
    struct follower *follower = state;
    follow(follower->pool, follower->worker);
    return NULL;
}

static const struct vtkp_cpu_set inherited_cpus;

static bool start_follower(struct follower *follower, struct pool *pool, int worker,
                           const struct vtkp_cpu_set *cpus)
{
    struct vtkp_error ignored;
    *follower = (struct follower){ pool, .worker = worker };
    return vtkp_start_thread(&follower->thread, run_follower, follower, cpus, &ignored) == VTKP_OK;
}

static int lead(struct pool *pool)
{
    struct follower extra_worker;
    bool has_extra_worker =
        pool->job->has_extra_worker && start_follower(&extra_worker, pool, 0, &inherited_cpus);
    int status = consume_all(pool, !has_extra_worker);
    if (has_extra_worker)
        vtkp_join_thread(extra_worker.thread);
    return status;
}

/* The threads end with the job, so a fork finds none that it would miss. One that cannot be had
 * only makes the team smaller, and the first few may finish a small job before more have started.
 */
static int run_on_own_threads(struct pool *pool, struct follower *followers)
{
    /* A background thread has its cores already, but OpenMP may have bound the host's to one. */
    const struct vtkp_cpu_set cpus = pool->job->avoids_openmp ? inherited_cpus : vtkp_team_cpus();
    int started = 1;
    while (started < pool->job->workers && has_work_left(pool) &&
           start_follower(&followers[started], pool, started, &cpus))
        started++;
    int status = lead(pool);
    while (--started > 0)
        vtkp_join_thread(followers[started].thread);
    return status;
}

#ifdef _OPENMP
struct vtkp_cpu_set vtkp_team_cpus(void)
{
    struct vtkp_cpu_set cpus = { { 0 } };
    for (int place = 0; omp_get_proc_bind() != omp_proc_bind_false && place < omp_get_num_places();
         place++) {
        int ids[VTKP_MOST_CPUS], count = omp_get_place_num_procs(place);
        if (count > VTKP_MOST_CPUS)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            if (ids[i] < VTKP_MOST_CPUS)
                vtkp_add_cpu(&cpus, ids[i]);
    }
    return cpus;
}

static int count_processors(void)
{
    return omp_get_num_procs();
}

static int usual_team_size(void)
{
    return omp_get_max_threads();
}

/* Under a limit on memory, OpenMP is asked for no more threads than it would start for the host. */
static bool suits_openmp(const struct vtkp_job *job)
{
    return vtkp_openmp_stacks_suffice() &&
           (job->workers <= omp_get_max_threads() || omp_in_parallel() || !vtkp_has_memory_limit());
}

/* The team keeps the host's size even for few tasks: a smaller one would make libgomp end threads
 * that the host's next region has to create again. It grows beyond that only for workers. */
static int size_of_team(const struct vtkp_job *job)
{
    return VTKP_MAX(job->workers, VTKP_MIN(job->threads, omp_get_max_threads()));
}

static int run_on_openmp(struct pool *pool)
{
    if (pool->job->workers == 1)
        return lead(pool);
    int status = VTKP_OK;
#pragma omp parallel num_threads(size_of_team(pool->job)) default(none) shared(pool, status)
    {
        int worker = omp_get_thread_num();
        if (worker == 0)
            status = lead(pool);
        else if (worker < pool->job->workers)
            follow(pool, worker);
    }
    return status;
}
#else
struct vtkp_cpu_set vtkp_team_cpus(void)
{
    return (struct vtkp_cpu_set){ { 0 } };
}

static int count_processors(void)
{
    const struct vtkp_cpu_set cpus = vtkp_own_cpus();
    return VTKP_MAX(vtkp_count_cpus(&cpus), 1);
}

/* This is the number that OpenMP would choose, so a job script means the same to every build. Of a
 * list for nested regions, the first counts. */
static int usual_team_size(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    long asked = text ? strtol(text, NULL, 10) : 0;
    return asked > 0 ? (int)VTKP_MIN(asked, (long)VTKP_MOST_CPUS) : count_processors();
}
#endif

int vtkp_team_size(int wanted)
{
    /* libgomp's threads do not survive a fork, and it would wait for them for ever. A program that
     * forks its workers has also given them the cores already. */
    if (wanted == 1 || vtkp_is_forked_child())
        return 1;
    /* More threads than processors help only while some of them wait for a disk. */
    enum { MOST_PER_PROCESSOR = 4 };
    int usual = usual_team_size(), size = wanted > 0 ? wanted : usual;
    if (size > usual)
        size = VTKP_MIN(size, VTKP_MAX(usual, MOST_PER_PROCESSOR * count_processors()));
    /* libgomp ends the process if it cannot start a thread. */
    return vtkp_affordable_threads(size);
}

static int run(struct pool *pool, const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
#ifdef _OPENMP
    if (!pool->job->avoids_openmp && suits_openmp(pool->job))
        return run_on_openmp(pool);
#endif
    struct follower *followers =
        vtkp_allocate_zeros(allocator, pool->job->workers, sizeof *followers);
    int status = followers ? run_on_own_threads(pool, followers) : VTKP_OUT_OF_MEMORY(error);
    vtkp_release(allocator, followers);
    return status;
}

int vtkp_run_job(const struct vtkp_job *job, const struct vtkp_allocator *allocator,
                 struct vtkp_error *error)
{
    struct pool pool = { .job = job };
    pool.stages = vtkp_allocate_zeros(allocator, job->slots, sizeof *pool.stages);
    int status = pool.stages ? run(&pool, allocator, error) : VTKP_OUT_OF_MEMORY(error);
    vtkp_release(allocator, pool.stages);
    return status;
}
