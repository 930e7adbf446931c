/* Threads, instruction sets, memory limits, sinks and static marks never change a byte. */
#include "scenes.h"

enum { SIDE = 14 };

/* Calls `check` with each encoding and codec, and with the kinds of dataset in turn. */
static void for_each_form(void (*check)(vtkp_dataset *dataset, struct bytes expected))
{
    int round = 0;
    for (int codec = VTKP_CODEC_NONE; codec <= VTKP_CODEC_LZMA; codec++) {
        int last = codec == VTKP_CODEC_NONE ? VTKP_ENCODING_ASCII : VTKP_ENCODING_INLINE;
        for (int encoding = 0; encoding <= last && use_codec(codec); encoding++, round++) {
            ASSERT_OK(vtkp_set_options(context, "threads=1 cpu=portable max-memory=1G"));
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_ENCODING, encoding));
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_HEADER_TYPE, round % 2));
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE, 3001));
            vtkp_dataset *dataset = owned(make_scene(context, round % SCENES, SIDE));
            check(dataset, written(dataset));
        }
    }
}

static void vary_resources(vtkp_dataset *dataset, struct bytes expected)
{
    static const char *const settings[] = { "threads=2",  "threads=3",     "threads=7",
                                            "threads=64", "max-memory=3M", "max-memory=0" };
    for (size_t i = 0; i < VTKP_COUNT_OF(settings); i++) {
        ASSERT_OK(vtkp_set_options(context, settings[i]));
        assert_same(written(dataset), expected);
    }
    for (int cpu = VTKP_CPU_AUTO; cpu <= VTKP_CPU_NEON; cpu++)
        if (vtkp_set_int(context, VTKP_OPT_CPU, cpu) == VTKP_OK)
            assert_same(written(dataset), expected);
}

static void vary_sinks(vtkp_dataset *dataset, struct bytes expected)
{
    ASSERT_OK(vtkp_set_options(context, "threads=3"));
    ASSERT_OK(vtkp_write(context, dataset, "out"));
    assert_same(contents_of("out"), expected);
    for (int can_seek = 0; can_seek <= 1; can_seek++) {
        struct bytes received = { test_memory(expected.size), 0 };
        ASSERT_OK(vtkp_write_callback(context, dataset, append_to_bytes,
                                      can_seek ? write_into_bytes : NULL, &received));
        assert_same(received, expected);
    }
    FILE *file = fopen("out", "wb");
    ASSERT_OK(vtkp_write_callback(context, dataset, vtkp_stdio_write, vtkp_stdio_write_at, file));
    assert_int_equal(fclose(file), 0);
    assert_same(contents_of("out"), expected);
}

static void mark_static(vtkp_dataset *dataset, struct bytes expected)
{
    ASSERT_OK(vtkp_set_options(context, "threads=3"));
    ASSERT_OK(vtkp_set_array_options(dataset, VTKP_GEOMETRY, NULL, "static=on"));
    ASSERT_OK(vtkp_set_array_options(dataset, VTKP_POINT_DATA, "velocity", "static=on"));
    assert_same(written(dataset), expected);
    vary_sinks(dataset, expected);
}

TEST(threads_memory_and_instruction_sets_change_nothing)
{
    for_each_form(vary_resources);
}

TEST(sinks_change_nothing)
{
    for_each_form(vary_sinks);
}

TEST(static_marks_change_nothing)
{
    for_each_form(mark_static);
}

TEST(the_same_holds_for_blocks_of_the_usual_size)
{
    vtkp_dataset *dataset = owned(make_scene(context, UNSTRUCTURED, 56));
    ASSERT_OK(vtkp_set_options(context, "threads=1 cpu=portable"));
    struct bytes expected = written(dataset);
    vary_sinks(dataset, expected);
    vary_resources(dataset, expected);
}

RUN_TESTS(LISTED(threads_memory_and_instruction_sets_change_nothing), LISTED(sinks_change_nothing),
          LISTED(static_marks_change_nothing), LISTED(the_same_holds_for_blocks_of_the_usual_size))
