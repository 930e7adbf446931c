/* A full disk, or a kill, at each system call in turn. The linker routes the calls through here. */
#define _GNU_SOURCE /* O_TMPFILE */
#include "scenes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    int calls_left; /* the fault comes when this reaches 0 */
    bool kills, lacks_unnamed_files;
    int64_t bytes_written;
} disk;

static bool fails_now(void)
{
    if (--disk.calls_left != 0)
        return false;
    if (disk.kills)
        (void)raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

#define WRAPPED(type, name, parameters)                                                            \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrapped_##name parameters __asm__("__wrap_" #name);                                       \
    type wrapped_##name parameters

WRAPPED(int, open64, (const char *path, int flags, mode_t mode))
{
    errno = EOPNOTSUPP;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return disk.lacks_unnamed_files ? -1 : real_open64(path, flags, mode);
    return fails_now() ? -1 : real_open64(path, flags, mode);
}

/* Long writes come back short, as they may. */
WRAPPED(ssize_t, write, (int file, const void *bytes, size_t size))
{
    size = VTKP_MIN(size, (size_t)100000);
    disk.bytes_written += (int64_t)size;
    return fails_now() ? -1 : real_write(file, bytes, size);
}

WRAPPED(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t position))
{
    disk.bytes_written += (int64_t)size;
    return fails_now() ? -1 : real_pwrite64(file, bytes, size, position);
}

WRAPPED(int, fsync, (int file))
{
    (void)file;
    return fails_now() ? -1 : 0;
}

WRAPPED(int, close, (int file))
{
    return real_close(file) != 0 || fails_now() ? -1 : 0;
}

WRAPPED(int, rename, (const char *from, const char *to))
{
    return fails_now() ? -1 : real_rename(from, to);
}

TEST(a_full_disk_leaves_the_old_file_and_nothing_else)
{
    vtkp_dataset *image = owned(make_scene(context, IMAGE, 42));
    struct bytes expected = written(image);
    for (int lacks = 0; lacks <= 1; lacks++) {
        int call = 0, status;
        do {
            save("out.vti", "old");
            disk.lacks_unnamed_files = lacks;
            disk.calls_left = ++call;
            status = vtkp_write(context, image, "out.vti");
            assert_int_equal(count_files(), 1);
            if (disk.calls_left > 0)
                break;
            ASSERT_FAILS(status, VTKP_ERROR_IO, strerror(ENOSPC));
            assert_memory_equal(vtkp_message(context), "out.vti: ", 9);
            assert_string_equal(contents_of("out.vti").data, "old");
        } while (status != VTKP_OK);
        disk.calls_left = 0;
        ASSERT_OK(status);
        assert_true(call > 8);
        assert_same(contents_of("out.vti"), expected);
    }
    disk.lacks_unnamed_files = false;
}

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

TEST(a_series_survives_a_kill_at_any_moment)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    for (int call = 1, outcome = 1; outcome != 0; call++) {
        ASSERT_OK(run_series(image, 0));
        pid_t child = fork();
        if (child == 0) {
            disk.kills = true;
            disk.calls_left = call;
            _exit(run_series(image, 3));
        }
        assert_int_equal(waitpid(child, &outcome, 0), child);
        assert_true(outcome == 0 || WTERMSIG(outcome) == SIGKILL);
        assert_in_range(check_series(image), 3, STEPS);
        assert_true(outcome != 0 || call > 3 * STEPS);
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

RUN_TESTS(LISTED(a_full_disk_leaves_the_old_file_and_nothing_else),
          LISTED(a_series_survives_a_kill_at_any_moment),
          LISTED(a_series_goes_on_after_a_full_disk), LISTED(a_step_does_not_get_dearer))
