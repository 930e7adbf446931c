/* What is special to computed and padded views. views.c and layouts.c compare their bytes too. */
#include "fills.h"
#include "forest.h"
#include "ledger.h"

#include <fenv.h>

#define USUAL                                                                                      \
    "codec=fast encoding=raw store=native abs-error=0 rel-error=0 keep-bits=52 sink-speed=0 "      \
    "block-size=0 mode=sync"

static struct bytes file_of(vtkp_dataset *dataset)
{
    ASSERT_OK(vtkp_write(context, dataset, "out"));
    ASSERT_OK(vtkp_wait(context));
    return contents_of("out");
}

static vtkp_dataset *scene_in_form(int scene, int form)
{
    /* For ARM and s390x, GCC 12 would put a literal into the stack slot of the caller's array. */
    static const int64_t dims[3] = { 31, 20, 9 };
    return owned(scene == 0 ? mesh_in_form(context, form, 3500)
                            : grid_in_form(context, form, dims));
}

static int64_t estimate_of(const vtkp_dataset *dataset, int place)
{
    int64_t size;
    ASSERT_OK(vtkp_estimate_size(context, dataset, place, NULL, &size));
    return size;
}

TEST(every_array_of_a_dataset_gives_the_bytes_and_estimates_of_a_packed_one)
{
    static const char *const options[] = {
        "",
        "block-size=1001 threads=3",
        "codec=none block-size=70",
        "encoding=base64 store=f32",
        "encoding=inline codec=zlib block-size=20000",
        "encoding=ascii block-size=5000",
        "rel-error=1e-2",
        "abs-error=0.3 store=f32 block-size=7000",
        "keep-bits=7",
        "sink-speed=300",
        "mode=async rel-error=1e-3",
        "mode=borrow store=f32 background-threads=2",
        "mode=borrow rel-error=1e-3",
        "mode=hybrid",
        "mode=hybrid codec=none",
    };
    for (int scene = 0; scene < 2; scene++) {
        vtkp_dataset *datasets[FORMS];
        for (int form = 0; form < FORMS; form++)
            datasets[form] = scene_in_form(scene, form);
        for (size_t i = 0; i < VTKP_COUNT_OF(options); i++) {
            ASSERT_OK(vtkp_set_options(context, USUAL));
            ASSERT_OK(vtkp_set_options(context, options[i]));
            const struct bytes expected = file_of(datasets[PLAIN]);
            const int place = i % 2 ? VTKP_POINT_DATA : VTKP_GEOMETRY;
            for (int form = 1; form < FORMS; form++) {
                assert_same(file_of(datasets[form]), expected);
                assert_int_equal(estimate_of(datasets[form], place),
                                 estimate_of(datasets[PLAIN], place));
            }
        }
    }
}

TEST(cells_may_be_padded_too)
{
    static const int32_t spokes[] = { 1, 0, 2, 0 }, ends[] = { 2, 2, 4, 4 };
    static const uint8_t types[] = { VTKP_LINE, VTKP_EMPTY_CELL, VTKP_LINE, VTKP_EMPTY_CELL };
    struct bytes mixed[FORMS], lines[FORMS];
    for (int form = 0; form < FORMS; form++) {
        vtkp_dataset *mesh;
        vtkp_unstructured_create(context, VIEW(field_in_form(form, VTKP_FLOAT64, 3, 2, 1)), &mesh);
        const vtkp_array ids = in_form(form, vtkp_packed(VTKP_INT32, spokes, 2, 2), 1);
        vtkp_set_cells(owned(mesh), VIEW(in_form(form, vtkp_packed(VTKP_UINT8, types, 2, 2), 1)),
                       &ids, VIEW(vtkp_packed(VTKP_INT32, ends, 4, 1)), 0);
        mixed[form] = written(mesh);
        vtkp_set_cells_of_type(mesh, VTKP_POLY_LINE, &ids, NULL, 0);
        lines[form] = written(mesh);
        assert_same(mixed[form], mixed[PLAIN]);
        assert_same(lines[form], lines[PLAIN]);
    }
}

TEST(a_wrong_computed_cell_is_named)
{
    static const int32_t ids[] = { 0, 1, 2, 0, 1, 3 };
    vtkp_dataset *mesh;
    vtkp_unstructured_create(context, VIEW(field_in_form(COMPUTED, VTKP_FLOAT32, 3, 3, 0)), &mesh);
    vtkp_set_cells_of_type(owned(mesh), VTKP_TRIANGLE,
                           VIEW(in_form(COMPUTED, vtkp_packed(VTKP_INT32, ids, 2, 3), 0)), NULL, 0);
    ASSERT_FAILS(vtkp_write(context, mesh, "out.vtu"), VTKP_ERROR_DATA,
                 "cell 1: point id 3 is out");
}

TEST(composites_and_series_take_them)
{
    static const char *const paths[] = { "out.pvtu", "out.vtm" };
    ASSERT_OK(vtkp_set_options(context, "rel-error=1e-3"));
    uint64_t digests[FORMS][3];
    for (int form = 0; form < FORMS; form++) {
        vtkp_dataset *wholes[2];
        vtkp_pieces_create(context, &wholes[0]);
        vtkp_multiblock_create(context, &wholes[1]);
        for (int points = 100; points < 103; points++)
            vtkp_pieces_add(wholes[0], owned(mesh_in_form(context, form, points)));
        vtkp_multiblock_add(owned(wholes[1]), "mesh", owned(wholes[0]));
        vtkp_multiblock_add(wholes[1], "grid", scene_in_form(1, form));
        for (int i = 0; i < 2; i++) {
            ASSERT_OK(vtkp_write(context, wholes[i], paths[i]));
            digests[form][i] = digest_of_listed(paths[i]);
            clear_folder();
        }
        vtkp_series *series;
        ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
        ASSERT_OK(vtkp_series_write(series, scene_in_form(0, form), 0));
        ASSERT_OK(vtkp_series_close(series));
        digests[form][2] = digest_of_listed("run.pvd");
        clear_folder();
        assert_true(digests[form][0] && digests[form][1] && digests[form][2]);
        assert_memory_equal(digests[form], digests[PLAIN], sizeof *digests);
    }
}

static struct bytes section_of(vtkp_array array, int store)
{
    struct bytes file = { test_memory(1 << 20), 0 };
    vtkp_section *section;
    ASSERT_OK(vtkp_section_create(context, &section));
    ASSERT_OK(vtkp_section_emit_inline(section, &array, store, append_to_bytes, &file));
    ASSERT_OK(vtkp_section_add(section, &array, store));
    ASSERT_OK(vtkp_section_compress(section));
    ASSERT_OK(vtkp_section_emit(section, (int64_t)file.size, append_to_bytes, NULL, &file));
    vtkp_section_destroy(section);
    return file;
}

TEST(so_do_sections)
{
    for (int i = FORMS; i < 3 * FORMS; i++)
        assert_same(section_of(field_in_form(i % FORMS, VTKP_FLOAT64, 9000, 3, 1), i / FORMS - 1),
                    section_of(field_in_form(PLAIN, VTKP_FLOAT64, 9000, 3, 1), i / FORMS - 1));
    vtkp_section *section;
    ASSERT_OK(vtkp_section_create(context, &section));
    vtkp_section_add(section, VIEW(field_in_form(COMPUTED, VTKP_INT8, 9, 1, 0)), VTKP_STORE_NATIVE);
    reset_fills(1);
    ASSERT_FAILS(vtkp_section_compress(section), VTKP_ERROR_DATA,
                 "array 0: the fill callback returned 42 for tuples 0 to 8");
    vtkp_section_destroy(section);
}

TEST(a_copy_needs_its_callback_no_more_and_keeps_its_padding)
{
    const struct bytes expected = written(scene_in_form(0, PLAIN));
    for (int form = 1; form < FORMS; form++) {
        vtkp_dataset *mesh = scene_in_form(0, form);
        for (int place = VTKP_POINT_DATA; place <= VTKP_GEOMETRY; place++)
            ASSERT_OK(vtkp_copy_array(mesh, place, NULL));
        fills.is_forbidden = true;
        assert_same(written(mesh), expected);
        reset_fills(0);
    }
    vtkp_dataset *mesh = scene_in_form(0, COMPUTED);
    reset_fills(1);
    assert_int_equal(vtkp_copy_array(mesh, VTKP_POINT_DATA, NULL), VTKP_ERROR_DATA);
    assert_string_equal(
        vtkp_dataset_message(mesh),
        "point array 'velocity': the fill callback returned 42 for tuples 0 to 3499");
    vtkp_dataset_clear_error(mesh);
    assert_same(written(mesh), expected);
}

TEST(any_form_can_be_rebound_to_any_other)
{
    vtkp_dataset *mesh = scene_in_form(0, PLAIN);
    const struct bytes expected = written(mesh);
    for (int turn = 0; turn < 2 * FORMS * FORMS; turn++) {
        const int form = turn % 2 ? turn / 2 % FORMS : turn / 2 / FORMS;
        ASSERT_OK(vtkp_rebind_array(mesh, VTKP_POINT_DATA, "velocity",
                                    VIEW(field_in_form(form, VTKP_FLOAT64, 3500, 3, 1))));
        assert_same(written(mesh), expected);
    }
}

TEST(a_static_array_is_computed_once_unless_that_fails)
{
    ASSERT_OK(vtkp_set_options(context, "block-size=1000 rel-error=1e-3"));
    const struct bytes expected = written(image_of(field_in_form(PLAIN, VTKP_FLOAT32, 999, 3, 1)));
    vtkp_dataset *image = image_of(field_in_form(COMPUTED | WIDENED, VTKP_FLOAT32, 999, 3, 1));
    ASSERT_OK(vtkp_set_array_options(image, VTKP_POINT_DATA, "values", "static=on"));
    for (int call = 1; call < 6; call += 4) {
        reset_fills(call);
        ASSERT_FAILS(vtkp_write(context, image, "out"), VTKP_ERROR_DATA, "returned 42");
    }
    assert_same(written(image), expected);
    fills.is_forbidden = true;
    assert_same(written(image), expected);
    reset_fills(0);
}

TEST(only_borrowing_leaves_the_callback_to_the_background)
{
    vtkp_dataset *image = image_of(field_in_form(COMPUTED, VTKP_FLOAT32, 99999, 1, 0));
    ASSERT_OK(vtkp_set_options(context, "threads=1"));
    for (int mode = VTKP_MODE_SYNC; mode <= VTKP_MODE_HYBRID; mode++) {
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_MODE, mode));
        reset_fills(0);
        ASSERT_OK(vtkp_write(context, image, "out.vti"));
        fills.is_forbidden = mode != VTKP_MODE_BORROW;
        ASSERT_OK(vtkp_wait(context));
        assert_true(fills.calls > 0);
        assert_int_equal(fills.foreign_calls, mode == VTKP_MODE_BORROW ? fills.calls : 0);
    }
    reset_fills(0);
}

static int fill_with_thirds(void *user, int64_t first, int64_t tuples, void *values)
{
    volatile double three = *(const double *)user;
    for (int64_t i = 0; i < tuples; i++)
        ((double *)values)[i] = (double)(first + i) / three;
    return 0;
}

TEST(a_callback_runs_in_the_default_arithmetic)
{
    double three = 3;
    vtkp_dataset *image = image_of(vtkp_computed(VTKP_FLOAT64, fill_with_thirds, &three, 999, 1));
    const struct bytes expected = written(image);
    assert_int_equal(fesetround(FE_UPWARD), 0);
    const struct bytes upward = written(image);
    ASSERT_OK(vtkp_copy_array(image, VTKP_POINT_DATA, NULL));
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    assert_same(upward, expected);
    assert_same(written(image), expected);
}

TEST(a_large_array_takes_little_memory_and_few_calls)
{
    enum { TUPLES = 1 << 20, SIZE = sizeof(double[TUPLES][2]) };
    static const char *const options[] = { "", "store=f32", "rel-error=1e-3", "mode=borrow" };
    const vtkp_array own = field_in_form(COMPUTED, VTKP_FLOAT64, TUPLES, 2, 0);
    for (size_t i = 0; i < 2 * VTKP_COUNT_OF(options); i++) {
        vtkp_context *counted;
        assert_int_equal(create_counted_context(&counted), VTKP_OK);
        vtkp_set_options(counted, "threads=1 codec=none");
        vtkp_set_options(counted, options[i / 2]);
        ledger.most_held = 0;
        reset_fills(0);
        const vtkp_dataset *image = image_of(vtkp_padded(&own, 2 + (int)i % 2));
        assert_int_equal(vtkp_write(counted, image, "/dev/null"), VTKP_OK);
        assert_int_equal(vtkp_context_destroy(counted), VTKP_OK);
        assert_true(ledger.most_held < SIZE / 8 && fills.calls < SIZE / (16 << 10));
    }
}

TEST(the_longest_tuples_and_blocks_are_cut_right)
{
    static const struct {
        int tuples, components;
        const char *options;
    } cases[] = { { 5, 8192, "block-size=30000" },
                  { 5, 8191, "abs-error=0.1 block-size=100000" },
                  { 100000, 3, "abs-error=0 block-size=4M" } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        ASSERT_OK(vtkp_set_options(context, cases[i].options));
        const vtkp_array packed =
            field_in_form(PLAIN, VTKP_FLOAT64, cases[i].tuples, cases[i].components, 1);
        const struct bytes expected = written(image_of(packed));
        for (int form = 1; form < FORMS; form++)
            assert_same(written(image_of(in_form(form, packed, 1))), expected);
    }
}

RUN_TESTS(LISTED(every_array_of_a_dataset_gives_the_bytes_and_estimates_of_a_packed_one),
          LISTED(cells_may_be_padded_too), LISTED(a_wrong_computed_cell_is_named),
          LISTED(composites_and_series_take_them), LISTED(so_do_sections),
          LISTED(a_copy_needs_its_callback_no_more_and_keeps_its_padding),
          LISTED(any_form_can_be_rebound_to_any_other),
          LISTED(a_static_array_is_computed_once_unless_that_fails),
          LISTED(only_borrowing_leaves_the_callback_to_the_background),
          LISTED(a_callback_runs_in_the_default_arithmetic),
          LISTED(a_large_array_takes_little_memory_and_few_calls),
          LISTED(the_longest_tuples_and_blocks_are_cut_right))
