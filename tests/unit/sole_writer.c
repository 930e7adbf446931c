/* A series has one writer, with and without locks. */
#include "disk.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define REFUSAL ".pvd: another writer has this series open"
#define DISPLACED "another writer has changed the index"

enum { STEPS_TO_OUTGROW_THE_ROOM = 60 };

static vtkp_dataset *step(const char values[3])
{
    return image_of(vtkp_packed(VTKP_INT8, values, 3, 1));
}

static int steps_listed(void)
{
    return count_in(contents_of("run.pvd"), "<DataSet");
}

static void assert_refused_without_a_trace(const char *path)
{
    vtkp_series *second;
    const struct bytes index = contents_of("run.pvd");
    save(".vtkpress-1f-2-run_000099.vti.tmp", "a step that is being written");
    ASSERT_FAILS(vtkp_series_create(context, path, &second), VTKP_ERROR_IO, REFUSAL);
    ASSERT_FAILS(vtkp_series_restart(context, path, 0, &second), VTKP_ERROR_IO, REFUSAL);
    assert_null(second);
    assert_same(contents_of("run.pvd"), index);
    assert_int_equal(remove(".vtkpress-1f-2-run_000099.vti.tmp"), 0);
}

static void continue_to(int steps)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_restart(context, "run.pvd", (double)INFINITY, &series));
    ASSERT_OK(vtkp_series_write(series, step("abc"), steps - 1));
    ASSERT_OK(vtkp_series_close(series));
    assert_int_equal(steps_listed(), steps);
}

TEST(a_second_writer_is_refused_by_any_name_until_the_first_closes)
{
    vtkp_series *first, *neighbour;
    assert_true(symlink("run.pvd", "link.pvd") == 0 && symlink(".", "here") == 0);
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &first));
    for (int time = 0; time < STEPS_TO_OUTGROW_THE_ROOM; time++) {
        assert_refused_without_a_trace(
            (const char *[]){ "run.pvd", "link.pvd", "here/run.pvd" }[time % 3]);
        ASSERT_OK(vtkp_series_write(first, step("abc"), time));
    }
    ASSERT_OK(vtkp_series_create(context, "run2.pvd", &neighbour));
    ASSERT_OK(vtkp_series_close(neighbour));
    ASSERT_OK(vtkp_series_close(first));
    continue_to(STEPS_TO_OUTGROW_THE_ROOM + 1);
    assert_int_equal(count_files(), 4 + STEPS_TO_OUTGROW_THE_ROOM + 1);
}

/* Writes a step, and forks a child that lives until the other end of the channel is closed. */
static void hold_series(int channel)
{
    vtkp_series *series;
    char byte;
    alarm(60);
    vtkp_series_create(context, "run.pvd", &series);
    if (vtkp_series_write(series, step("abc"), 0) == VTKP_OK && fork() == 0)
        _exit(write(channel, "", 1) != 1 || read(channel, &byte, 1) != 0);
    pause();
    _exit(1);
}

TEST(a_kill_frees_the_lock_even_if_a_child_lives_on)
{
    int ends[2], outcome;
    char byte;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t writer = fork();
    if (writer == 0 && close(ends[0]) == 0)
        hold_series(ends[1]);
    assert_true(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 1);
    assert_refused_without_a_trace("run.pvd");
    assert_true(kill(writer, SIGKILL) == 0 && waitpid(writer, &outcome, 0) == writer);
    continue_to(2);
    assert_int_equal(count_files(), 1 + 2);
    assert_int_equal(close(ends[0]), 0);
}

TEST(a_child_that_closes_its_copy_leaves_the_series_to_its_parent)
{
    vtkp_series *series;
    int outcome;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    pid_t child = fork();
    if (child == 0)
        _exit(vtkp_series_close(series));
    assert_true(waitpid(child, &outcome, 0) == child && outcome == 0);
    assert_refused_without_a_trace("run.pvd");
    ASSERT_OK(vtkp_series_write(series, step("abc"), 0));
    ASSERT_OK(vtkp_series_close(series));
    assert_int_equal(steps_listed(), 1);
}

static int write_and_wait(vtkp_series *series, const char values[3], double time)
{
    int status = vtkp_series_write(series, step(values), time);
    return status == VTKP_OK ? vtkp_wait(context) : status;
}

/* The second writer restarts at some step of the first's two, and writes some of its own. */
static void displace(int restart, int own_steps)
{
    vtkp_series *first, *second;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &first));
    for (int time = 0; time < 2; time++)
        ASSERT_OK(write_and_wait(first, "abc", time));
    ASSERT_OK(vtkp_series_restart(context, "run.pvd", restart, &second));
    for (int time = restart; time < restart + own_steps; time++)
        ASSERT_OK(write_and_wait(second, "xyz", time));
    /* This index equals the first writer's, so it shows only if the clock has moved on. */
    if (restart == 0 && own_steps == 2)
        assert_int_equal(utime("run.pvd", &(struct utimbuf){ 1000, 1000 }), 0);
    const struct bytes index = contents_of("run.pvd");
    save("run_000002.vti", "the second writer's");
    for (int time = 2; time < 4; time++)
        ASSERT_FAILS(write_and_wait(first, "abc", time), VTKP_ERROR_IO, DISPLACED);
    ASSERT_FAILS(vtkp_series_close(first), VTKP_ERROR_IO, DISPLACED);
    assert_same(contents_of("run.pvd"), index);
    assert_string_equal(contents_of("run_000002.vti").data, "the second writer's");
    ASSERT_OK(write_and_wait(second, "xyz", restart + own_steps));
    ASSERT_OK(vtkp_series_close(second));
    assert_int_equal(steps_listed(), restart + own_steps + 1);
    assert_int_equal(remove_files(), 1 + VTKP_MAX(restart + own_steps + 1, 3));
}

TEST(without_locks_the_first_writer_stops_before_it_harms_the_second)
{
    static const int errors[] = { ENOLCK, ENOSYS, EOPNOTSUPP, EINVAL };
    for (int mode = VTKP_MODE_SYNC; mode <= VTKP_MODE_HYBRID; mode++) {
        vtkp_set_int(context, VTKP_OPT_MODE, mode);
        disk.lock_error = errors[mode];
        for (int restart = 0; restart <= 2; restart++)
            for (int own_steps = 0; own_steps <= 2; own_steps++)
                displace(restart, own_steps);
    }
    disk.lock_error = 0;
}

TEST(an_edit_stops_the_writer_but_a_new_time_or_an_equal_copy_does_not)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    assert_int_equal(utime("run.pvd", &(struct utimbuf){ 1000, 1000 }), 0);
    ASSERT_OK(vtkp_series_write(series, step("abc"), 1));
    save("copy", contents_of("run.pvd").data);
    assert_int_equal(rename("copy", "run.pvd"), 0);
    ASSERT_OK(vtkp_series_write(series, step("abc"), 2));

    struct bytes edited = contents_of("run.pvd");
    strstr(edited.data, "timestep=\"1\"")[strlen("timestep=\"")] = '0';
    save("run.pvd", edited.data);
    assert_int_equal(utime("run.pvd", &(struct utimbuf){ 2000, 2000 }), 0);
    ASSERT_FAILS(vtkp_series_write(series, step("abc"), 3), VTKP_ERROR_IO, DISPLACED);
    ASSERT_FAILS(vtkp_series_close(series), VTKP_ERROR_IO, DISPLACED);
    assert_same(contents_of("run.pvd"), edited);
}

RUN_TESTS(LISTED(a_second_writer_is_refused_by_any_name_until_the_first_closes),
          LISTED(a_kill_frees_the_lock_even_if_a_child_lives_on),
          LISTED(a_child_that_closes_its_copy_leaves_the_series_to_its_parent),
          LISTED(without_locks_the_first_writer_stops_before_it_harms_the_second),
          LISTED(an_edit_stops_the_writer_but_a_new_time_or_an_equal_copy_does_not))
