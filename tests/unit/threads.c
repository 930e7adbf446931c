/* Several contexts at once, on one dataset and in one folder. */
#include "chores.h"
#include "scenes.h"

#include <pthread.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { WORKERS = 4, SIDE = 24 };

struct worker {
    pthread_t thread;
    const vtkp_dataset *mesh;
    struct expectation expected;
    int number;
    bool is_right;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->is_right = does_chores(worker->mesh, worker->expected, worker->number);
    return NULL;
}

TEST(each_thread_may_have_a_context)
{
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, SIDE));
    const struct expectation expected = expectation_for(mesh);
    struct worker workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (struct worker){ .mesh = mesh, .expected = expected, .number = i };
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    int right = 0;
    for (int i = 0; i < WORKERS; i++)
        right += pthread_join(workers[i].thread, NULL) == 0 && workers[i].is_right;
    assert_int_equal(right, WORKERS);
    assert_int_equal(count_files(), 2 * WORKERS);
}

#ifdef _OPENMP
TEST(so_may_those_of_a_parallel_region)
{
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, SIDE));
    struct expectation expected = expectation_for(mesh);
    int threads = omp_get_max_threads();
    _Atomic int failures = 0;
    for (int levels = 2; levels >= 1; levels--) {
        omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(3) default(none) shared(mesh, expected, failures)
        {
            failures += !does_chores(mesh, expected, omp_get_thread_num());
#pragma omp single
            failures += !does_chores(mesh, expected, WORKERS);
        }
        assert_int_equal(omp_get_max_active_levels(), levels);
    }
    assert_int_equal(failures, 0);
    assert_int_equal(omp_get_max_threads(), threads);
}

RUN_TESTS(LISTED(each_thread_may_have_a_context), LISTED(so_may_those_of_a_parallel_region))
#else
RUN_TESTS(LISTED(each_thread_may_have_a_context))
#endif
