/* Each allocation fails in turn. */
#include "fills.h"
#include "ledger.h"
#include "scenes.h"

#define MIB ((int64_t)1 << 20)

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
        "threads=1 effort=most",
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

/* With a fill that fails, its message must be carried to the caller too. */
static int write_computed(const char *options, int64_t failing_fill)
{
    vtkp_context *writer;
    VTKP_TRY(create_counted_context(&writer));
    vtkp_set_options(writer, options);
    reset_fills(failing_fill);
    vtkp_dataset *mesh = mesh_in_form(writer, COMPUTED | WIDENED, 30);
    vtkp_copy_array(mesh, VTKP_CELL_DATA, "density");
    int status = vtkp_write(writer, mesh, "out.vtu");
    vtkp_dataset_destroy(mesh);
    int waited = vtkp_context_destroy(writer);
    assert_int_equal(ledger.held, 0);
    return status == VTKP_OK ? waited : status;
}

TEST(so_it_may_for_computed_and_padded_views)
{
    static const char *const options[] = { "threads=1", "threads=1 mode=borrow rel-error=1e-3",
                                           "threads=1 mode=async" };
    for (size_t i = 0; i < 2 * VTKP_COUNT_OF(options); i++) {
        ASSERT_OK(write_computed(options[i / 2], 0));
        const struct bytes expected = contents_of("out.vtu");
        const int64_t failing_fill = i % 2 ? fills.calls : 0;
        int64_t call = 0;
        do {
            ledger.calls_left = ++call;
            int status = write_computed(options[i / 2], failing_fill);
            assert_true(status == (failing_fill ? VTKP_ERROR_DATA : VTKP_OK) ||
                        (status == VTKP_ERROR_MEMORY && ledger.calls_left <= 0));
            assert_same(contents_of("out.vtu"), expected);
        } while (ledger.calls_left <= 0);
        ledger.calls_left = 0;
        assert_true(call > 30);
    }
}

RUN_TESTS(LISTED(any_allocation_may_fail), LISTED(so_it_may_for_computed_and_padded_views))
