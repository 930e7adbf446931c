/* Each system call of each kind of write fails in turn, and so does each fill. */
#include "disk.h"
#include "fills.h"
#include "ledger.h"

#include <errno.h>
#include <unistd.h>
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

/* ---- Callbacks that fail, or change their answer ---- */

#if VTKP_HAVE_HDF5
/* A series with this one step replaces the file, unless the step fails. */
static int add_step(vtkp_context *writer, const vtkp_dataset *mesh, const char *path)
{
    vtkp_series *series;
    VTKP_TRY(vtkp_hdf5_series_create(writer, "steps.vtkhdf", &series));
    const int status = vtkp_series_write(series, mesh, 0), closing = vtkp_series_close(series);
    assert_int_equal(status == VTKP_OK && closing == VTKP_OK ? rename("steps.vtkhdf", path)
                                                             : remove("steps.vtkhdf"),
                     0);
    return status == VTKP_OK ? closing : status;
}
#endif

static const struct job filling_jobs[] = {
    { "out.vtu", "threads=1", write_and_wait },
    { "out.vtu", "threads=3 block-size=9000 encoding=base64", write_and_wait },
    { "out.vtu", "threads=1 encoding=ascii", write_and_wait },
    { "out.vtu", "threads=1 rel-error=1e-3 sink-speed=100", write_and_wait },
    { "out.vtu", "threads=1 mode=async", write_and_wait },
    { "out.vtu", "threads=1 mode=borrow store=f32", write_and_wait },
    { "out.vtu", "threads=1 mode=hybrid", write_and_wait },
#if VTKP_HAVE_HDF5
    { "out.vtkhdf", "threads=1 sink-speed=100", vtkp_hdf5_write },
    { "out.vtkhdf", "threads=1 codec=delta rel-error=1e-3", vtkp_hdf5_write },
    { "out.vtkhdf", "threads=1 mode=async", add_step },
    { "out.vtkhdf", "threads=1 mode=borrow", add_step },
#endif
};

/* It has more than one page of each array of its cells. */
static vtkp_dataset *computed_mesh(void)
{
    disk = (struct disk){ .fault = FULL };
    save("in.vti", "");
    reset_fills(0);
    return owned(mesh_in_form(context, COMPUTED | WIDENED, 1100));
}

static int attempt_fills(const struct job *job, const vtkp_dataset *mesh, int64_t odd_call,
                         char message[1024])
{
    reset_fills(odd_call);
    const int status = attempt(job, mesh, 0, message);
    fills.is_forbidden = true;
    assert_true(status == VTKP_OK || strcmp(contents_of(job->path).data, "old") == 0);
    return status;
}

static bool names_an_array(const char *message)
{
    static const char *const names[] = { " array '", "the cell types: ", "the faces: " };
    for (size_t i = 0; i < VTKP_COUNT_OF(names); i++)
        if (strstr(message, names[i]))
            return true;
    return false;
}

TEST(a_fill_that_fails_once_fails_the_write_by_name)
{
    const vtkp_dataset *mesh = computed_mesh();
    char message[1024];
    for (const struct job *job = filling_jobs; job < filling_jobs + VTKP_COUNT_OF(filling_jobs);
         job++) {
        assert_int_equal(attempt_fills(job, mesh, 0, message), VTKP_OK);
        const int64_t calls = fills.calls;
        for (int64_t call = 1; call <= calls; call++)
            if (attempt_fills(job, mesh, call, message) != VTKP_ERROR_DATA ||
                !strstr(message, "the fill callback returned 42 for tuples ") ||
                !names_an_array(message))
                fail_msg("%s, call %d: \"%s\"", job->options, (int)call, message);
        assert_true(calls > 20);
        assert_int_equal(remove(job->path), 0);
    }
}

/* Reading a dataset and writing it again checks all its cells. */
static void assert_sound(const char *path)
{
    vtkp_reader *reader;
    vtkp_dataset *dataset;
    assert_int_equal(count_in(contents_of(path), "-inf"), 0);
    if (!VTKP_HAVE_EXPAT)
        return;
    ASSERT_OK(vtkp_reader_open(context, path, &reader));
    ASSERT_OK(vtkp_read_dataset(reader, &dataset));
    vtkp_reader_close(reader);
    vtkp_set_role(dataset, VTKP_CELL_DATA, NULL, VTKP_ROLE_HIGHER_ORDER_DEGREES);
    ASSERT_OK(vtkp_write(context, dataset, "/dev/null"));
    vtkp_dataset_destroy(dataset);
}

TEST(a_fill_that_changes_its_answer_gives_a_sound_file_or_none)
{
    const vtkp_dataset *mesh = computed_mesh();
    char message[1024];
    int sound = 0, changed = 0;
#if VTKP_HAVE_HDF5
    ASSERT_OK(vtkp_hdf5_enable(context));
#endif
    fills.lies = true;
    for (const struct job *job = filling_jobs; job < filling_jobs + VTKP_COUNT_OF(filling_jobs);
         job++) {
        if (strstr(job->options, "mode=")) /* The modes add no pass over the values. */
            continue;
        assert_int_equal(attempt_fills(job, mesh, 0, message), VTKP_OK);
        for (int64_t call = fills.calls; call > 0; call--) {
            const int status = attempt_fills(job, mesh, call, message);
            if (status == VTKP_OK)
                assert_sound(job->path);
            else
                assert_int_equal(status, VTKP_ERROR_DATA);
            sound += status == VTKP_OK;
            changed += strstr(message, "has changed its answer") != NULL;
        }
        assert_int_equal(remove(job->path), 0);
    }
    fills.lies = false;
    assert_true(sound > 20 && changed > 20);
}

/* ---- Folders ---- */

static int start_series(vtkp_context *writer, const vtkp_dataset *image, const char *path)
{
    vtkp_series *series;
#if VTKP_HAVE_HDF5
    if (strstr(path, ".vtkhdf"))
        VTKP_TRY(vtkp_hdf5_series_restart(writer, path, 0, &series));
    else
#endif
        VTKP_TRY(vtkp_series_create(writer, path, &series));
    const int status = vtkp_series_write(series, image, 0), closing = vtkp_series_close(series);
    return status == VTKP_OK ? closing : status;
}

static int write_block(vtkp_context *writer, const vtkp_dataset *image, const char *path)
{
    vtkp_dataset *whole;
    vtkp_multiblock_create(writer, &whole);
    vtkp_multiblock_add(whole, "block", (vtkp_dataset *)image);
    const int status = write_and_wait(writer, whole, path);
    vtkp_dataset_destroy(whole);
    return status;
}

static void create_folders_for(const struct job *job, const vtkp_dataset *image)
{
    char path[64];
    (void)snprintf(path, sizeof path, "a//b/./c/%s", job->path);
    ASSERT_OK(vtkp_set_options(context, "codec=auto encoding=raw mode=sync create-folders=off"));
    ASSERT_OK(vtkp_set_options(context, job->options));
    ASSERT_FAILS(job->run(context, image, path), VTKP_ERROR_IO,
                 "No such file or directory; to make its folder, set create-folders=on");
    assert_non_null(strstr(vtkp_message(context), path));
    assert_int_equal(count_files(), 1);
    ASSERT_OK(vtkp_set_options(context, "create-folders=on"));
    for (int again = 0; again < 2; again++)
        ASSERT_OK(job->run(context, image, path));
    assert_true(contents_of(path).size > 0);
    remove_tree("a");
}

TEST(every_writer_makes_folders_but_only_if_it_is_asked_to)
{
    static const struct job more[] = {
        { "run.pvd", "", start_series },
        { "run.vti.series", "mode=async", start_series },
        { "out.vtm", "mode=borrow", write_block },
#if VTKP_HAVE_HDF5
        { "run.vtkhdf", "", start_series },
#endif
    };
    disk = (struct disk){ .fault = FULL };
    const vtkp_dataset *image = owned(make_scene(context, IMAGE, 10));
    ASSERT_OK(vtkp_write(context, image, "in.vti"));
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++)
        create_folders_for(&jobs[i], image);
    for (size_t i = 0; i < VTKP_COUNT_OF(more); i++)
        create_folders_for(&more[i], image);

    ASSERT_OK(vtkp_set_options(context, "mode=sync"));
    ASSERT_REFUSED(vtkp_write(context, image, "a/out.vtu"), "must be .vti");
    ASSERT_FAILS(vtkp_write(context, image, "in.vti/a/out.vti"), VTKP_ERROR_IO, strerror(ENOTDIR));
    assert_int_equal(count_files(), 1);
    assert_int_equal(symlink("nowhere", "link"), 0);
    ASSERT_FAILS(vtkp_write(context, image, "link/out.vti"), VTKP_ERROR_IO,
                 "link: cannot create the folder");
    ASSERT_OK(vtkp_write(context, image, "a/../b/out.vti"));
    assert_same(contents_of("b/out.vti"), contents_of("in.vti"));
    remove_tree("b");
}

/* Fails each call in turn, and returns how many of them were flushes. */
static int count_flushes(const vtkp_dataset *image, const char *path)
{
    disk = (struct disk){ .fault = FULL, .calls_left = 0 };
    for (int call = 1; disk.calls_left <= 0; call++) {
        remove_tree("a");
        disk.calls_left = call;
        const int status = vtkp_write(context, image, path);
        ASSERT_FAILS(status, disk.calls_left > 0 ? VTKP_OK : VTKP_ERROR_IO,
                     disk.calls_left > 0 ? "" : strerror(ENOSPC));
    }
    disk.calls_left = 0;
    remove_tree("a");
    return disk.faults[FLUSHING];
}

TEST(each_new_folder_is_flushed_under_sync_and_may_fail)
{
    const vtkp_dataset *image = owned(make_scene(context, IMAGE, 3));
    ASSERT_OK(vtkp_set_options(context, "create-folders=on"));
    assert_int_equal(count_flushes(image, "a/b/c/out.vti"), 0);
    ASSERT_OK(vtkp_set_options(context, "sync=on"));
    assert_int_equal(count_flushes(image, "a/b/c/out.vti"), count_flushes(image, "out.vti") + 3);
}

RUN_TESTS(LISTED(a_fill_that_fails_once_fails_the_write_by_name),
          LISTED(a_fill_that_changes_its_answer_gives_a_sound_file_or_none),
          LISTED(every_writer_makes_folders_but_only_if_it_is_asked_to),
          LISTED(each_new_folder_is_flushed_under_sync_and_may_fail),
          LISTED(a_failed_call_gives_an_error_and_leaves_the_old_file_and_nothing_else),
          LISTED(so_does_a_write_that_is_cut_short_by_a_full_disk),
          LISTED(a_write_that_is_only_short_or_interrupted_goes_on))
