/* The threads that the pool starts where there is no OpenMP. */
#include "chores.h"
#include "scenes.h"
#include "wrapped.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "parallel/pool.h"

static _Atomic int attempts, running, with_wrong_signals, threads_to_be_had = INT32_MAX;

/* The host's signals must be blocked, and those of faults must not. */
static bool has_wrong_signals(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return !sigismember(&blocked, SIGINT) || !sigismember(&blocked, SIGALRM) ||
           sigismember(&blocked, SIGSEGV) || sigismember(&blocked, SIGBUS) ||
           sigismember(&blocked, SIGFPE) || sigismember(&blocked, SIGILL);
}

/* The C library holds its allocator's locks across a fork. GCC 12's AddressSanitizer does not, so a
 * child would wait for ever if another thread was allocating. The test that forks therefore has
 * hooks with a lock, which it holds for the fork. */
static pthread_mutex_t allocator_lock = PTHREAD_MUTEX_INITIALIZER;

static void *allocate_under_lock(void *user VTKP_UNUSED, size_t size)
{
    pthread_mutex_lock(&allocator_lock);
    void *memory = malloc(size);
    pthread_mutex_unlock(&allocator_lock);
    return memory;
}

static void release_under_lock(void *user VTKP_UNUSED, void *memory)
{
    pthread_mutex_lock(&allocator_lock);
    free(memory);
    pthread_mutex_unlock(&allocator_lock);
}

/* The sanitizer itself allocates as a thread starts and ends. A thread in lockstep starts within
 * pthread_create and ends within pthread_join, so it does neither while its creator forks. */
static atomic_bool is_in_lockstep, has_started, may_end;

static void wait_until(atomic_bool *flag)
{
    for (unsigned idle = 0; !*flag;)
        vtkp_back_off(&idle);
}

struct thread_body {
    void *(*run)(void *);
    void *argument;
};

static void *run_in_lockstep(void *state)
{
    const struct thread_body body = *(struct thread_body *)state;
    has_started = true;
    void *result = body.run(body.argument);
    wait_until(&may_end);
    return result;
}

/* A new thread has the signal mask that its creator has at this moment. */
WRAPPED(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *),
         void *argument))
{
    attempts++;
    if (running >= threads_to_be_had)
        return EAGAIN;
    running++;
    with_wrong_signals += has_wrong_signals();
    if (!is_in_lockstep)
        return real_pthread_create(thread, attributes, run, argument);
    struct thread_body body = { run, argument };
    has_started = may_end = false;
    int number = real_pthread_create(thread, attributes, run_in_lockstep, &body);
    if (number == 0)
        wait_until(&has_started);
    return number;
}

WRAPPED(int, pthread_join, (pthread_t thread, void **result))
{
    running--;
    may_end = true;
    return real_pthread_join(thread, result);
}

static int count_processors(void)
{
    const struct vtkp_cpu_set cpus = vtkp_own_cpus();
    return vtkp_count_cpus(&cpus);
}

TEST(the_option_means_what_it_does_with_openmp)
{
    const int processors = count_processors();
    assert_int_equal(unsetenv("OMP_NUM_THREADS"), 0);
    assert_int_equal(vtkp_team_size(0), processors);
    assert_int_equal(vtkp_team_size(1), 1);
    assert_int_equal(vtkp_team_size(3), 3);
    assert_int_equal(vtkp_team_size(4 * processors + 1), 4 * processors);

    const struct {
        const char *text;
        int size;
    } cases[] = {
        { "1", 1 },           { " 5 ", 5 },        { "3,2", 3 },
        { "999", 999 },       { "", processors },  { "0", processors },
        { "-2", processors }, { "x", processors }, { "99999999999999999999", VTKP_MOST_CPUS }
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        assert_int_equal(setenv("OMP_NUM_THREADS", cases[i].text, 1), 0);
        assert_int_equal(vtkp_team_size(0), cases[i].size);
        assert_int_equal(vtkp_team_size(2), 2);
    }
    assert_int_equal(unsetenv("OMP_NUM_THREADS"), 0);
}

enum { TEAM = 4 };

/* No task ends before all have started, so each has a thread to itself. */
static void meet(void *state, int64_t task VTKP_UNUSED, int worker)
{
    _Atomic int *arrived = state;
    *arrived |= 1 << worker;
    for (unsigned idle = 0; *arrived != (1 << TEAM) - 1;)
        vtkp_back_off(&idle);
}

static int accept_task(void *state VTKP_UNUSED, int64_t task VTKP_UNUSED)
{
    return VTKP_OK;
}

TEST(all_workers_run_at_once_take_no_signals_and_end_with_the_job)
{
    const struct vtkp_allocator allocator = { NULL, NULL, NULL };
    _Atomic int arrived = 0;
    const struct vtkp_job job = {
        TEAM, TEAM, TEAM, TEAM, .state = &arrived, .start = meet, .consume = accept_task
    };
    struct vtkp_error error;
    attempts = with_wrong_signals = 0;
    assert_int_equal(vtkp_run_job(&job, &allocator, &error), VTKP_OK);
    assert_int_equal(attempts, TEAM - 1);
    assert_int_equal(running, 0);
    assert_int_equal(with_wrong_signals, 0);
    assert_true(has_wrong_signals());
}

TEST(the_bytes_are_the_same_however_many_threads_can_be_had)
{
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, 24));
    ASSERT_OK(vtkp_set_options(context, "threads=1 block-size=4096"));
    attempts = 0;
    const struct bytes alone = written(mesh);
    assert_int_equal(attempts, 0);
    ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, TEAM));
    for (int allowed = 0; allowed < TEAM; allowed++) {
        threads_to_be_had = allowed;
        attempts = 0;
        assert_same(written(mesh), alone);
        assert_true(attempts > 0 && running == 0 && has_wrong_signals());
    }
    threads_to_be_had = INT32_MAX;
}

/* The progress callback runs while the team is at work. */
struct fork_trial {
    const vtkp_dataset *mesh;
    struct expectation expected;
    pid_t child;
    int threads_at_fork;
};

static int fork_once(void *user, int64_t done VTKP_UNUSED, int64_t total VTKP_UNUSED)
{
    struct fork_trial *trial = user;
    if (trial->child != 0)
        return 0;
    trial->threads_at_fork = running;
    pthread_mutex_lock(&allocator_lock);
    trial->child = fork();
    pthread_mutex_unlock(&allocator_lock);
    if (trial->child == 0) {
        alarm(60);
        is_in_lockstep = false;
        _exit(!does_chores(trial->mesh, trial->expected, 0));
    }
    return 0;
}

TEST(a_child_that_is_forked_during_a_write_can_write)
{
    ASSERT_OK(vtkp_context_destroy(context));
    ASSERT_OK(vtkp_context_create_with_allocator(allocate_under_lock, release_under_lock, NULL,
                                                 &context));
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, 24));
    ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, TEAM));
    struct fork_trial trial = { mesh, expectation_for(mesh), 0, 0 };
    ASSERT_OK(vtkp_set_progress(context, fork_once, &trial));
    is_in_lockstep = true;
    assert_same(written(mesh), trial.expected.file);
    is_in_lockstep = false;
    assert_true(trial.threads_at_fork > 0);
    int outcome;
    assert_int_equal(waitpid(trial.child, &outcome, 0), trial.child);
    assert_int_equal(outcome, 0);
}

RUN_TESTS(LISTED(the_option_means_what_it_does_with_openmp),
          LISTED(all_workers_run_at_once_take_no_signals_and_end_with_the_job),
          LISTED(the_bytes_are_the_same_however_many_threads_can_be_had),
          LISTED(a_child_that_is_forked_during_a_write_can_write))
