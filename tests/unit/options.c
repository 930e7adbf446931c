#include "harness.h"

#include <math.h>

static int64_t option(int key)
{
    int64_t value = 0;
    ASSERT_OK(vtkp_get_int(context, key, &value));
    return value;
}

TEST(text_is_read_as_people_write_it)
{
    static const char *const spellings[] = {
        "codec=zlib level=6 block-size=65536 sync=on",
        "  Codec = ZLIB,\r\n\tlevel=+6; block_size=64KiB sync=true\n",
        "sync=1 block-size=64k level=1 level=6 codec=zlib",
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(spellings); i++) {
        ASSERT_OK(vtkp_set_options(context, "codec=auto level=-1 block-size=0 sync=off"));
        ASSERT_OK(vtkp_set_options(context, spellings[i]));
        assert_true(option(VTKP_OPT_CODEC) == VTKP_CODEC_ZLIB && option(VTKP_OPT_LEVEL) == 6 &&
                    option(VTKP_OPT_BLOCK_SIZE) == 65536 && option(VTKP_OPT_SYNC) == 1);
    }
}

TEST(wrong_text_names_its_fault_and_sets_nothing)
{
    static const char *const cases[][2] = {
        { "threads=3 colour=red", "unknown option 'colour'" },
        { "threads=3 codec=gzip", "not 'gzip'" },
        { "threads=3 level", "'level' needs a value" },
        { "threads=3 level=6.5", "a whole number" },
        { "threads=3 level=13", "from -1 to 12, not 13" },
        { "threads=3 block-size=-4", "not -4" },
        { "threads=3 max-memory=99999999999G", "a size such as" },
        { "threads=3 static=on", "on an array" },
        { "threads=3 =", "unknown option" },
        { NULL, "NULL" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        ASSERT_REFUSED(vtkp_set_options(context, cases[i][0]), cases[i][1]);
    ASSERT_REFUSED(vtkp_set_int(context, 0, 1), "unknown option key 0");
    ASSERT_REFUSED(vtkp_set_int(context, 1000, 1), "unknown option key 1000");
    ASSERT_REFUSED(vtkp_set_int(context, VTKP_OPT_THREADS, -1), "'threads'");
    assert_int_equal(option(VTKP_OPT_THREADS), 0);
}

struct value {
    int64_t whole;
    double real;
};

/* Each getter refuses the options of the other, and both refuse the list. */
static struct value value_of(int key)
{
    struct value value = { 0, 0 };
    int answers = (vtkp_get_int(context, key, &value.whole) == VTKP_OK) +
                  (vtkp_get_real(context, key, &value.real) == VTKP_OK);
    assert_int_equal(answers, key != VTKP_OPT_BACKGROUND_CPUS);
    return value;
}

TEST(the_stated_defaults_are_the_real_ones)
{
    for (int key = 1; vtkp_option_info(key, VTKP_OPTION_NAME); key++) {
        if (!strstr(vtkp_option_info(key, VTKP_OPTION_SCOPE), "context"))
            continue;
        char text[100];
        const struct value before = value_of(key);
        (void)snprintf(text, sizeof text, "%s=%s", vtkp_option_info(key, VTKP_OPTION_NAME),
                       vtkp_option_info(key, VTKP_OPTION_DEFAULT));
        ASSERT_OK(vtkp_set_options(context, text));
        const struct value after = value_of(key);
        assert_int_equal(after.whole, before.whole);
        assert_true(after.real == before.real || (isnan(after.real) && isnan(before.real)));
    }
}

static struct bytes written_with(const vtkp_dataset *dataset, const char *options)
{
    ASSERT_OK(vtkp_set_options(context, options));
    return written(dataset);
}

TEST(a_level_alone_picks_zlib_or_nothing)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT32, pattern_of(MASKED, 4, 8000), 2000, 1));
    struct bytes fast = written(image), plain = written_with(image, "level=0");
    struct bytes third = written_with(image, "level=3");
    assert_same(written_with(image, "codec=zlib"), third);
    assert_same(written_with(image, "codec=fast"), fast);
    assert_same(written_with(image, "codec=none"), plain);
    assert_int_equal(count_in(plain, "compressor"), 0);
    ASSERT_OK(vtkp_set_options(context, "codec=zlib level=10"));
    ASSERT_REFUSED(vtkp_write(context, image, "out.vti"), "levels 1 to 9, not 10");
}

TEST(what_is_not_built_in_is_an_error)
{
    static const struct {
        int codec;
        bool is_built;
        const char *package;
    } codecs[] = { { VTKP_CODEC_LIBDEFLATE, VTKP_HAVE_LIBDEFLATE, "libdeflate-dev" },
                   { VTKP_CODEC_LZ4, VTKP_HAVE_LZ4, "liblz4-dev" },
                   { VTKP_CODEC_LZMA, VTKP_HAVE_LZMA, "liblzma-dev" },
                   { VTKP_CODEC_ZFP, VTKP_HAVE_ZFP, "libzfp-dev" } };
    for (size_t i = 0; i < VTKP_COUNT_OF(codecs); i++)
        ASSERT_FAILS(vtkp_set_int(context, VTKP_OPT_CODEC, codecs[i].codec),
                     codecs[i].is_built ? VTKP_OK : VTKP_ERROR_UNSUPPORTED,
                     codecs[i].is_built ? "" : codecs[i].package);
    int foreign = vtkp_set_options(context, "cpu=neon") == VTKP_OK ? VTKP_CPU_AVX2 : VTKP_CPU_NEON;
    ASSERT_FAILS(vtkp_set_int(context, VTKP_OPT_CPU, foreign), VTKP_ERROR_UNSUPPORTED, "lacks");
}

RUN_TESTS(LISTED(text_is_read_as_people_write_it),
          LISTED(wrong_text_names_its_fault_and_sets_nothing),
          LISTED(the_stated_defaults_are_the_real_ones),
          LISTED(a_level_alone_picks_zlib_or_nothing), LISTED(what_is_not_built_in_is_an_error))
