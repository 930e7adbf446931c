#include "scenes.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static vtkp_dataset *step(void)
{
    return image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
}

static void run(double restart, int first, int last)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_restart(context, "run.pvd", restart, &series));
    for (int time = first; time <= last; time++)
        ASSERT_OK(vtkp_series_write(series, step(), time));
    ASSERT_OK(vtkp_series_close(series));
}

static int steps_listed(void)
{
    return count_in(contents_of("run.pvd"), "<DataSet");
}

TEST(a_restart_keeps_the_steps_before_its_time)
{
    run(0, 0, 12);
    struct bytes uninterrupted = contents_of("run.pvd");
    run(10, 1, 0);
    assert_int_equal(steps_listed(), 10);
    run(10, 10, 11);
    run((double)INFINITY, 12, 12);
    assert_same(contents_of("run.pvd"), uninterrupted);
    assert_int_equal(count_files(), 1 + 13);
}

TEST(creating_starts_afresh)
{
    vtkp_series *series;
    run(0, 0, 2);
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    assert_int_equal(steps_listed(), 0);
    ASSERT_OK(vtkp_series_close(series));
}

TEST(close_times_stay_apart_and_must_rise)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    ASSERT_OK(vtkp_series_write(series, step(), 8e6));
    ASSERT_OK(vtkp_series_write(series, step(), 8e6 + 0.1));
    ASSERT_REFUSED(vtkp_series_write(series, step(), 8e6 + 0.1), "does not come after");
    ASSERT_REFUSED(vtkp_series_write(series, step(), (double)NAN), "not finite");
    ASSERT_REFUSED(vtkp_series_write(series, owned(make_scene(context, POLYDATA, 2)), 9e6),
                   "cannot change to .vtp");
    ASSERT_FAILS(vtkp_series_add(series, "missing.vti", 9e6), VTKP_ERROR_IO, "missing.vti");
    ASSERT_OK(vtkp_series_write(series, step(), nextafter(8e6 + 0.1, 9e6)));
    ASSERT_OK(vtkp_series_close(series));
    run(8e6 + 0.1, 1, 0);
    assert_int_equal(steps_listed(), 1);
    assert_int_equal(count_files(), 1 + 3);
}

TEST(the_index_of_another_writer_is_continued_without_overwriting_its_steps)
{
    save("run.pvd",
         "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<!-- <DataSet timestep='0' file='no'/> -->\r\n"
         "<VTKFile type = 'Collection' version='0.1'>\r\n<Collection>\r\n"
         "<DataSet file='a&amp;b>_7.vti' group=''\r\n timestep=' +1.0E+00'></DataSet>\r\n"
         "<DataSet timestep=\"5\" file=\"late.vti\" />\r\n</Collection></VTKFile>\r\n");
    run(2, 2, 2);
    struct bytes index = contents_of("run.pvd");
    assert_int_equal(steps_listed(), 2);
    assert_int_equal(count_in(index, "file='a&amp;b>_7.vti' group=''"), 1);
    assert_int_equal(count_in(index, "run_000008.vti"), 1);
}

TEST(steps_are_found_among_free_text_and_latin_1_becomes_utf_8)
{
    save("run.pvd", "<?xml version='1.0' encoding='iso-8859-1'?><!DOCTYPE VTKFile>"
                    "<VTKFile type='Collection'><Collection><?note it's > <DataSet ?>"
                    "<![CDATA[ \" > <DataSet timestep='0' file='no'/> ]]>"
                    "<DataSet timestep='1' file='\xE9&#xe9;.vti'/></Collection></VTKFile>");
    run(2, 2, 2);
    assert_int_equal(steps_listed(), 2);
    assert_int_equal(count_in(contents_of("run.pvd"), "file='\xC3\xA9&#xe9;.vti'"), 1);
}

#define INDEX_OF(attributes)                                                                       \
    "<VTKFile type='Collection'><Collection><DataSet " attributes "/></Collection></VTKFile>"

TEST(an_index_that_cannot_be_understood_is_left_alone)
{
    static const char *const texts[] = {
        "notes",
        "<VTKFile type=\"ImageData\"><ImageData/></VTKFile>",
        "<VTKFile type=\"Collection\"><Collection><DataSet timestep=\"0\" file=\"a.vti\"/><Data",
        "<VTKFile type='Collection'><Collection><DataSet timestep='0,5' file='a'/></Collection>",
        INDEX_OF("timestep='0' file='a&b'"),
        INDEX_OF("timestep='0' file='a<b'"),
        INDEX_OF("timestep='0' file='&#0;'"),
        INDEX_OF("timestep='0' file='a' file='b'"),
        INDEX_OF("timestep='0'file='a'"),
        INDEX_OF("timestep='0' file='a' part=1"),
        "<!DOCTYPE VTKFile [<!ATTLIST DataSet part CDATA '1'>]>" INDEX_OF("timestep='0' file='a'"),
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(texts); i++) {
        vtkp_series *series;
        save("run.pvd", texts[i]);
        ASSERT_FAILS(vtkp_series_restart(context, "run.pvd", 1, &series), VTKP_ERROR_DATA,
                     "run.pvd: ");
        assert_null(series);
        assert_string_equal(contents_of("run.pvd").data, texts[i]);
        assert_int_equal(count_files(), 1);
    }
}

TEST(a_series_stays_in_its_folder_when_the_program_moves)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    assert_true(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    int status = vtkp_series_write(series, step(), 0), strays = count_files();
    assert_int_equal(chdir(".."), 0);
    ASSERT_OK(status);
    ASSERT_OK(vtkp_series_close(series));
    assert_true(strays == 0 && steps_listed() == 1);
}

RUN_TESTS(LISTED(a_restart_keeps_the_steps_before_its_time), LISTED(creating_starts_afresh),
          LISTED(close_times_stay_apart_and_must_rise),
          LISTED(the_index_of_another_writer_is_continued_without_overwriting_its_steps),
          LISTED(steps_are_found_among_free_text_and_latin_1_becomes_utf_8),
          LISTED(an_index_that_cannot_be_understood_is_left_alone),
          LISTED(a_series_stays_in_its_folder_when_the_program_moves))
