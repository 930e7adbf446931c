/* What reading and converting VTKHDF promise the host. Python's tests compare values with VTK's. */
#include <pthread.h>
#include <vtkpress/hdf5.h>

#include "harness.h"
#include "ledger.h"

enum { SIDE = 48, VALUES = SIDE * SIDE * SIDE, WATCHING_FILTER = 32999 };

static const float *write_cube(const char *options)
{
    float *values = test_memory(VALUES * sizeof *values);
    for (int i = 0; i < VALUES; i++)
        values[i] = (float)(i % 1013);
    vtkp_dataset *image;
    ASSERT_OK(vtkp_set_options(context, options));
    ASSERT_OK(vtkp_image_create(context, DIMS(SIDE, SIDE, SIDE), NULL, NULL, &image));
    ASSERT_OK(vtkp_add_point_array(owned(image), "values",
                                   VIEW(vtkp_packed(VTKP_FLOAT32, values, VALUES, 1))));
    ASSERT_OK(vtkp_add_strings(image, VTKP_FIELD_DATA, "notes", (const char *[]){ "a", "bc" }, 2));
    ASSERT_OK(vtkp_hdf5_write(context, image, "cube.vtkhdf"));
    return values;
}

/* It goes through the whole, the strings, and rows that come from the blocks that are kept. */
static int read_cube(vtkp_context *user, const float *expected)
{
    vtkp_reader *reader;
    vtkp_dataset *dataset = NULL;
    vtkp_hdf5_enable(user);
    int status = vtkp_reader_open(user, "cube.vtkhdf", &reader);
    if (status == VTKP_OK)
        status = vtkp_read_dataset(reader, &dataset);
    for (int64_t row = 0; status == VTKP_OK && row < (int64_t)SIDE * SIDE; row++) {
        float found[SIDE];
        status = vtkp_read_box(reader, vtkp_find_array(reader, VTKP_POINT_DATA, "values"),
                               DIMS(0, row % SIDE, row / SIDE), DIMS(SIDE, 1, 1),
                               VIEW(vtkp_packed(VTKP_FLOAT32, found, SIDE, 1)));
        if (status == VTKP_OK)
            assert_memory_equal(found, expected + row * SIDE, sizeof found);
    }
    vtkp_dataset_destroy(dataset);
    vtkp_reader_close(reader);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    return status;
}

TEST(each_allocation_may_fail_and_leaves_nothing_open)
{
    static const char *const forms[] = { "codec=fast block-size=32K", "codec=delta", "codec=none" };
    for (size_t form = 0; form < VTKP_COUNT_OF(forms); form++) {
        const float *values = write_cube(forms[form]);
        for (int64_t calls = 1, left = -1; left <= 0; calls++) {
            vtkp_context *counted;
            ledger.calls_left = INT64_MAX;
            ASSERT_OK(create_counted_context(&counted));
            ASSERT_OK(vtkp_set_options(counted, "threads=1"));
            ledger.calls_left = calls;
            const int status = read_cube(counted, values);
            left = ledger.calls_left;
            assert_true(status == VTKP_OK || (status == VTKP_ERROR_MEMORY && left <= 0));
            vtkp_context_destroy(counted);
            assert_int_equal(ledger.held, 0);
        }
    }
}

static pthread_t calling_thread;
static _Atomic int calls_here, calls_elsewhere;

static size_t watch(unsigned flags VTKP_UNUSED, size_t count VTKP_UNUSED,
                    const unsigned parameters[] VTKP_UNUSED, size_t size,
                    size_t *capacity VTKP_UNUSED, void **buffer VTKP_UNUSED)
{
    ++*(pthread_equal(pthread_self(), calling_thread) ? &calls_here : &calls_elsewhere);
    return size;
}

TEST(another_filter_is_left_to_hdf5_on_the_calling_thread)
{
    static const H5Z_class2_t filter = {
        H5Z_CLASS_T_VERS, WATCHING_FILTER, 1, 1, "watch", NULL, NULL, watch
    };
    const float *values = write_cube("threads=4");
    calling_thread = pthread_self();
    assert_true(H5Zregister(&filter) >= 0);
    const hid_t file = H5Fopen("cube.vtkhdf", H5F_ACC_RDWR, H5P_DEFAULT),
                space = H5Screate_simple(3, (const hsize_t[]){ SIDE, SIDE, SIDE }, NULL),
                properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(properties, 3, (const hsize_t[]){ 8, 8, 8 });
    H5Pset_filter(properties, WATCHING_FILTER, 0, 0, NULL);
    H5Ldelete(file, "/VTKHDF/PointData/values", H5P_DEFAULT);
    const hid_t dataset = H5Dcreate2(file, "/VTKHDF/PointData/values", H5T_IEEE_F32LE, space,
                                     H5P_DEFAULT, properties, H5P_DEFAULT);
    assert_true(H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    assert_true(H5Dclose(dataset) + H5Pclose(properties) + H5Sclose(space) + H5Fclose(file) == 0);
    calls_here = 0;
    ASSERT_OK(read_cube(context, values));
    assert_true(calls_here >= VALUES / (8 * 8 * 8));
    assert_int_equal(calls_elsewhere, 0);
}

static int cancel(void *user VTKP_UNUSED, int64_t done, int64_t total VTKP_UNUSED)
{
    return done > 0;
}

TEST(a_read_can_be_cancelled)
{
    const float *values = write_cube("block-size=32K");
    ASSERT_OK(vtkp_set_progress(context, cancel, NULL));
    ASSERT_FAILS(read_cube(context, values), VTKP_ERROR_CANCELLED,
                 "point array 'values': cancelled");
    assert_int_equal(vtkp_hdf5_enable(NULL), VTKP_ERROR_ARGUMENT);
}

/* ---- Converting ---- */

/* Step N is at time N, and has the values N, N + 1 and N + 2. */
static void write_three_steps(void)
{
    static const double values[] = { 0, 1, 2, 3, 4 };
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    for (int step = 0; step < 3; step++)
        ASSERT_OK(vtkp_series_write(
            series, image_of(vtkp_packed(VTKP_FLOAT64, values + step, 3, 1)), step));
    ASSERT_OK(vtkp_series_close(series));
}

static void assert_steps(const char *path, int count, int last)
{
    vtkp_reader *run, *step;
    double found[3];
    ASSERT_OK(vtkp_reader_open(context, path, &run));
    assert_int_equal(vtkp_query_int(run, VTKP_QUERY_PART_COUNT, 0), count);
    assert_true(vtkp_query_real(run, VTKP_QUERY_PART_TIME, count - 1) == last);
    ASSERT_OK(vtkp_reader_open_part(run, count - 1, &step));
    ASSERT_OK(vtkp_read_array(step, vtkp_find_array(step, VTKP_POINT_DATA, "values"),
                              VIEW(vtkp_packed(VTKP_FLOAT64, found, 3, 1))));
    assert_memory_equal(found, ((const double[]){ last, last + 1, last + 2 }), sizeof found);
    vtkp_reader_close(step);
    vtkp_reader_close(run);
    assert_memory_equal(contents_of(path).data, "\211HDF", 4);
}

static void assert_planned(int64_t row, const char *action, const char *name)
{
    const char *path = vtkp_report_text(context, VTKP_REPORT_PLAN_PATH, row);
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_PLAN_ACTION, row), action);
    assert_true(strlen(path) > strlen(name));
    assert_string_equal(path + strlen(path) - strlen(name), name);
}

TEST(converting_needs_the_add_on_to_be_enabled)
{
    write_three_steps();
    write_cube("");
    save("listed.pvd", "<VTKFile type='Collection'><Collection>"
                       "<DataSet timestep='0' file='run_000000.vti'/>"
                       "<DataSet timestep='1' file='cube.vtkhdf'/></Collection></VTKFile>");
    const int files = count_files();
    ASSERT_REFUSED(vtkp_convert(context, "run.pvd", "run.vtkhdf"), "vtkp_hdf5_enable()");
    /* Bindings try again with the add-on after this status, provided that the plan is empty. */
    ASSERT_OK(vtkp_set_options(context, "skip-unreadable=on"));
    static const char *const cases[][2] = { { "cube.vtkhdf", "cube.vti" },
                                            { "listed.pvd", "copy.pvd" },
                                            { "listed.pvd", "listed.pvd" } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        ASSERT_FAILS(vtkp_convert(context, cases[i][0], cases[i][1]), VTKP_ERROR_UNSUPPORTED,
                     "vtkp_hdf5_enable()");
        assert_int_equal(vtkp_report_int(context, VTKP_REPORT_PLAN_FILES, 0), 0);
    }
    assert_int_equal(count_files(), files);
}

TEST(a_series_a_folder_and_the_file_itself_become_vtkhdf)
{
    write_three_steps();
    ASSERT_OK(vtkp_hdf5_enable(context));
    static const char *const cases[][3] = { { ".", "/b.h5", "create" },
                                            { "run.pvd", "/a.vtkhdf", "create" },
                                            { "a.vtkhdf", "/a.vtkhdf", "replace" } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        for (int is_dry = 1; is_dry >= 0; is_dry--) {
            const int files = count_files();
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_DRY_RUN, is_dry));
            ASSERT_OK(vtkp_convert(context, cases[i][0], cases[i][1] + 1));
            assert_int_equal(vtkp_report_int(context, VTKP_REPORT_PLAN_FILES, 0), 1);
            assert_planned(0, cases[i][2], cases[i][1]);
            if (is_dry)
                assert_int_equal(count_files(), files);
            else
                assert_steps(cases[i][1] + 1, 3, 2);
        }
    const struct bytes older = contents_of("a.vtkhdf");
    ASSERT_OK(vtkp_set_progress(context, cancel, NULL));
    ASSERT_FAILS(vtkp_convert(context, "b.h5", "a.vtkhdf"), VTKP_ERROR_CANCELLED, "cancelled");
    assert_same(contents_of("a.vtkhdf"), older);
}

TEST(no_conversion_replaces_a_running_series)
{
    vtkp_series *running;
    write_three_steps();
    ASSERT_OK(vtkp_hdf5_enable(context));
    ASSERT_OK(vtkp_convert(context, "run.pvd", "run.vtkhdf"));
    ASSERT_OK(vtkp_hdf5_series_restart(context, "run.vtkhdf", 3, &running));
    ASSERT_FAILS(vtkp_convert(context, "run.pvd", "run.vtkhdf"), VTKP_ERROR_IO, "another writer");
    ASSERT_FAILS(vtkp_convert(context, "run_000000.vti", "run.vtkhdf"), VTKP_ERROR_IO,
                 "another writer");
    ASSERT_OK(vtkp_series_close(running));
    assert_steps("run.vtkhdf", 3, 2);
}

TEST(the_plan_names_skipped_steps_or_memory_runs_out)
{
    write_three_steps();
    assert_int_equal(remove("run_000002.vti"), 0);
    for (int64_t calls = 1, left = -1; left <= 0; calls++) {
        vtkp_context *counted;
        ledger.calls_left = INT64_MAX;
        ASSERT_OK(create_counted_context(&counted));
        ASSERT_OK(vtkp_set_options(counted, "threads=1 skip-unreadable=on"));
        ASSERT_OK(vtkp_hdf5_enable(counted));
        ledger.calls_left = calls;
        const int status = vtkp_convert(counted, "run.pvd", "run.vtkhdf");
        left = ledger.calls_left;
        assert_true(status == VTKP_OK || (status == VTKP_ERROR_MEMORY && left <= 0));
        vtkp_context_destroy(counted);
        assert_int_equal(ledger.held, 0);
    }
    ASSERT_OK(vtkp_hdf5_enable(context));
    ASSERT_OK(vtkp_set_options(context, "skip-unreadable=on"));
    ASSERT_OK(vtkp_convert(context, "run.pvd", "run.vtkhdf"));
    assert_int_equal(vtkp_report_int(context, VTKP_REPORT_PLAN_FILES, 0), 2);
    assert_planned(1, "skip", "/run_000002.vti");
    assert_non_null(strstr(vtkp_report_text(context, VTKP_REPORT_PLAN_NOTICE, 1), "at time 2"));
    assert_int_equal(vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0), 0);
    assert_steps("run.vtkhdf", 2, 1);

    assert_true(remove("run_000000.vti") == 0 && remove("run_000001.vti") == 0);
    ASSERT_FAILS(vtkp_convert(context, "run.pvd", "run.vtkhdf"), VTKP_ERROR_IO,
                 "no step can be read");
    assert_steps("run.vtkhdf", 2, 1);
}

RUN_TESTS(LISTED(each_allocation_may_fail_and_leaves_nothing_open),
          LISTED(another_filter_is_left_to_hdf5_on_the_calling_thread),
          LISTED(a_read_can_be_cancelled), LISTED(converting_needs_the_add_on_to_be_enabled),
          LISTED(a_series_a_folder_and_the_file_itself_become_vtkhdf),
          LISTED(no_conversion_replaces_a_running_series),
          LISTED(the_plan_names_skipped_steps_or_memory_runs_out))
