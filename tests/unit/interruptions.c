/* A conversion of a series in pieces meets a full disk, or is killed.
 *
 * If VTKP_END_STATES names a folder, each distinct state in which that leaves the files is kept
 * there, for tests/python/test_convert.py to have VTK read it. */
#include "disk.h"
#include "runs.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 2 };

static const struct job {
    const char *name, *out, *options;
    const char *steps[STEPS]; /* The paths of each step's files start with this. */
} jobs[] = {
    { "in-place", "run.pvd", "store=native", { "run_s0", "run_s1" } },
    { "in-place-f32", "run.pvd", "store=f32", { "run_s0", "run_s1" } },
    { "new-name", "out.pvd", "store=native", { "out/out_0", "out/out_1" } },
    { "new-name-f32", "out.pvd", "store=f32", { "out/out_0", "out/out_1" } },
};

static struct snapshot before, after, now;

static bool is_in_place(const struct job *job)
{
    return strcmp(job->out, "run.pvd") == 0;
}

static void restore(void)
{
    clear_folder();
    unpack_snapshot(&before, "");
}

/* The older output is of another run, and has one piece less. */
static void set_up(const struct job *job, bool has_older_output)
{
    disk = (struct disk){ .fault = FULL };
    clear_folder();
    ASSERT_OK(vtkp_set_options(context, "threads=1 sync=on store=native"));
    if (has_older_output && !is_in_place(job)) {
        write_run("run", 100.1, STEPS, 2, 1);
        ASSERT_OK(vtkp_convert(context, "run.pvd", job->out));
    }
    write_run("run", 0.1, STEPS, 2, 2);
    take_snapshot(&before);
    ASSERT_OK(vtkp_set_options(context, job->options));
    ASSERT_OK(vtkp_convert(context, "run.pvd", job->out));
    take_snapshot(&after);
    assert_false(are_alike(&before, &after, job->steps[STEPS - 1]));
}

static void keep_state(const struct job *job)
{
    const char *folder = getenv("VTKP_END_STATES");
    if (!folder)
        return;
    uint64_t hash = 0;
    for (const struct snapshot_file *file = now.files; file < now.files + now.count; file++)
        for (size_t at = 0; at < file->size; at++)
            hash = (hash ^ (uint8_t)file->data[at]) * 0x100000001B3U;
    char path[2048];
    (void)snprintf(path, sizeof path, "%s/%s.%016llx/", folder, job->name,
                   (unsigned long long)hash);
    if (mkdir(path, 0777) == 0)
        unpack_snapshot(&now, path);
}

static bool is_old_or_new(const char *start)
{
    return are_alike(&now, &before, start) || are_alike(&now, &after, start);
}

static bool is_refused(const char *path)
{
    vtkp_reader *reader;
    int status = vtkp_reader_open(context, path, &reader);
    vtkp_reader_close(reader);
    return status == VTKP_ERROR_DATA && strstr(vtkp_message(context), "has not finished");
}

/* Any mixture must be behind an index that cannot be opened, unless its files agree anyway. */
static void assert_safe(const struct job *job)
{
    for (int step = 0; step < STEPS; step++) {
        char index[32];
        (void)snprintf(index, sizeof index, "%s.pvtu", job->steps[step]);
        if (strcmp(job->name, "in-place") != 0)
            assert_true(is_old_or_new(job->steps[step]) || is_refused(index));
    }
    if (is_in_place(job))
        for (int i = 0; i < before.count; i++)
            assert_true(is_old_or_new(before.files[i].path) || is_refused(before.files[i].path));
    else
        assert_true(are_alike(&now, &before, "run") &&
                    (is_old_or_new("out") || is_refused(job->out)));
}

static void assert_completed_by_another_run(const struct job *job)
{
    ASSERT_OK(vtkp_convert(context, "run.pvd", job->out));
    take_snapshot(&now);
    assert_true(now.hidden == 0 && are_alike(&now, &after, ""));
}

static void fail_each_call(const struct job *job)
{
    int descriptors = count_descriptors(), failures = 0;
    for (int call = 1, is_done = false; !is_done; call++) {
        restore();
        disk.calls_left = call;
        int status = vtkp_convert(context, "run.pvd", job->out);
        is_done = disk.calls_left > 0;
        disk.calls_left = 0;
        failures += status != VTKP_OK;
        assert_true(status == VTKP_OK || strstr(vtkp_message(context), strerror(ENOSPC)));
        assert_int_equal(count_descriptors(), descriptors);
        take_snapshot(&now);
        keep_state(job);
        assert_int_equal(now.hidden, 0);
        if (status == VTKP_OK) {
            assert_true(are_alike(&now, &after, ""));
        } else if (disk.lacks_hard_links) {
            assert_safe(job);
            assert_completed_by_another_run(job);
        } else if (is_in_place(job)) {
            assert_true(is_old_or_new(job->steps[0]) && are_alike(&now, &before, job->steps[1]));
        } else {
            assert_true(are_alike(&now, &before, ""));
        }
    }
    assert_true(failures > 30);
}

TEST(a_failed_call_leaves_an_older_output_as_it_was_and_each_step_old_or_new)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++) {
        set_up(&jobs[i], true);
        disk.lacks_unnamed_files = i == 0 || i == 3;
        fail_each_call(&jobs[i]);
    }
    set_up(&jobs[2], false);
    fail_each_call(&jobs[2]);
    clear_folder();
}

TEST(without_hard_links_a_failed_call_does_no_more_harm_than_a_kill)
{
    for (size_t i = 1; i < VTKP_COUNT_OF(jobs); i += 2) {
        set_up(&jobs[i], true);
        disk.lacks_unnamed_files = disk.lacks_hard_links = true;
        fail_each_call(&jobs[i]);
    }
    clear_folder();
}

/* The child is killed at the given call, or else after that time. Returns false if it finished. */
static bool kill_conversion(const struct job *job, int call, int64_t nanoseconds)
{
    int ends[2], outcome = 0;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        (void)close(ends[1]);
        disk.fault = KILL;
        disk.calls_left = call;
        _exit(vtkp_convert(context, "run.pvd", job->out));
    }
    assert_true(close(ends[1]) == 0 && read(ends[0], &outcome, 1) == 0 && close(ends[0]) == 0);
    if (call == 0) {
        nanosleep(&(struct timespec){ nanoseconds / 1000000000, nanoseconds % 1000000000 }, NULL);
        assert_int_equal(kill(child, SIGKILL), 0);
    }
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(outcome == 0 || WTERMSIG(outcome) == SIGKILL);
    take_snapshot(&now);
    keep_state(job);
    assert_safe(job);
    return outcome != 0;
}

TEST(a_kill_at_any_call_misleads_no_reader_and_another_run_completes_the_work)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++) {
        set_up(&jobs[i], true);
        disk.lacks_unnamed_files = i == 1 || i == 2;
        int call = 1;
        for (restore(); kill_conversion(&jobs[i], call, 0); restore(), call++)
            assert_completed_by_another_run(&jobs[i]);
        assert_true(call > 40);
    }
    clear_folder();
}

TEST(so_does_a_kill_at_a_random_moment)
{
    enum { KILLS = 200 };
    uint64_t random = 1;
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++) {
        set_up(&jobs[i], true);
        /* The moments come earlier after a run that has finished, and later after a kill, so that
         * on any machine they cover a run and few miss it. */
        int64_t latest = 1000000;
        for (int kills = 0; kills < KILLS;) {
            restore();
            random = random * 6364136223846793005U + 1442695040888963407U;
            bool was_killed = kill_conversion(&jobs[i], 0, (int64_t)(random >> 16) % latest);
            kills += was_killed;
            latest = was_killed ? latest + latest / 32 : VTKP_MAX(latest - latest / 4, 32);
            assert_completed_by_another_run(&jobs[i]);
        }
    }
    clear_folder();
}

TEST(what_kills_leave_does_not_pile_up)
{
    for (size_t i = 1; i < VTKP_COUNT_OF(jobs); i += 2) {
        set_up(&jobs[i], true);
        restore();
        int most = 0;
        for (int call = 1; kill_conversion(&jobs[i], call, 0); call += 3)
            most = VTKP_MAX(most, now.hidden);
        /* The output has seven files and three indexes, and there is the lock. */
        assert_in_range(most, 2, 7 + 3 + 2);
        assert_true(now.hidden == 0 && are_alike(&now, &after, ""));
    }
    clear_folder();
}

RUN_TESTS(LISTED(a_failed_call_leaves_an_older_output_as_it_was_and_each_step_old_or_new),
          LISTED(without_hard_links_a_failed_call_does_no_more_harm_than_a_kill),
          LISTED(a_kill_at_any_call_misleads_no_reader_and_another_run_completes_the_work),
          LISTED(so_does_a_kill_at_a_random_moment), LISTED(what_kills_leave_does_not_pile_up))
