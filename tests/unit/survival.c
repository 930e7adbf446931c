/* A series whose writer is killed, or whose disk fills up. */
#include "disk.h"
#include "forest.h"

#include <glob.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 36 }; /* enough for the index to outgrow its room */

/* Returns the number of steps, which must be 0, 1, 2, ... and whole. */
static int check_series(vtkp_dataset *image)
{
    struct bytes index = contents_of("run.pvd");
    int steps = count_in(index, "<");
    const char *closing = "\n  </Collection>\n</VTKFile>\n";
    assert_string_equal(index.data + index.size - strlen(closing), closing);
    steps -= 5;
    for (int step = 0; step < steps; step++) {
        char name[32], line[100];
        (void)snprintf(name, sizeof name, "run_%06d.vti", step);
        (void)snprintf(line, sizeof line, "<DataSet timestep=\"%d\" part=\"0\" file=\"%s\"/>", step,
                       name);
        assert_int_equal(count_in(index, line), 1);
        vtkp_set_time(image, step);
        assert_same(contents_of(name), written(image));
    }
    return steps;
}

/* Each step is tried twice, as a solver might after making room. */
static int run_series(const vtkp_dataset *image, int first_step)
{
    vtkp_series *series;
    int status = vtkp_series_restart(context, "run.pvd", first_step, &series);
    for (int step = first_step; step < STEPS && status == VTKP_OK; step++)
        if (vtkp_series_write(series, image, step) != VTKP_OK)
            status = vtkp_series_write(series, image, step);
    return vtkp_series_close(series) == VTKP_OK ? status : VTKP_ERROR_IO;
}

TEST(a_series_survives_a_kill_at_any_system_call)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    for (int call = 1, outcome = 1; outcome != 0; call++) {
        ASSERT_OK(run_series(image, 0));
        pid_t child = fork();
        if (child == 0) {
            disk.fault = KILL;
            disk.calls_left = call;
            _exit(run_series(image, 3));
        }
        assert_int_equal(waitpid(child, &outcome, 0), child);
        assert_true(outcome == 0 || WTERMSIG(outcome) == SIGKILL);
        assert_in_range(check_series(image), 3, STEPS);
        assert_true(outcome != 0 || call > 3 * STEPS);
    }
}

static void write_until_killed(const vtkp_dataset *image, int mode, int ready)
{
    vtkp_series *series;
    alarm(60);
    vtkp_set_int(context, VTKP_OPT_MODE, mode);
    vtkp_series_create(context, "run.pvd", &series);
    (void)close(ready);
    for (int step = 0; vtkp_series_write(series, image, step) == VTKP_OK; step++)
        continue;
    _exit(1);
}

static void kill_a_writer(const vtkp_dataset *image, int mode, long nanoseconds)
{
    int ends[2], outcome = 0;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0)
        write_until_killed(image, mode, ends[1]);
    assert_true(close(ends[1]) == 0 && read(ends[0], &outcome, 1) == 0 && close(ends[0]) == 0);
    nanosleep(&(struct timespec){ .tv_nsec = nanoseconds }, NULL);
    assert_true(kill(child, SIGKILL) == 0 && waitpid(child, &outcome, 0) == child);
    assert_int_equal(WTERMSIG(outcome), SIGKILL);
}

TEST(after_a_kill_at_a_random_moment_a_restart_carries_on_and_clears_up)
{
    enum { KILLS = 200, LATEST_NS = 8 * 1000 * 1000 };
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, pattern_of(SMOOTH, 1, 40000), 40000, 1));
    uint64_t seed = 8;
    int with_steps = 0, with_leftovers = 0;
    for (int round = 0; round < KILLS; round++) {
        disk.lacks_unnamed_files = round % 2;
        kill_a_writer(image, round / 2 % 4, (long)random_below(&seed, LATEST_NS));
        int steps = check_series(image);
        with_steps += steps > 0;
        with_leftovers += count_files() > 1 + steps;

        vtkp_series *series;
        ASSERT_OK(vtkp_series_restart(context, "run.pvd", (double)INFINITY, &series));
        ASSERT_OK(vtkp_series_write(series, image, steps));
        ASSERT_OK(vtkp_series_close(series));
        assert_int_equal(check_series(image), steps + 1);
        assert_int_equal(remove_files(), 1 + steps + 1);
    }
    disk.lacks_unnamed_files = false;
    assert_true(with_steps > 0 && with_leftovers > 0);
}

TEST(a_restart_clears_only_what_is_its_own)
{
    static const char *const own[] = { ".vtkpress-1f-2-run.pvd.tmp",
                                       ".vtkpress-1f-2-run_000007.vtu.tmp",
                                       ".vtkpress-1f-2-run_000007.pvtu.tmp",
                                       "run_000007/.vtkpress-1f-2-run_000007_0.vtu.tmp" };
    static const char *const others[] = { ".vtkpress-1f-2-run_2.pvd.tmp",
                                          ".vtkpress-1f-2-run_2_000007.vtu.tmp",
                                          ".vtkpress-1f-2-run_000007.pvd.tmp",
                                          ".vtkpress-1f-2-rune.vtu.tmp",
                                          ".vtkpress-1f-2-.tmp",
                                          ".vtkpress-.tmp",
                                          "run_000009/.vtkpress-1f-2-checkpoint.vti.tmp",
                                          "run_000007.vtu" };
    assert_true(mkdir("run_000007", 0777) == 0 && mkdir("run_000009", 0777) == 0 &&
                mkdir("run_20261225", 0777) == 0);
    for (size_t i = 0; i < VTKP_COUNT_OF(own); i++)
        save(own[i], "");
    for (size_t i = 0; i < VTKP_COUNT_OF(others); i++)
        save(others[i], "kept");
    ASSERT_OK(run_series(NULL, STEPS));
    assert_int_equal(count_files(), 2 + VTKP_COUNT_OF(others));
    for (size_t i = 0; i < VTKP_COUNT_OF(others); i++)
        assert_int_equal(remove(others[i]), 0);
}

/* Writes a step, and gives its files the names that they have until the step is complete. */
static void begin_step(const vtkp_dataset *dataset, const char *path)
{
    glob_t files = { 0 };
    ASSERT_OK(vtkp_write(context, dataset, path));
    glob("run_000007/*", 0, NULL, &files);
    glob("run_000007.*", GLOB_APPEND, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *file = files.gl_pathv[i], *slash = strchr(file, '/');
        char temporary[100];
        (void)snprintf(temporary, sizeof temporary, "%s.vtkpress-1f-2-%s.tmp",
                       slash ? "run_000007/" : "", slash ? slash + 1 : file);
        assert_int_equal(rename(file, temporary), 0);
    }
    globfree(&files);
}

TEST(series_that_differ_only_in_their_extension_leave_each_others_steps_alone)
{
    static const struct {
        const char *path;
        int sort, files;
    } steps[] = { { "run_000007.vti", PIECES, 1 },
                  { "run_000007.pvti", PIECES, 3 },
                  { "run_000007.vtm", MULTIBLOCK, 3 },
                  { "run_000007.vthb", AMR, 5 } };
    /* The first four are those of the steps, and the last two take steps of any kind. */
    static const char *const indexes[] = { "run.vti.series",  "run.pvti.series", "run.VTM.series",
                                           "run.vthb.series", "run.vtp.series",  "run.pvtp.series",
                                           "run.series",      "run.pvd" };
    const size_t first_of_any_kind = 6;
    clear_folder();
    for (size_t step = 0; step < VTKP_COUNT_OF(steps); step++)
        for (size_t i = 0; i < VTKP_COUNT_OF(indexes); i++) {
            vtkp_series *series;
            begin_step(owned(make_composite(context, steps[step].sort, 0, 2, 0)), steps[step].path);
            ASSERT_OK(vtkp_series_create(context, indexes[i], &series));
            ASSERT_OK(vtkp_series_close(series));
            assert_int_equal(clear_folder(),
                             i == step || i >= first_of_any_kind ? 0 : steps[step].files);
        }
}

TEST(a_series_goes_on_after_a_full_disk)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    ASSERT_OK(run_series(image, 0));
    for (int sync = 0; sync <= 1; sync++) {
        vtkp_set_int(context, VTKP_OPT_SYNC, sync);
        for (int call = 1; disk.calls_left <= 0; call++) {
            disk.calls_left = call;
            int status = run_series(image, 0);
            int steps = check_series(image);
            assert_true(status == VTKP_OK ? steps == STEPS : steps == STEPS || steps == 0);
        }
        disk.calls_left = 0;
    }
}

TEST(a_step_does_not_get_dearer)
{
    enum { THIRD = 1000 };
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    vtkp_series *series;
    int64_t cost[3];
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    for (int third = 0; third < 3; third++) {
        disk.bytes_written = 0;
        for (int step = third * THIRD; step < (third + 1) * THIRD; step++)
            ASSERT_OK(vtkp_series_write(series, image, step));
        cost[third] = disk.bytes_written;
    }
    ASSERT_OK(vtkp_series_close(series));
    assert_true(VTKP_MAX(cost[1], cost[2]) < cost[0] + cost[0] / 10);
    assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), 3 * THIRD);
}

RUN_TESTS(LISTED(a_series_survives_a_kill_at_any_system_call),
          LISTED(after_a_kill_at_a_random_moment_a_restart_carries_on_and_clears_up),
          LISTED(a_restart_clears_only_what_is_its_own),
          LISTED(series_that_differ_only_in_their_extension_leave_each_others_steps_alone),
          LISTED(a_series_goes_on_after_a_full_disk), LISTED(a_step_does_not_get_dearer))
