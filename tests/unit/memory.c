/* What the library allocates, seen through its hooks. */
#include "ledger.h"
#include "scenes.h"

#define MIB ((int64_t)1 << 20)

static void use_hooks(const char *options)
{
    vtkp_context_destroy(context);
    ledger.most_held = ledger.held;
    ASSERT_OK(create_counted_context(&context));
    ASSERT_OK(vtkp_set_options(context, options));
}

static int write_indexes(vtkp_context *writer, const vtkp_dataset *dataset)
{
    const char *files[] = { "out" }, *blocks[] = { "block.vti" };
    vtkp_series *series;
    int status = vtkp_write_piece_index(writer, dataset, 1, files, DIMS(0, 3, 0, 3, 0, 3), "index");
    if (status == VTKP_OK)
        status = vtkp_write_multiblock(writer, 1, blocks, NULL, NULL, NULL, "tree.vtm");
    if (status != VTKP_OK)
        return status;
    status = vtkp_series_restart(writer, "run.pvd", 1, &series);
    if (status == VTKP_OK)
        status = vtkp_series_write(series, dataset, 1);
    int closing = vtkp_series_close(series);
    return status != VTKP_OK ? status : closing;
}

static int read_back(vtkp_context *reading, const char *path)
{
    vtkp_reader *reader = NULL;
    vtkp_dataset *dataset = NULL;
    int status = vtkp_convert(reading, "run.pvd", "run.pvd");
    if (status == VTKP_OK)
        status = vtkp_reader_open(reading, path, &reader);
    if (status == VTKP_OK)
        status = vtkp_read_dataset(reader, &dataset);
    vtkp_reader_close(reader);
    vtkp_dataset_destroy(dataset);
    return status;
}

/* Returns the first failure. Nothing may be left allocated. */
static int do_everything(int scene, const char *options, struct bytes *file)
{
    vtkp_context *writer;
    vtkp_section *section = NULL;
    int status = create_counted_context(&writer);
    if (status != VTKP_OK)
        return status;
    vtkp_set_options(writer, options);
    vtkp_dataset *dataset = make_scene(writer, scene, 4);
    vtkp_set_array_options(dataset, VTKP_GEOMETRY, NULL, "static=on");
    status = vtkp_write(writer, dataset, "out");
    if (status == VTKP_OK)
        status = vtkp_write_callback(writer, dataset, append_to_bytes, NULL, file);
    int waited = vtkp_wait(writer);
    status = status == VTKP_OK ? waited : status;
    if (status == VTKP_OK)
        status = write_indexes(writer, dataset);
    /* Reading and converting have most of the allocations, and no use for a background. */
    if (status == VTKP_OK && VTKP_HAVE_EXPAT && !strstr(options, "mode="))
        status = read_back(writer, "index");
    if (status == VTKP_OK && scene == IMAGE)
        status = vtkp_section_create(writer, &section);
    if (section) {
        vtkp_section_add(section, VIEW(vtkp_packed(VTKP_INT8, "abc", 3, 1)), VTKP_STORE_NATIVE);
        status = vtkp_section_compress(section);
    }
    assert_true(status == VTKP_OK || strstr(vtkp_message(writer), "out of memory"));
    vtkp_section_destroy(section);
    vtkp_dataset_destroy(dataset);
    vtkp_context_destroy(writer);
    return status;
}

TEST(any_allocation_may_fail)
{
    const char *const options[] = {
        "threads=1 block-size=100",
        "threads=1 codec=zlib encoding=base64",
        "threads=1 encoding=ascii",
        "threads=3 encoding=inline block-size=500",
        VTKP_HAVE_LZMA ? "threads=1 codec=lzma" : "threads=1 codec=none",
        "threads=1 mode=hybrid rel-error=1e-3",
        "threads=1 mode=borrow sink-speed=1",
        "threads=1 mode=async codec=none",
        "threads=1 mode=async background-threads=2 block-size=500",
    };
    for (int form = 0; form < (int)VTKP_COUNT_OF(options); form++) {
        struct bytes expected = { test_memory(MIB), 0 }, file = { test_memory(MIB), 0 };
        ASSERT_OK(do_everything(form % SCENES, options[form], &expected));
        int64_t call = 0;
        int files = count_files();
        do {
            ledger.calls_left = ++call;
            file.size = 0;
            save("out", "old");
            int status = do_everything(form % SCENES, options[form], &file);
            assert_int_equal(ledger.held, 0);
            assert_int_equal(count_files(), files);
            const struct bytes left = contents_of("out");
            if (status == VTKP_OK || strcmp(left.data, "old") != 0)
                assert_same(left, expected);
            if (status == VTKP_OK)
                assert_same(file, expected);
            else
                assert_int_equal(status, VTKP_ERROR_MEMORY);
        } while (ledger.calls_left <= 0);
        ledger.calls_left = 0;
        assert_true(call > 30);
    }
}

/* Keeps only the start of what it is given. */
struct head {
    struct bytes start;
    int64_t size;
};

static int keep_head_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    struct head *head = user;
    int64_t room = (int64_t)head->start.size - position;
    if (room > 0)
        memcpy(head->start.data + position, bytes, (size_t)VTKP_MIN(size, room));
    return 0;
}

static int keep_head(void *user, const void *bytes, int64_t size)
{
    struct head *head = user;
    head->size += size;
    return keep_head_at(user, bytes, size, head->size - size);
}

static struct head head_of(const vtkp_dataset *dataset)
{
    struct head head = { { test_memory(MIB + 1), MIB }, 0 };
    ASSERT_OK(vtkp_write_callback(context, dataset, keep_head, keep_head_at, &head));
    return head;
}

/* The same row of noise over and over: large and incompressible, without the memory for it. */
static vtkp_array repeated_noise(int64_t mebibytes)
{
    vtkp_array array = vtkp_packed(VTKP_FLOAT64, pattern_of(NOISE, 8, MIB), MIB / 8, 1);
    array.extent[1] = mebibytes;
    return array;
}

TEST(an_array_over_4_gib_gets_the_right_header_and_offsets_in_little_memory)
{
    const int64_t size = 4100 * MIB, trailer = sizeof "\n  </AppendedData>\n</VTKFile>\n" - 1;
    use_hooks("threads=2");
    vtkp_dataset *image = image_of(repeated_noise(size / MIB));
    vtkp_add_field_array(image, "last", VIEW(vtkp_packed(VTKP_INT8, "a", 1, 1)));
    struct head file = head_of(image);
    const uint8_t *header = appended_array(file.start, "values");
    assert_int_equal(vtkp_load64(header), 1024);
    assert_int_equal(1023 * vtkp_load64(header + 8) + vtkp_load64(header + 16), size);
    uint64_t length = sizeof(uint64_t[3 + 1024]);
    for (size_t block = 0; block < 1024; block++)
        length += vtkp_load64(header + 24 + 8 * block);
    long long offset =
        strtoll(strstr(file.start.data, "offset=\"") + strlen("offset=\""), NULL, 10);
    assert_true(offset > size && (uint64_t)offset == length);
    assert_in_range(file.size - trailer - offset - ((const char *)header - file.start.data), 33,
                    64);
    assert_true(ledger.most_held < 48 * MIB);

    ASSERT_OK(vtkp_set_options(context, "codec=none"));
    assert_int_equal(vtkp_load64(appended_array(head_of(image).start, "values")), size);
}

TEST(gathering_converting_and_base64_need_only_a_few_blocks)
{
    use_hooks("threads=2 encoding=base64 store=f32");
    head_of(image_of(repeated_noise(512)));
    assert_true(ledger.most_held < 24 * MIB);
}

TEST(max_memory_limits_many_threads)
{
    use_hooks("threads=64 max-memory=16M");
    head_of(image_of(repeated_noise(256)));
    assert_true(ledger.most_held < 17 * MIB);
}

TEST(a_long_series_holds_no_more_than_a_short_one)
{
    use_hooks("");
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    vtkp_series *series;
    int64_t early = 0;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    for (int step = 0; step < 3000; step++) {
        ASSERT_OK(vtkp_series_write(series, image, step));
        early = step < 500 ? ledger.most_held : early;
    }
    ASSERT_OK(vtkp_series_close(series));
    assert_in_range(ledger.most_held, early, early + 64);
}

RUN_TESTS(LISTED(any_allocation_may_fail),
          LISTED(an_array_over_4_gib_gets_the_right_header_and_offsets_in_little_memory),
          LISTED(gathering_converting_and_base64_need_only_a_few_blocks),
          LISTED(max_memory_limits_many_threads),
          LISTED(a_long_series_holds_no_more_than_a_short_one))
