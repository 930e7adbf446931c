/* How bytes reach a file: in aligned runs, into reserved space, and flushed early. */
#include "disk.h"

#include <errno.h>
#include <time.h>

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
    for (enum fault fault = SHORT_THEN_FULL; fault <= SHORT; fault++)
        for (int call = 1; call == 1 || disk.calls_left <= 0; call++) {
            disk = (struct disk){ .fault = FULL };
            save("out.vti", "old");
            disk = (struct disk){ call, .fault = fault };
            int status = vtkp_write(context, image, "out.vti");
            assert_int_equal(status,
                             fault == SHORT || disk.calls_left > 0 ? VTKP_OK : VTKP_ERROR_IO);
            if (status == VTKP_OK)
                assert_holds("out.vti", image);
            else
                assert_string_equal(contents_of("out.vti").data, "old");
        }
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

RUN_TESTS(LISTED(all_appends_but_the_last_are_aligned),
          LISTED(a_write_of_two_runs_may_be_cut_short_in_the_first),
          LISTED(space_that_cannot_be_reserved_is_no_error),
          LISTED(a_large_file_is_flushed_early_and_a_failure_there_is_not_lost),
          LISTED(nothing_is_flushed_early_for_a_small_file_or_without_sync))
