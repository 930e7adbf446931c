/* Writes that another thread finishes. A gate in the progress callback holds that thread still. */
#define _GNU_SOURCE /* affinity */
#include "ledger.h"
#include "scenes.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

static const char *const modes[] = { "mode=async", "mode=hybrid", "mode=borrow" };
enum { MODES = VTKP_COUNT_OF(modes), COPYING_MODES = 2, COUNT = 100000 };

static atomic_bool is_open, is_writer_at_gate;

static void pause_ms(long milliseconds)
{
    nanosleep(&(struct timespec){ 0, milliseconds * 1000000 }, NULL);
}

static int wait_at_gate(void *user, int64_t done, int64_t total)
{
    (void)user;
    (void)done;
    (void)total;
    is_writer_at_gate = true;
    while (!is_open)
        pause_ms(1);
    return 0;
}

static void close_gate(const char *options)
{
    is_open = false;
    is_writer_at_gate = false;
    ASSERT_OK(vtkp_set_progress(context, wait_at_gate, NULL));
    ASSERT_OK(vtkp_set_options(context, options));
}

static void wait_for_writer_at_gate(void)
{
    while (!is_writer_at_gate)
        pause_ms(1);
}

static vtkp_dataset *image_over(const void *values)
{
    return image_of(vtkp_packed(VTKP_INT32, values, COUNT, 1));
}

TEST(every_mode_gives_the_same_bytes_and_outlives_its_dataset)
{
    static const char *const forms[SCENES] = { "rel-error=1e-3", "codec=none", "encoding=ascii",
                                               "sink-speed=100", "codec=zlib encoding=inline" };
    for (int round = 0; round < SCENES * SCENES * MODES; round++) {
        ASSERT_OK(vtkp_set_options(context, "codec=auto encoding=raw rel-error=0 sink-speed=0 "
                                            "block-size=2000 background-threads=3"));
        ASSERT_OK(vtkp_set_options(context, forms[round / SCENES % SCENES]));
        vtkp_dataset *dataset = make_scene(context, round % SCENES, 9 + round % 4);
        vtkp_set_array_options(dataset, VTKP_GEOMETRY, NULL, round % 2 ? "static=on" : "");
        is_open = true;
        struct bytes expected = written(dataset), sent = { test_memory(expected.size), 0 };
        close_gate(modes[round / SCENES / SCENES]);
        ASSERT_OK(vtkp_write(context, dataset, "out"));
        ASSERT_OK(vtkp_write_callback(context, dataset, append_to_bytes, NULL, &sent));
        vtkp_dataset_destroy(dataset);
        ASSERT_OK(vtkp_set_options(context, "codec=none block-size=8"));
        is_open = true;
        ASSERT_OK(vtkp_wait(context));
        assert_same(contents_of("out"), expected);
        assert_same(sent, expected);
    }
}

TEST(steps_land_in_order_with_the_values_of_their_time)
{
    enum { STEPS = 6 };
    int32_t *values = pattern_of(SMOOTH, 4, sizeof(int32_t[COUNT]));
    vtkp_dataset *image = image_over(values);
    struct bytes files[STEPS + 1];
    for (int mode = -1; mode < COPYING_MODES; mode++) {
        vtkp_series *series;
        ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
        if (mode >= 0)
            close_gate(modes[mode]);
        for (int step = 0; step < STEPS; step++) {
            values[0] = values[COUNT - 1] = step;
            ASSERT_OK(vtkp_series_write(series, image, step));
        }
        assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), mode < 0 ? STEPS : 0);
        is_open = true;
        ASSERT_OK(vtkp_series_close(series));
        for (int step = 0; step <= STEPS; step++) {
            char path[32];
            (void)snprintf(path, sizeof path, step < STEPS ? "run_%06d.vti" : "run.pvd", step);
            if (mode < 0)
                files[step] = contents_of(path);
            assert_same(contents_of(path), files[step]);
            assert_int_equal(remove(path), 0);
        }
    }
}

/* Returns the memory that a write holds while it waits behind another. */
static int64_t held_while_queued(const vtkp_dataset *image, const char *mode)
{
    assert_int_equal(vtkp_context_destroy(context), VTKP_OK);
    assert_int_equal(create_counted_context(&context), VTKP_OK);
    ASSERT_OK(vtkp_set_options(context, "threads=1"));
    struct bytes expected = written(image); /* This also allocates the context's scratch memory. */
    close_gate(mode);
    ASSERT_OK(vtkp_write(context, image_over(test_memory(sizeof(int32_t[COUNT]))), "earlier"));
    wait_for_writer_at_gate();
    int64_t before = ledger.held;
    ASSERT_OK(vtkp_write(context, image, "queued"));
    int64_t held = ledger.held - before;
    is_open = true;
    ASSERT_OK(vtkp_wait(context));
    assert_same(contents_of("queued"), expected);
    return held;
}

TEST(async_holds_a_copy_hybrid_the_compressed_bytes_and_borrow_neither)
{
    enum { SIZE = 4 << 20, NOISY_PART = SIZE / 8 };
    uint8_t *values = test_memory(SIZE);
    fill_pattern(NOISE, 1, 1, values, NOISY_PART);
    const vtkp_dataset *image = image_of(vtkp_packed(VTKP_UINT8, values, SIZE, 1));
    assert_in_range(held_while_queued(image, "mode=async"), SIZE, 2 * SIZE);
    assert_in_range(held_while_queued(image, "mode=hybrid"), NOISY_PART, SIZE / 2);
    assert_in_range(held_while_queued(image, "mode=borrow"), 0, NOISY_PART / 4);
}

static void *open_gate_soon(void *unused)
{
    pause_ms(50);
    is_open = true;
    return unused;
}

TEST(a_write_waits_until_it_fits)
{
    vtkp_dataset *image = image_over(pattern_of(NOISE, 4, sizeof(int32_t[COUNT])));
    close_gate("mode=async background-memory=900K");
    ASSERT_OK(vtkp_write(context, image, "1"));
    ASSERT_OK(vtkp_write(context, image, "2"));
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_gate_soon, NULL), 0);
    ASSERT_OK(vtkp_write(context, image, "3"));
    assert_int_equal(access("1", F_OK), 0);
    assert_int_equal(pthread_join(opener, NULL), 0);

    ASSERT_OK(vtkp_set_options(context, "background-memory=0"));
    ASSERT_OK(vtkp_write(context, image, "4"));
    assert_int_equal(access("3", F_OK), 0);
    assert_int_equal(vtkp_context_destroy(context), VTKP_OK);
    context = NULL;
    assert_same(contents_of("4"), contents_of("1"));
}

/* Returns the most memory that tiny steps hold, of which far more are given than fit. */
static int64_t held_by_tiny_steps(const char *mode, int arrays, bool are_only_listed)
{
    assert_int_equal(vtkp_context_destroy(context), VTKP_OK);
    assert_int_equal(create_counted_context(&context), VTKP_OK);
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    for (char name[] = "A"; name[0] < 'A' + arrays - 1; name[0]++)
        vtkp_add_point_array(image, name, VIEW(vtkp_packed(VTKP_INT8, "abc", 3, 1)));
    vtkp_series *series;
    is_open = true;
    ASSERT_OK(vtkp_set_options(context, "threads=1 background-memory=256K"));
    ASSERT_OK(vtkp_set_options(context, mode));
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    ASSERT_OK(vtkp_write(context, image, "a.vti")); /* This allocates the scratch memory. */
    ASSERT_OK(vtkp_wait(context));
    const int64_t before = ledger.held;
    ledger.most_held = before;
    const int steps = are_only_listed ? 2000 : 200;
    close_gate("");
    ASSERT_OK(vtkp_write(context, image, "a.vti"));
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_gate_soon, NULL), 0);
    for (int step = 0; step < steps; step++)
        ASSERT_OK(are_only_listed ? vtkp_series_add(series, "a.vti", step)
                                  : vtkp_series_write(series, image, step));
    assert_int_equal(pthread_join(opener, NULL), 0);
    ASSERT_OK(vtkp_series_close(series));
    assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), steps);
    return ledger.most_held - before;
}

TEST(tiny_steps_count_with_all_that_they_hold)
{
    /* A step is prepared, and the index copied, beside the queue. */
    enum { MOST = (256 + 32) << 10 };
    for (int mode = 0; mode < MODES; mode++) {
        assert_in_range(held_by_tiny_steps(modes[mode], 1, false), 0, MOST);
        assert_in_range(held_by_tiny_steps(modes[mode], 12, false), 0, MOST);
    }
    assert_in_range(held_by_tiny_steps("mode=async", 1, true), 0, MOST);
}

TEST(a_step_that_takes_all_the_memory_still_returns_at_once)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    close_gate("mode=async background-memory=1K");
    ASSERT_OK(vtkp_series_write(series, image_over(test_memory(sizeof(int32_t[COUNT]))), 0));
    assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), 0);
    is_open = true;
    ASSERT_OK(vtkp_series_close(series));
}

TEST(a_failure_is_told_once_and_spares_the_other_writes)
{
    vtkp_dataset *image = image_over(test_memory(sizeof(int32_t[COUNT])));
    for (int mode = 0; mode < MODES; mode++) {
        close_gate(modes[mode]);
        ASSERT_OK(vtkp_write(context, image, "first"));
        ASSERT_OK(vtkp_write(context, image, "missing/a"));
        ASSERT_OK(vtkp_write(context, image, "missing/b"));
        ASSERT_OK(vtkp_write(context, image, "last"));
        is_open = true;
        ASSERT_FAILS(vtkp_wait(context), VTKP_ERROR_IO, "missing/a: cannot create");
        assert_non_null(strstr(vtkp_message(context), "2 failures"));
        ASSERT_OK(vtkp_wait(context));
        assert_true(remove("first") == 0 && remove("last") == 0);

        ASSERT_OK(vtkp_write(context, image, "missing/c"));
        ASSERT_OK(vtkp_set_options(context, "mode=sync"));
        ASSERT_FAILS(vtkp_write(context, image, "refused"), VTKP_ERROR_IO, "missing/c");
        assert_int_equal(count_files(), 0);
    }
    ASSERT_OK(vtkp_set_options(context, "mode=async"));
    ASSERT_OK(vtkp_write(context, image, "missing/d"));
    assert_int_equal(vtkp_context_destroy(context), VTKP_ERROR_IO);
    context = NULL;
}

TEST(a_step_that_fails_is_not_listed)
{
    vtkp_dataset *image = image_over(test_memory(sizeof(int32_t[COUNT])));
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    assert_int_equal(mkdir("run_000001.vti", 0777), 0);
    close_gate("mode=async");
    for (int step = 0; step < 3; step++)
        ASSERT_OK(vtkp_series_write(series, image, step));
    is_open = true;
    ASSERT_FAILS(vtkp_series_close(series), VTKP_ERROR_IO, "run_000001.vti");
    struct bytes index = contents_of("run.pvd");
    assert_true(count_in(index, "<DataSet") == 2 && count_in(index, "run_000001") == 0);
}

struct writer {
    cpu_set_t cpus;
    clockid_t clock;
};

static int note_writer(void *user, const void *bytes, int64_t size)
{
    (void)bytes;
    (void)size;
    struct writer *writer = user;
    return sched_getaffinity(0, sizeof writer->cpus, &writer->cpus) ||
           pthread_getcpuclockid(pthread_self(), &writer->clock);
}

static struct writer writer_under(const char *options)
{
    struct writer writer;
    ASSERT_OK(vtkp_set_options(context, options));
    ASSERT_OK(vtkp_write_callback(context, image_over(test_memory(sizeof(int32_t[COUNT]))),
                                  note_writer, NULL, &writer));
    ASSERT_OK(vtkp_wait(context));
    return writer;
}

TEST(an_idle_writer_sleeps)
{
    struct writer writer = writer_under("mode=async background-threads=3");
    struct timespec before, after = { 0, 0 };
    int rounds = 0;
    do {
        before = after;
        pause_ms(50);
        assert_int_equal(clock_gettime(writer.clock, &after), 0);
    } while ((before.tv_sec != after.tv_sec || before.tv_nsec != after.tv_nsec) && ++rounds < 100);
    assert_true(rounds < 100);
}

/* CTest also runs this with OMP_PROC_BIND=true, which ties this thread to one core. */
TEST(the_writer_is_not_tied_to_the_core_of_the_solver)
{
    cpu_set_t own = writer_under("mode=sync").cpus, all = writer_under("mode=async").cpus;
#ifdef _OPENMP
    if (omp_get_proc_bind() != omp_proc_bind_false && omp_get_num_places() > 1)
        assert_true(CPU_COUNT(&all) > CPU_COUNT(&own));
#endif
    assert_true(CPU_COUNT(&all) >= CPU_COUNT(&own));
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        char option[40];
        (void)snprintf(option, sizeof option, "background-cpus=%zu", cpu);
        if (!CPU_ISSET(cpu, &all))
            continue;
        cpu_set_t given = writer_under(option).cpus;
        assert_true(CPU_COUNT(&given) == 1 && CPU_ISSET(cpu, &given));
    }
    ASSERT_REFUSED(vtkp_set_options(context, "background-cpus=3-1"), "background-cpus");
    ASSERT_OK(vtkp_set_options(context, "background-cpus=1021,1022-1023"));
    ASSERT_FAILS(vtkp_write(context, image_over(&own), "out"), VTKP_ERROR_UNSUPPORTED, "none of");
}

TEST(a_forked_child_leaves_the_queue_to_its_parent)
{
    vtkp_dataset *image = image_over(test_memory(sizeof(int32_t[COUNT])));
    close_gate("mode=async");
    ASSERT_OK(vtkp_write(context, image, "parent"));
    /* On its way there the writer allocates, and a sanitizer's allocator may stay locked in the
     * child. */
    wait_for_writer_at_gate();
    pid_t child = fork();
    is_open = true;
    if (child == 0) {
        alarm(60);
        _exit(vtkp_wait(context) || vtkp_set_options(context, "mode=sync") ||
              vtkp_write(context, image, "child") || vtkp_context_destroy(context));
    }
    int outcome;
    assert_true(waitpid(child, &outcome, 0) == child && outcome == 0);
    ASSERT_OK(vtkp_wait(context));
    assert_same(contents_of("child"), contents_of("parent"));
}

RUN_TESTS(LISTED(every_mode_gives_the_same_bytes_and_outlives_its_dataset),
          LISTED(steps_land_in_order_with_the_values_of_their_time),
          LISTED(async_holds_a_copy_hybrid_the_compressed_bytes_and_borrow_neither),
          LISTED(a_write_waits_until_it_fits), LISTED(tiny_steps_count_with_all_that_they_hold),
          LISTED(a_step_that_takes_all_the_memory_still_returns_at_once),
          LISTED(a_failure_is_told_once_and_spares_the_other_writes),
          LISTED(a_step_that_fails_is_not_listed), LISTED(an_idle_writer_sleeps),
          LISTED(the_writer_is_not_tied_to_the_core_of_the_solver),
          LISTED(a_forked_child_leaves_the_queue_to_its_parent))
