/* Compressing only where it pays: min-saving, sink-speed, the estimate and the report. */
#include "scenes.h"

#include <math.h>

enum { BLOCK = 128 << 10, SIZE = 4 * BLOCK };

static int64_t reported(int fact)
{
    return vtkp_report_int(context, fact, 0);
}

/* Returns the stored size in percent. */
static int64_t write_bytes(int type, const void *bytes)
{
    written(image_of(vtkp_packed(type, bytes, SIZE / (type == VTKP_UINT8 ? 1 : 4), 1)));
    return 100 * reported(VTKP_REPORT_STORED_BYTES) / SIZE;
}

static void check_saving(int type)
{
    uint8_t *bytes = pattern_of(NOISE, 1, SIZE);
    assert_int_equal(write_bytes(type, bytes), 100);
    assert_int_equal(reported(VTKP_REPORT_PLAIN_BLOCKS), 4);
    for (int half = 0; half < 2; half++) {
        uint8_t *halved = pattern_of(NOISE, 1, SIZE);
        for (int block = 0; block < 4; block++)
            memset(halved + (ptrdiff_t)(2 * block + half) * (BLOCK / 2), 0, BLOCK / 2);
        assert_in_range(write_bytes(type, halved), 50, 56);
        assert_int_equal(reported(VTKP_REPORT_PLAIN_BLOCKS), 0);
    }
    for (int at = 4096; at < SIZE; at++)
        bytes[at] = bytes[at - 4096];
    assert_in_range(write_bytes(type, bytes), 3, 8);
}

TEST(only_what_would_not_shrink_is_stored)
{
    for (int codec = VTKP_CODEC_FAST; codec <= VTKP_CODEC_LIBDEFLATE; codec++)
        if (use_codec(codec)) {
            check_saving(VTKP_UINT8);
            check_saving(VTKP_FLOAT32);
        }
}

TEST(the_least_saving_is_the_callers)
{
    uint8_t *bytes = pattern_of(NOISE, 1, SIZE);
    for (int at = 0; at < SIZE; at++)
        bytes[at] &= 0x7F;
    for (int codec = VTKP_CODEC_FAST; codec <= VTKP_CODEC_ZLIB && use_codec(codec); codec++) {
        ASSERT_OK(vtkp_set_options(context, "min-saving=0.09"));
        assert_in_range(write_bytes(VTKP_UINT8, bytes), 87, 89);
        ASSERT_OK(vtkp_set_options(context, "min-saving=0.15"));
        assert_int_equal(write_bytes(VTKP_UINT8, bytes), 100);
    }
}

static const char *choice_under(const vtkp_dataset *dataset, const char *options)
{
    ASSERT_OK(vtkp_set_options(context, options));
    ASSERT_OK(vtkp_set_options(context, "threads=1"));
    struct bytes file = written(dataset);
    ASSERT_OK(vtkp_set_options(context, "threads=5"));
    assert_same(written(dataset), file);
    return vtkp_report_text(context, VTKP_REPORT_CODEC, 0);
}

TEST(a_slower_sink_gets_a_stronger_method)
{
    const char *strong = VTKP_HAVE_LIBDEFLATE ? "libdeflate" : "zlib";
    uint8_t *labels = pattern_of(NOISE, 1, SIZE);
    /* Few words, so the longest of many earlier matches is far better than the latest. */
    for (int at = 0; at < SIZE; at++)
        labels[at] = at % 8 ? (uint8_t)(labels[at - 1] * 5 + 1) : labels[at] % 2;
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_UINT8, labels, SIZE, 1));
    assert_string_equal(choice_under(image, "sink-speed=50000"), "none");
    assert_string_equal(choice_under(image, "sink-speed=300"), "fast");
    /* The most effort would do as well here. */
    assert_string_equal(choice_under(image, "sink-speed=0.1 effort=least"), strong);
    assert_string_equal(choice_under(image, "sink-speed=300 model-threads=512"), strong);
    assert_string_equal(choice_under(image, "codec=fast"), "fast");
    assert_string_equal(choice_under(image, "codec=zlib level=9 sink-speed=0.1"), "zlib");
    assert_int_equal(reported(VTKP_REPORT_LEVEL), 9);
}

static struct bytes written_with(const vtkp_dataset *dataset, const char *options)
{
    ASSERT_OK(vtkp_set_options(context, "codec=fast sink-speed=0 effort=usual model-threads=1"));
    ASSERT_OK(vtkp_set_options(context, options));
    return written(dataset);
}

TEST(the_sink_chooses_the_effort_unless_the_user_has)
{
    enum { VALUES = 1 << 20 };
    uint16_t *values = test_memory(sizeof *values * VALUES);
    fill_pattern(IDLE_LOW_BYTES, 2, 1, (uint8_t *)values, sizeof *values * VALUES);
    const vtkp_dataset *image = image_of(vtkp_packed(VTKP_UINT16, values, VALUES, 1));
    const struct bytes least = written_with(image, "effort=least");
    const struct bytes usual = written_with(image, "");
    const struct bytes most = written_with(image, "effort=most");
    assert_true(least.size > usual.size && usual.size > most.size);
    assert_same(written_with(image, "sink-speed=1"), most);
    assert_same(written_with(image, "sink-speed=1 effort=least"), least);
    /* A faster sink never gets a smaller file, and each effort has its turn. */
    size_t size = 0;
    int turns = 0;
    for (int speed = 1; speed < 100000; speed += 1 + speed / 3) {
        char options[64];
        (void)snprintf(options, sizeof options, "sink-speed=%d", speed);
        const size_t next = written_with(image, options).size;
        assert_true(next >= size);
        turns += next != size && (next == least.size || next == usual.size || next == most.size);
        size = next;
    }
    assert_int_equal(turns, 3);
}

TEST(each_array_gets_its_own_method_and_report)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_UINT8, pattern_of(NOISE, 1, SIZE), SIZE, 1));
    vtkp_add_cell_array(image, "zeros",
                        VIEW(vtkp_packed(VTKP_INT8, test_memory(SIZE), SIZE - 1, 1)));
    ASSERT_OK(vtkp_set_options(context, "sink-speed=200"));
    ASSERT_OK(vtkp_write(context, image, "out.vti"));
    struct bytes file = contents_of("out.vti");
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_FILE, 0), "out.vti");
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_CODEC, 0), "stored");
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_CODEC, 1), "fast");
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_NAME, 1), "zeros");
    assert_int_equal(vtkp_report_int(context, VTKP_REPORT_PLACE, 1), VTKP_CELL_DATA);
    assert_int_equal(vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, 1),
                     appended_array(file, "values") - appended_array(file, "zeros"));
    assert_true(reported(VTKP_REPORT_ARRAYS) == 2 && reported(VTKP_REPORT_RAW_BYTES) == SIZE &&
                reported(VTKP_REPORT_BLOCKS) == 4 && reported(VTKP_REPORT_PLAIN_BLOCKS) == 4);
    assert_true(vtkp_report_real(context, VTKP_REPORT_COMPRESS_SECONDS, 0) > 0 &&
                vtkp_report_real(context, VTKP_REPORT_WRITE_SECONDS, 0) > 0);
    assert_true(vtkp_report_int(context, VTKP_REPORT_BLOCKS, 2) == VTKP_NO_ANSWER &&
                isnan(vtkp_report_real(context, VTKP_REPORT_NAME, 0)) &&
                !vtkp_report_text(context, VTKP_REPORT_NAME, -1));
}

TEST(converting_chooses_and_reports_as_writing_does)
{
    static const char *const forms[] = { "sink-speed=50000", "sink-speed=200",
                                         "sink-speed=200 encoding=inline",
                                         "sink-speed=50000 encoding=inline",
                                         "sink-speed=50000 header-type=uint32" };
    static const int facts[] = { VTKP_REPORT_PLACE, VTKP_REPORT_RAW_BYTES, VTKP_REPORT_STORED_BYTES,
                                 VTKP_REPORT_BLOCKS, VTKP_REPORT_PLAIN_BLOCKS };
    if (!VTKP_HAVE_EXPAT) {
        print_message("skipped: converting needs libexpat1-dev\n");
        skip();
    }
    /* Only the middle array gains, so neither the first nor the last may decide alone. */
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_UINT8, pattern_of(NOISE, 1, SIZE), SIZE, 1));
    vtkp_add_point_array(image, "zeros", VIEW(vtkp_packed(VTKP_INT8, test_memory(SIZE), SIZE, 1)));
    vtkp_add_cell_array(image, "noise",
                        VIEW(vtkp_packed(VTKP_INT8, pattern_of(NOISE, 1, SIZE), SIZE - 1, 1)));
    ASSERT_OK(vtkp_write(context, image, "in.vti"));
    for (size_t form = 0; form < VTKP_COUNT_OF(forms); form++) {
        ASSERT_OK(vtkp_set_options(context, forms[form]));
        ASSERT_OK(vtkp_write(context, image, "written.vti"));
        int64_t numbers[3][VTKP_COUNT_OF(facts)];
        for (int array = 0; array < 3; array++)
            for (size_t i = 0; i < VTKP_COUNT_OF(facts); i++)
                numbers[array][i] = vtkp_report_int(context, facts[i], array);
        ASSERT_OK(vtkp_convert(context, "in.vti", "out.vti"));
        assert_int_equal(count_in(contents_of("out.vti"), "compressor="), form != 0 && form != 3);
        assert_string_equal(vtkp_report_text(context, VTKP_REPORT_FILE, 0), "out.vti");
        assert_string_equal(vtkp_report_text(context, VTKP_REPORT_NAME, 1), "zeros");
        assert_int_equal(reported(VTKP_REPORT_ARRAYS), 3);
        for (int array = 0; array < 3; array++)
            for (size_t i = 0; i < VTKP_COUNT_OF(facts); i++)
                assert_int_equal(vtkp_report_int(context, facts[i], array), numbers[array][i]);
    }
}

static int64_t stored_in(int place)
{
    int64_t size = 0;
    for (int64_t i = 0; i < reported(VTKP_REPORT_ARRAYS); i++)
        if (vtkp_report_int(context, VTKP_REPORT_PLACE, i) == place)
            size += vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, i);
    return size;
}

TEST(estimates_are_close_and_the_same_for_any_threads)
{
    static const char *const forms[] = { "codec=none", "codec=fast", "encoding=base64",
                                         "rel-error=1e-3 sink-speed=100" };
    vtkp_dataset *mesh = owned(make_scene(context, UNSTRUCTURED, 60));
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        written(mesh);
        for (int place = VTKP_POINT_DATA; place <= VTKP_GEOMETRY; place++) {
            int64_t size = stored_in(place), play = i == 0 ? 0 : size / 4 + 100, alone, shared;
            ASSERT_OK(vtkp_set_options(context, "threads=1"));
            ASSERT_OK(vtkp_estimate_size(context, mesh, place, NULL, &alone));
            ASSERT_OK(vtkp_set_options(context, "threads=3"));
            ASSERT_OK(vtkp_estimate_size(context, mesh, place, NULL, &shared));
            assert_int_equal(alone, shared);
            assert_true(llabs(alone - size) <= play);
        }
    }
    int64_t size;
    ASSERT_REFUSED(vtkp_estimate_size(context, mesh, VTKP_CELL_DATA, "p", &size), "no such array");
    ASSERT_REFUSED(vtkp_estimate_size(context, mesh, 9, NULL, &size), "place 9");
}

RUN_TESTS(LISTED(only_what_would_not_shrink_is_stored), LISTED(the_least_saving_is_the_callers),
          LISTED(a_slower_sink_gets_a_stronger_method),
          LISTED(the_sink_chooses_the_effort_unless_the_user_has),
          LISTED(each_array_gets_its_own_method_and_report),
          LISTED(converting_chooses_and_reports_as_writing_does),
          LISTED(estimates_are_close_and_the_same_for_any_threads))
