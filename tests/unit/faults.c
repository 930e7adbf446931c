/* Each system call of each kind of write fails in turn. */
#include "disk.h"
#include "ledger.h"

#include <errno.h>
#include <time.h>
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

static vtkp_dataset *image_of_arrays(int count, int64_t size)
{
    vtkp_dataset *image;
    vtkp_image_create(context, DIMS(size, 1, 1), NULL, NULL, &image);
    const vtkp_array noise = vtkp_packed(VTKP_UINT8, pattern_of(NOISE, 1, (size_t)size), size, 1);
    for (int i = 0; i < count; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d", i);
        vtkp_add_point_array(image, name, &noise);
    }
    return owned(image);
}

static void assert_holds(const char *path, const vtkp_dataset *image)
{
    void *bytes;
    int64_t size;
    ASSERT_OK(vtkp_write_memory(context, image, &bytes, &size));
    const struct bytes file = contents_of(path);
    assert_int_equal(file.size, size);
    assert_true(memcmp(file.data, bytes, file.size) == 0);
    vtkp_free(context, bytes);
}

/* The sizes make headers and blocks straddle the aligned positions in many ways. */
TEST(all_appends_but_the_last_are_aligned)
{
    static const char *const choices[] = { "codec=none", "codec=fast block-size=30000",
                                           "block-size=400 encoding=inline" };
    for (size_t choice = 0; choice < VTKP_COUNT_OF(choices); choice++) {
        ASSERT_OK(vtkp_set_options(context, choices[choice]));
        for (int64_t size = 1000; size < 600000; size = 3 * size + 7) {
            const vtkp_dataset *image = image_of_arrays((int)(600000 / size), size);
            disk = (struct disk){ .fault = FULL };
            ASSERT_OK(vtkp_write(context, image, "out.vti"));
            assert_in_range(disk.unaligned_appends, 0, 1);
            assert_holds("out.vti", image);
        }
    }
}

/* With small blocks, most of each write has waited in the sink, so the cut falls in that part. */
TEST(a_write_of_two_runs_may_be_cut_short_in_the_first)
{
    const vtkp_dataset *image = image_of_arrays(300, 1000);
    ASSERT_OK(vtkp_write(context, image, "in.vti"));
    disk = (struct disk){ .fault = SHORT };
    fail_each_call(&jobs[0], image, true);
    disk = (struct disk){ .fault = SHORT_THEN_FULL };
    fail_each_call(&jobs[0], image, false);
}

TEST(space_that_cannot_be_reserved_is_no_error)
{
    const vtkp_dataset *image = image_of_arrays(2, 1 << 20);
    disk = (struct disk){ .reserve_error = ENOSPC };
    ASSERT_OK(vtkp_write(context, image, "out.vti"));
    assert_holds("out.vti", image);
}

/* Holds up the write near its end until a flush has begun, however slowly its thread starts. */
static int await_early_flush(void *cancels, int64_t done, int64_t total)
{
    if (done < total / 4 * 3)
        return 0;
    for (int i = 0; i < 10000 && disk.early_flushes == 0; i++)
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
    return *(const bool *)cancels;
}

static int write_large(const vtkp_dataset *image, int error, bool is_late, bool cancels)
{
    int descriptors = count_descriptors();
    save("out.vti", "old");
    disk = (struct disk){ .early_flush_error = error, .delays_early_flush = is_late };
    ASSERT_OK(vtkp_set_options(context, "codec=none sync=on"));
    vtkp_set_progress(context, await_early_flush, &cancels);
    int status = vtkp_write(context, image, "out.vti");
    vtkp_set_progress(context, NULL, NULL);
    assert_true(disk.early_flushes > 0);
    assert_int_equal(disk.early_flushes_under_way, 0);
    assert_int_equal(count_descriptors(), descriptors);
    assert_int_equal(count_files(), 1);
    if (status != VTKP_OK)
        assert_string_equal(contents_of("out.vti").data, "old");
    return status;
}

TEST(a_large_file_is_flushed_early_and_a_failure_there_is_not_lost)
{
    const vtkp_dataset *image = image_of_arrays(16, 1 << 20);
    for (int is_late = 0; is_late < 2; is_late++) {
        assert_int_equal(write_large(image, EIO, is_late, false), VTKP_ERROR_IO);
        assert_non_null(strstr(vtkp_message(context), strerror(EIO)));
        assert_int_equal(write_large(image, 0, is_late, true), VTKP_ERROR_CANCELLED);
        assert_int_equal(write_large(image, 0, is_late, false), VTKP_OK);
    }
    assert_holds("out.vti", image);
    /* EINVAL comes from a file system that cannot flush. */
    assert_int_equal(write_large(image, EINVAL, false, false), VTKP_OK);
}

TEST(nothing_is_flushed_early_for_a_small_file_or_without_sync)
{
    disk = (struct disk){ .fault = FULL };
    ASSERT_OK(vtkp_set_options(context, "codec=none"));
    ASSERT_OK(vtkp_write(context, image_of_arrays(16, 1 << 20), "out.vti"));
    ASSERT_OK(vtkp_set_options(context, "sync=on"));
    ASSERT_OK(vtkp_write(context, image_of_arrays(5, 1 << 20), "out.vti"));
    assert_int_equal(disk.early_flushes, 0);
}

RUN_TESTS(LISTED(a_failed_call_gives_an_error_and_leaves_the_old_file_and_nothing_else),
          LISTED(so_does_a_write_that_is_cut_short_by_a_full_disk),
          LISTED(a_write_that_is_only_short_or_interrupted_goes_on),
          LISTED(all_appends_but_the_last_are_aligned),
          LISTED(a_write_of_two_runs_may_be_cut_short_in_the_first),
          LISTED(space_that_cannot_be_reserved_is_no_error),
          LISTED(a_large_file_is_flushed_early_and_a_failure_there_is_not_lost),
          LISTED(nothing_is_flushed_early_for_a_small_file_or_without_sync))
