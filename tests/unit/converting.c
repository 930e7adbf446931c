/* What a conversion plans, and what it costs. */
#include "ledger.h"
#include "runs.h"

#include <sys/resource.h>

static struct snapshot before, now;

static int64_t planned(const vtkp_context *converter)
{
    return vtkp_report_int(converter, VTKP_REPORT_PLAN_FILES, 0);
}

TEST(a_dry_run_reports_the_plan_and_changes_nothing)
{
    write_run("run", 0.1, 2, 2, 2);
    save("out.pvd", "old");
    take_snapshot(&before);
    assert_int_equal(planned(context), 0);
    ASSERT_OK(vtkp_set_options(context, "dry-run=on"));
    ASSERT_OK(vtkp_convert(context, "run.pvd", "out.pvd"));
    assert_int_equal(planned(context), 7);
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_PLAN_ACTION, 0), "replace");
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_PLAN_ACTION, 6), "create");
    assert_non_null(strstr(vtkp_report_text(context, VTKP_REPORT_PLAN_PATH, 6), "/out/out_1/"));
    assert_null(vtkp_report_text(context, VTKP_REPORT_PLAN_NOTICE, 0));
    assert_null(vtkp_report_text(context, VTKP_REPORT_PLAN_PATH, 7));
    assert_null(vtkp_report_text(NULL, VTKP_REPORT_PLAN_PATH, 0));
    ASSERT_OK(vtkp_convert(context, "run.pvd", "run.pvd"));
    assert_int_equal(planned(context), 4);
    const char *piece = vtkp_report_text(context, VTKP_REPORT_PLAN_PATH, 3);
    ASSERT_OK(vtkp_convert(context, piece, piece));
    assert_int_equal(planned(context), 1);
    ASSERT_REFUSED(vtkp_convert(context, "run.pvd", "out"), "needs a name and an extension");
    assert_int_equal(planned(context), 0);
    take_snapshot(&now);
    assert_true(now.hidden == 0 && are_alike(&now, &before, ""));
}

TEST(a_series_that_is_being_written_can_be_copied_but_not_replaced)
{
    vtkp_series *series;
    write_run("other", 0.1, 1, 1, 1);
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    ASSERT_OK(vtkp_series_write(series, image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1)), 0));
    ASSERT_FAILS(vtkp_convert(context, "run.pvd", "./run.pvd"), VTKP_ERROR_IO, "a running series");
    ASSERT_FAILS(vtkp_convert(context, "other.pvd", "run.pvd"), VTKP_ERROR_IO, "a running series");
    ASSERT_OK(vtkp_convert(context, "run.pvd", "copy.pvd"));
    ASSERT_OK(vtkp_series_close(series));
    ASSERT_OK(vtkp_convert(context, "run.pvd", "run.pvd"));
    clear_folder();
}

static int cancel_late(void *user VTKP_UNUSED, int64_t done, int64_t total)
{
    return done == total;
}

/* The conversion may fail at any allocation, or be cancelled at its very end. */
TEST(no_failure_within_the_library_changes_an_older_output)
{
    write_run("run", 100.1, 1, 1, 1);
    ASSERT_OK(vtkp_convert(context, "run.pvd", "out.pvd"));
    write_run("run", 0.1, 1, 2, 2);
    take_snapshot(&before);
    int status = VTKP_ERROR_MEMORY;
    for (int64_t call = 0; status != VTKP_OK; call++) {
        vtkp_context *counted;
        assert_int_equal(create_counted_context(&counted), VTKP_OK);
        vtkp_set_options(counted, "threads=1 store=f32");
        vtkp_set_progress(counted, call == 0 ? cancel_late : NULL, NULL);
        ledger.calls_left = call;
        status = vtkp_convert(counted, "run.pvd", "out.pvd");
        ledger.calls_left = 0;
        vtkp_context_destroy(counted);
        assert_int_equal(ledger.held, 0);
        take_snapshot(&now);
        assert_true(now.hidden == 0 && are_alike(&now, &before, "") == (status != VTKP_OK));
        assert_true(call == 0 ? status == VTKP_ERROR_CANCELLED
                              : status == VTKP_OK || status == VTKP_ERROR_MEMORY);
    }
    clear_folder();
}

static int64_t peak_of_converting(const char *in, const char *out, const char *options)
{
    vtkp_context *counted;
    assert_int_equal(create_counted_context(&counted), VTKP_OK);
    assert_int_equal(vtkp_set_options(counted, options), VTKP_OK);
    ledger.most_held = 0;
    if (vtkp_convert(counted, in, out) != VTKP_OK)
        fail_msg("%s", vtkp_message(counted));
    vtkp_context_destroy(counted);
    assert_int_equal(ledger.held, 0);
    return ledger.most_held;
}

TEST(a_piece_costs_a_small_record_and_no_descriptor)
{
    enum { FEW = 10, MANY = 1010, RECORD = 2000, DESCRIPTORS = 32 };
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ DESCRIPTORS, usual.rlim_max }), 0);
    write_run("few", 0.1, 1, FEW, FEW);
    write_run("many", 0.1, 1, MANY, MANY);
    const char *const outs[][2] = { { "a.pvd", "b.pvd" }, { "few.pvd", "many.pvd" } };
    for (size_t i = 0; i < VTKP_COUNT_OF(outs); i++) {
        int64_t few = peak_of_converting("few.pvd", outs[i][0], "threads=1 store=f32");
        int64_t many = peak_of_converting("many.pvd", outs[i][1], "threads=1 store=f32");
        assert_in_range((many - few) / (MANY - FEW), 0, RECORD);
    }
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    clear_folder();
}

TEST(a_large_exact_array_is_never_held_whole)
{
    enum { SIZE = 20 << 20 };
    const vtkp_dataset *image =
        image_of(vtkp_packed(VTKP_INT32, pattern_of(SMOOTH, 4, SIZE), SIZE / 4, 1));
    const struct bytes expected = written(image);
    static const char *const forms[] = { "codec=none", "codec=fast block-size=30001",
                                         "encoding=inline block-size=300K" };
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        ASSERT_OK(vtkp_write(context, image, "in.vti"));
        assert_true(peak_of_converting("in.vti", "out.vti", "threads=3") < SIZE / 2);
        const struct bytes copy = contents_of("out.vti");
        const uint8_t *data = appended_array(copy, "values");
        size_t size = copy.size - (size_t)(data - (const uint8_t *)copy.data);
        assert_true(memcmp(data, appended_array(expected, "values"), size) == 0);
    }
    FILE *file = fopen("out.vti", "r+b");
    assert_true(file && fseek(file, -1000, SEEK_END) == 0 && fputs("damage", file) >= 0 &&
                fclose(file) == 0);
    save("in.vti", "old");
    ASSERT_OK(vtkp_set_options(context, "block-size=0"));
    ASSERT_FAILS(vtkp_convert(context, "out.vti", "in.vti"), VTKP_ERROR_DATA,
                 "out.vti: array 'values': block 127 of 128 is damaged");
    assert_string_equal(contents_of("in.vti").data, "old");
}

RUN_TESTS(LISTED(a_dry_run_reports_the_plan_and_changes_nothing),
          LISTED(a_series_that_is_being_written_can_be_copied_but_not_replaced),
          LISTED(no_failure_within_the_library_changes_an_older_output),
          LISTED(a_piece_costs_a_small_record_and_no_descriptor),
          LISTED(a_large_exact_array_is_never_held_whole))
