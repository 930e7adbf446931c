/* A file appears whole or not at all. */
#include "scenes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static vtkp_dataset *scene(int side)
{
    return owned(make_scene(context, IMAGE, side));
}

static void assert_only_the_old_file_is_there(void)
{
    assert_string_equal(contents_of("out.vti").data, "old");
    assert_int_equal(count_files(), 1);
}

TEST(a_path_that_cannot_be_written_is_named_with_the_cause)
{
    char long_name[300];
    memset(long_name, 'x', sizeof long_name);
    long_name[sizeof long_name - 1] = '\0';
    save("plain", "");
    assert_true(mkdir("folder.vti", 0777) == 0 && symlink("loop.vti", "loop.vti") == 0);
    const struct {
        const char *path;
        int cause;
    } cases[] = { { "missing/out.vti", ENOENT },
                  { "plain/out.vti", ENOTDIR },
                  { "folder.vti", EISDIR },
                  { "loop.vti", ELOOP },
                  { long_name, ENAMETOOLONG } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        ASSERT_FAILS(vtkp_write(context, scene(3), cases[i].path), VTKP_ERROR_IO,
                     strerror(cases[i].cause));
        assert_memory_equal(vtkp_message(context), cases[i].path, 8);
    }
    assert_int_equal(count_files(), 3);
}

TEST(a_write_protected_file_is_not_replaced)
{
    const uid_t user = geteuid(), nobody = 65534;
    vtkp_dataset *image = scene(3);
    save("out.vti", "old");
    assert_true(chmod("out.vti", 0444) == 0 && chmod(".", 0777) == 0);
    if (user == 0 && seteuid(nobody) != 0)
        skip(); /* root may write anything */
    int status = vtkp_write(context, image, "out.vti");
    assert_int_equal(seteuid(user), 0);
    ASSERT_FAILS(status, VTKP_ERROR_IO, strerror(EACCES));
    assert_only_the_old_file_is_there();
}

/* SIGXFSZ keeps its default action, which would end the test. */
TEST(a_file_size_limit_is_an_error_and_no_signal)
{
    vtkp_dataset *image = scene(60);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    save("out.vti", "old");
    const rlim_t limits[] = { 0, 5000, written(image).size - 1 };
    for (size_t i = 0; i < VTKP_COUNT_OF(limits); i++) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ limits[i], usual.rlim_max });
        int status = vtkp_write(context, image, "out.vti");
        setrlimit(RLIMIT_FSIZE, &usual);
        ASSERT_FAILS(status, VTKP_ERROR_IO, "out.vti: cannot write: File too large");
        assert_only_the_old_file_is_there();
    }
}

TEST(replacing_keeps_links_and_modes_and_no_spare_space)
{
    vtkp_dataset *image = scene(60);
    struct stat link, file;
    save("real.vti", "old");
    assert_true(chmod("real.vti", 0640) == 0 && symlink("real.vti", "link.vti") == 0);
    ASSERT_OK(vtkp_set_options(context, "sync=on"));
    ASSERT_OK(vtkp_write(context, image, "link.vti"));
    assert_same(contents_of("real.vti"), written(image));
    assert_true(lstat("link.vti", &link) == 0 && S_ISLNK(link.st_mode));
    assert_true(stat("real.vti", &file) == 0 && (file.st_mode & 0777) == 0640);
    assert_true(file.st_blocks * 512 < file.st_size + 256 * 1024L);
    assert_int_equal(count_files(), 2);
}

TEST(a_fifo_is_written_through)
{
    vtkp_dataset *image = scene(5);
    ASSERT_OK(vtkp_set_options(context, "block-size=100"));
    struct bytes expected = written(image), received = { test_memory(expected.size + 1), 0 };
    assert_int_equal(mkfifo("pipe.vti", 0666), 0);
    int reader = open("pipe.vti", O_RDONLY | O_NONBLOCK);
    ASSERT_OK(vtkp_write(context, image, "pipe.vti"));
    received.size = (size_t)read(reader, received.data, expected.size + 1);
    close(reader);
    assert_same(received, expected);
}

struct progress {
    int64_t done, total;
    int calls_left;
};

static int note_progress(void *user, int64_t done, int64_t total)
{
    struct progress *seen = user;
    bool goes_back = done < seen->done;
    *seen = (struct progress){ done, total, seen->calls_left - 1 };
    return goes_back || seen->calls_left == 0;
}

TEST(progress_reaches_the_total_and_can_cancel)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT32, pattern_of(NOISE, 4, 4000), 1000, 1));
    struct progress seen = { 0, 0, 41 };
    ASSERT_OK(vtkp_set_options(context, "block-size=100 threads=3"));
    ASSERT_OK(vtkp_set_progress(context, note_progress, &seen));
    written(image);
    assert_true(seen.done == 4000 && seen.total == 4000 && seen.calls_left == 1);
    save("out.vti", "old");
    seen = (struct progress){ 0, 0, 7 };
    ASSERT_FAILS(vtkp_write(context, image, "out.vti"), VTKP_ERROR_CANCELLED, "cancelled");
    assert_int_equal(seen.done, 700);
    assert_only_the_old_file_is_there();
}

static int run_out_of_quota(void *user, const void *bytes, int64_t size)
{
    (void)bytes;
    return (*(int64_t *)user -= size) < 0 ? EDQUOT : 0;
}

TEST(the_error_of_a_sink_is_passed_on)
{
    int64_t quota = 100000;
    ASSERT_FAILS(vtkp_write_callback(context, scene(40), run_out_of_quota, NULL, &quota),
                 VTKP_ERROR_IO, strerror(EDQUOT));
}

RUN_TESTS(LISTED(a_path_that_cannot_be_written_is_named_with_the_cause),
          LISTED(a_write_protected_file_is_not_replaced),
          LISTED(a_file_size_limit_is_an_error_and_no_signal),
          LISTED(replacing_keeps_links_and_modes_and_no_spare_space),
          LISTED(a_fifo_is_written_through), LISTED(progress_reaches_the_total_and_can_cancel),
          LISTED(the_error_of_a_sink_is_passed_on))
