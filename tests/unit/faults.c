/* Each system call of each kind of write fails in turn. */
#include "disk.h"
#include "ledger.h"

#include <errno.h>
#if VTKP_HAVE_HDF5
#include <vtkpress/hdf5.h>
#endif

struct job {
    const char *path, *options;
    int (*run)(vtkp_context *writer, const vtkp_dataset *image, const char *path);
};

static int write_and_wait(vtkp_context *writer, const vtkp_dataset *image, const char *path)
{
    int status = vtkp_write(writer, image, path);
    return status == VTKP_OK ? vtkp_wait(writer) : status;
}

static int write_index(vtkp_context *writer, const vtkp_dataset *image, const char *path)
{
    return vtkp_write_piece_index(writer, image, 1, (const char *[]){ "in.vti" },
                                  DIMS(0, 9, 0, 9, 0, 9), path);
}

static int write_tree(vtkp_context *writer, const vtkp_dataset *image VTKP_UNUSED, const char *path)
{
    return vtkp_write_multiblock(writer, 1, (const char *[]){ "in.vti" }, NULL, NULL, NULL, path);
}

#if VTKP_HAVE_EXPAT
static int convert(vtkp_context *writer, const vtkp_dataset *image VTKP_UNUSED, const char *path)
{
    return vtkp_convert(writer, "in.vti", path);
}
#endif

static const struct job jobs[] = {
    { "out.vti", "", write_and_wait },
    { "out.vti", "codec=none sync=on", write_and_wait },
    { "out.vti", "encoding=inline sync=on", write_and_wait },
    { "out.vti", "mode=async sync=on", write_and_wait },
    { "out.vti", "mode=hybrid", write_and_wait },
    { "out.pvti", "sync=on", write_index },
    { "out.vtm", "sync=on", write_tree },
#if VTKP_HAVE_EXPAT
    { "out.vti", "sync=on", convert },
#endif
#if VTKP_HAVE_HDF5
    { "out.vtkhdf", "sync=on", vtkp_hdf5_write },
#endif
};

/* Returns the status, and leaves the message in `message`. Nothing may leak. */
static int attempt(const struct job *job, const vtkp_dataset *image, int call, char message[1024])
{
    int descriptors = count_descriptors();
    vtkp_context *writer;
    save(job->path, "old");
    assert_int_equal(create_counted_context(&writer), VTKP_OK);
    assert_int_equal(vtkp_set_options(writer, job->options), VTKP_OK);
    disk.calls_left = call;
    int status = job->run(writer, image, job->path);
    disk.is_full = false;
    (void)snprintf(message, 1024, "%s", vtkp_message(writer));
    vtkp_context_destroy(writer);
    assert_int_equal(ledger.held, 0);
    assert_int_equal(count_descriptors(), descriptors);
    assert_int_equal(count_files(), 2);
    return status;
}

static void fail_each_call(const struct job *job, const vtkp_dataset *image, bool is_harmless)
{
    char message[1024];
    assert_int_equal(attempt(job, image, 0, message), VTKP_OK);
    const struct bytes expected = contents_of(job->path);
    for (int call = 1; disk.calls_left <= 0; call++) {
        int status = attempt(job, image, call, message);
        bool has_failed = disk.calls_left <= 0 && !is_harmless;
        assert_int_equal(status, has_failed ? VTKP_ERROR_IO : VTKP_OK);
        assert_true(!has_failed || strstr(message, strerror(ENOSPC)));
        assert_true(!has_failed || strstr(message, job->path) || strstr(message, "in.vti"));
        /* Only the folder is flushed after the renaming. */
        if (has_failed && !strstr(message, "although the file is in place"))
            assert_string_equal(contents_of(job->path).data, "old");
        else
            assert_same(contents_of(job->path), expected);
    }
    disk.calls_left = 0;
    assert_int_equal(remove(job->path), 0);
}

static void fail_each_job(enum fault fault)
{
    vtkp_dataset *image;
    vtkp_image_create(context, DIMS(42, 42, 42), NULL, NULL, &image);
    const size_t points = (size_t)42 * 42 * 42;
    const vtkp_array noise =
        vtkp_packed(VTKP_INT64, pattern_of(NOISE, 8, 8 * points), (int64_t)points, 1);
    vtkp_add_point_array(owned(image), "first", &noise);
    vtkp_add_point_array(image, "second", &noise);
    disk = (struct disk){ .fault = fault };
    ASSERT_OK(vtkp_write(context, image, "in.vti"));
    for (size_t i = 0; i < 2 * VTKP_COUNT_OF(jobs); i++) {
        disk.lacks_unnamed_files = i % 2;
        fail_each_call(&jobs[i / 2], image, fault == SHORT || fault == INTERRUPTED);
    }
    assert_true(disk.faults[WRITING] > 100);
}

TEST(a_failed_call_gives_an_error_and_leaves_the_old_file_and_nothing_else)
{
    fail_each_job(FULL);
    /* Not every file system reserves space, or has files without a name. */
    for (int call = 0; call < CALLS; call++)
        assert_true(disk.faults[call] > 0 || call == TRUNCATING || call == LINKING);
}

TEST(so_does_a_write_that_is_cut_short_by_a_full_disk)
{
    fail_each_job(SHORT_THEN_FULL);
}

TEST(a_write_that_is_only_short_or_interrupted_goes_on)
{
    fail_each_job(SHORT);
    fail_each_job(INTERRUPTED);
}

RUN_TESTS(LISTED(a_failed_call_gives_an_error_and_leaves_the_old_file_and_nothing_else),
          LISTED(so_does_a_write_that_is_cut_short_by_a_full_disk),
          LISTED(a_write_that_is_only_short_or_interrupted_goes_on))
