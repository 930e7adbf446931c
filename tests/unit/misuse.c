/* Slips of a first-time user, which must give an error or do no harm. */
#include "fills.h"
#include "ledger.h"
#include "scenes.h"

static int add_to_grid(const int64_t dims[3], int place, vtkp_array array)
{
    vtkp_dataset *image;
    vtkp_image_create(context, dims, NULL, NULL, &image);
    (place == VTKP_POINT_DATA ? vtkp_add_point_array : vtkp_add_cell_array)(owned(image), "p",
                                                                            &array);
    return vtkp_write(context, image, "out.vti");
}

static vtkp_array box_of(int64_t nx, int64_t ny, int64_t nz)
{
    return vtkp_interior(VTKP_FLOAT32, test_memory(4096), nx, ny, nz, 0);
}

TEST(a_view_with_the_axes_of_the_grid_must_have_its_shape)
{
    ASSERT_REFUSED(add_to_grid(DIMS(4, 3, 2), VTKP_POINT_DATA, box_of(2, 3, 4)),
                   "the view is 2 x 3 x 4, but the grid is 4 x 3 x 2");
    ASSERT_REFUSED(add_to_grid(DIMS(5, 1, 4), VTKP_CELL_DATA, box_of(3, 4, 1)),
                   "the grid is 4 x 1 x 3");
    ASSERT_OK(add_to_grid(DIMS(5, 1, 4), VTKP_CELL_DATA, box_of(4, 3, 1)));
    ASSERT_OK(add_to_grid(DIMS(4, 3, 2), VTKP_POINT_DATA, box_of(12, 2, 1)));
    ASSERT_OK(add_to_grid(DIMS(4, 3, 2), VTKP_POINT_DATA, box_of(24, 1, 1)));
    vtkp_dataset *grid;
    ASSERT_REFUSED(vtkp_structured_create(context, DIMS(4, 3, 2), VIEW(box_of(3, 4, 2)), &grid),
                   "the points: the view is");
    ASSERT_OK(vtkp_structured_create(context, DIMS(4, 3, 2), VIEW(box_of(4, 3, 2)), &grid));
    assert_int_equal(vtkp_rebind_array(owned(grid), VTKP_GEOMETRY, "points", VIEW(box_of(3, 4, 2))),
                     VTKP_ERROR_ARGUMENT);
}

TEST(a_table_without_its_components_makes_no_wrong_mesh)
{
    vtkp_dataset *mesh;
    ASSERT_REFUSED(vtkp_unstructured_create(context, VIEW(box_of(3, 8, 1)), &mesh),
                   "on the x axis");
    ASSERT_OK(vtkp_unstructured_create(context, VIEW(box_of(8, 1, 1)), &mesh));
    const void *ids = test_memory(32);
    ASSERT_OK(vtkp_set_cells_of_type(owned(mesh), VTKP_TETRA,
                                     VIEW(vtkp_interior_2d(VTKP_INT32, ids, 4, 2, 0)), NULL, 0));
    vtkp_set_cells_of_type(mesh, VTKP_TETRA, VIEW(vtkp_interior_2d(VTKP_INT32, ids, 2, 4, 0)), NULL,
                           0);
    ASSERT_REFUSED(vtkp_write(context, mesh, "out.vtu"), "first axis has 2 ids, but a cell has 4");
}

TEST(a_plane_has_no_ghosts_above_and_below)
{
    const struct bytes inner = written(image_of(vtkp_packed(VTKP_UINT8, "abcd", 4, 1)));
    assert_same(written(image_of(vtkp_interior_2d(VTKP_UINT8, ".....ab..cd.....", 2, 2, 1))),
                inner);
}

TEST(cells_of_a_second_type_do_not_silently_replace_the_first)
{
    static const int32_t ids[] = { 0, 1, 2, 3 };
    for (int is_surface = 0; is_surface <= 1; is_surface++) {
        vtkp_dataset *mesh;
        (is_surface ? vtkp_polydata_create
                    : vtkp_unstructured_create)(context, VIEW(box_of(4, 1, 1)), &mesh);
        const vtkp_array three = vtkp_packed(VTKP_INT32, ids, 3, 1),
                         four = vtkp_packed(VTKP_INT32, ids, 4, 1);
        ASSERT_OK(vtkp_set_cells_of_type(owned(mesh), VTKP_TRIANGLE, &three, NULL, 0));
        ASSERT_OK(vtkp_set_cells_of_type(mesh, VTKP_TRIANGLE, &three, NULL, 0));
        vtkp_set_cells_of_type(mesh, VTKP_QUAD, &four, NULL, 0);
        ASSERT_REFUSED(vtkp_write(context, mesh, "out"), "(quad) would replace those of type 5");
        vtkp_dataset_clear_error(mesh);
        ASSERT_OK(vtkp_set_cells_of_type(mesh, VTKP_QUAD, VIEW(vtkp_packed(VTKP_INT32, NULL, 0, 1)),
                                         NULL, 0));
        ASSERT_OK(vtkp_set_cells_of_type(mesh, VTKP_QUAD, &four, NULL, 0));
    }
}

TEST(xml_is_not_written_under_a_name_for_hdf5)
{
    static const char *const paths[] = { "a.vtkhdf", "a.hdf", "a.hdf5", "a.H5" };
    vtkp_dataset *multiblock;
    ASSERT_OK(vtkp_multiblock_create(context, &multiblock));
    owned(multiblock);
    for (size_t i = 0; i < VTKP_COUNT_OF(paths); i++) {
        ASSERT_REFUSED(vtkp_write(context, image_of(box_of(2, 1, 1)), paths[i]), "must be .vti");
        assert_non_null(strstr(vtkp_message(context), "vtkp_hdf5_write()"));
        ASSERT_REFUSED(vtkp_write(context, multiblock, paths[i]), "vtkp_hdf5_write()");
    }
}

TEST(an_index_declares_the_ghost_layers_of_its_model)
{
    vtkp_dataset *image = image_of(box_of(2, 1, 1));
    ASSERT_OK(vtkp_set_ghost_layers(image, 2));
    ASSERT_OK(vtkp_write_piece_index(context, image, 1, (const char *[]){ "a.vti" },
                                     DIMS(0, 1, 0, 0, 0, 0), "a.pvti"));
    assert_int_equal(count_in(contents_of("a.pvti"), "GhostLevel=\"2\""), 1);
    assert_int_equal(vtkp_set_ghost_layers(image, -1), VTKP_ERROR_ARGUMENT);
}

TEST(the_context_may_go_first)
{
    vtkp_context *first;
    vtkp_series *series;
    vtkp_section *section;
    vtkp_reader *index = NULL, *step = NULL;
    vtkp_dataset *image = image_of(box_of(2, 1, 1));
    assert_int_equal(create_counted_context(&first), VTKP_OK);
    vtkp_set_options(first, "mode=async");
    vtkp_series_create(first, "run.pvd", &series);
    vtkp_section_create(first, &section);
    ASSERT_OK(vtkp_series_write(series, image, 0));
    ASSERT_OK(vtkp_wait(first));
    vtkp_reader_open(first, "run.pvd", &index);
    vtkp_reader_open_part(index, 0, &step);
    ASSERT_OK(vtkp_context_destroy(first));
    vtkp_reader_close(index);
    assert_true(!VTKP_HAVE_EXPAT || vtkp_read_array(step, 0, VIEW(box_of(2, 1, 1))) == VTKP_OK);
    vtkp_reader_close(step);
    ASSERT_OK(vtkp_series_write(series, image, 1));
    ASSERT_OK(vtkp_series_close(series));
    vtkp_section_destroy(section);
    assert_int_equal(ledger.held, 0);
    assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), 2);
}

#if VTKP_HAVE_EXPAT
TEST(a_destination_must_take_the_whole_array)
{
    vtkp_reader *reader;
    ASSERT_OK(add_to_grid(DIMS(5, 4, 3), VTKP_CELL_DATA, box_of(4, 3, 2)));
    ASSERT_OK(vtkp_reader_open(context, "out.vti", &reader));
    ASSERT_OK(vtkp_read_array(reader, 0, VIEW(box_of(4, 3, 2))));
    ASSERT_REFUSED(vtkp_read_array(reader, 0, VIEW(box_of(3, 2, 1))),
                   "it has 24 tuples, but the destination has 6");
    ASSERT_REFUSED(vtkp_read_array(reader, 0, VIEW(box_of(2, 3, 4))), "the grid is 4 x 3 x 2");
    ASSERT_REFUSED(
        vtkp_read_array(reader, 0, VIEW(vtkp_member(VTKP_FLOAT32, test_memory(4), 24, 1, 0))),
        "stride of 0");
    assert_int_equal(vtkp_query_int(reader, VTKP_REPORT_RAW_BYTES, 0), VTKP_NO_ANSWER);
    assert_int_equal(vtkp_report_int(context, VTKP_QUERY_CELL_COUNT, 0), VTKP_NO_ANSWER);
    vtkp_reader_close(reader);
}

/* Loads out.vti, writes it back with those options, and returns the error that it then declares. */
static double error_after(const char *options, const vtkp_array *replacement)
{
    vtkp_reader *reader;
    vtkp_dataset *dataset;
    ASSERT_OK(vtkp_reader_open(context, "out.vti", &reader));
    ASSERT_OK(vtkp_read_dataset(reader, &dataset));
    vtkp_reader_close(reader);
    if (replacement)
        ASSERT_OK(vtkp_rebind_array(dataset, VTKP_POINT_DATA, "values", replacement));
    ASSERT_OK(vtkp_set_options(context, options));
    ASSERT_OK(vtkp_write(context, owned(dataset), "out.vti"));
    ASSERT_OK(vtkp_reader_open(context, "out.vti", &reader));
    double error = vtkp_query_real(reader, VTKP_QUERY_ARRAY_MAX_ERROR, 0);
    vtkp_reader_close(reader);
    return error;
}

TEST(a_loaded_array_does_not_forget_that_it_was_rounded)
{
    const vtkp_array values = vtkp_packed(VTKP_FLOAT64, (const double[]){ 0.3, 64.1 }, 2, 1);
    ASSERT_OK(vtkp_set_options(context, "abs-error=1"));
    ASSERT_OK(vtkp_write(context, image_of(values), "out.vti"));
    assert_true(error_after("abs-error=0", NULL) == 1);
    assert_true(error_after("abs-error=0.25", NULL) == 1.25);
    assert_true(error_after("abs-error=0 keep-bits=7", NULL) == 1.25 + 64.0 / 256);
    assert_true(error_after("keep-bits=52 store=f32", NULL) == 1.5 + 64.0 / (1 << 24));
    assert_true(error_after("abs-error=0.125", &values) == 0.125);
}
#endif

TEST(the_padding_counts_wherever_components_do)
{
    const vtkp_array pairs = vtkp_packed(VTKP_UINT8, "abcd", 2, 2), one = box_of(2, 1, 1);
    vtkp_dataset *dataset;
    ASSERT_REFUSED(vtkp_polydata_create(context, VIEW(vtkp_padded(&pairs, 4)), &dataset),
                   "4 components; there may be at most 3");
    ASSERT_REFUSED(
        vtkp_rectilinear_create(context, VIEW(vtkp_padded(&one, 2)), NULL, NULL, &dataset),
        "2 components; there may be at most 1");
    dataset = image_of(vtkp_padded(&pairs, 3));
    ASSERT_OK(vtkp_set_role(dataset, VTKP_POINT_DATA, "values", VTKP_ROLE_VECTORS));
    vtkp_rebind_array(dataset, VTKP_POINT_DATA, "values", &pairs);
    ASSERT_REFUSED(vtkp_write(context, dataset, "out.vti"), "2 components, but Vectors need 3");
    vtkp_dataset_clear_error(dataset);
    vtkp_add_point_array(dataset, "vtkGhostType",
                         VIEW(vtkp_padded(VIEW(vtkp_packed(VTKP_UINT8, "ab", 2, 1)), 2)));
    ASSERT_REFUSED(vtkp_write(context, dataset, "out.vti"), "only as one UInt8 component");
    ASSERT_REFUSED(
        add_to_grid(DIMS(4, 3, 2), VTKP_POINT_DATA, vtkp_padded(VIEW(box_of(2, 3, 4)), 3)),
        "the view is 2 x 3 x 4");
}

TEST(nothing_is_read_into_a_computed_or_padded_view)
{
    if (!VTKP_HAVE_EXPAT)
        skip();
    const vtkp_array packed = field_in_form(PLAIN, VTKP_FLOAT32, 4, 3, 1);
    const struct bytes file = written(image_of(packed));
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_memory(context, file.data, (int64_t)file.size, &reader));
    for (int form = 1; form < FORMS; form++) {
        const vtkp_array view = in_form(form, packed, 1);
        const char *words = form & COMPUTED ? "'values': the destination is a computed view"
                                            : "'values': the destination is a padded view";
        ASSERT_REFUSED(vtkp_read_array(reader, 0, &view), words);
        ASSERT_REFUSED(vtkp_read_range(reader, 0, 0, &view), words);
        ASSERT_REFUSED(vtkp_read_box(reader, 0, DIMS(0, 0, 0), DIMS(4, 1, 1), &view), words);
    }
    ASSERT_OK(vtkp_read_array(reader, 0, VIEW(vtkp_padded(&packed, 3))));
    vtkp_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LISTED(a_view_with_the_axes_of_the_grid_must_have_its_shape),
        LISTED(a_table_without_its_components_makes_no_wrong_mesh),
        LISTED(a_plane_has_no_ghosts_above_and_below),
        LISTED(cells_of_a_second_type_do_not_silently_replace_the_first),
        LISTED(xml_is_not_written_under_a_name_for_hdf5),
        LISTED(an_index_declares_the_ghost_layers_of_its_model),
        LISTED(the_context_may_go_first),
        LISTED(the_padding_counts_wherever_components_do),
        LISTED(nothing_is_read_into_a_computed_or_padded_view),
#if VTKP_HAVE_EXPAT
        LISTED(a_destination_must_take_the_whole_array),
        LISTED(a_loaded_array_does_not_forget_that_it_was_rounded),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
