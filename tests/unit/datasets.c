/* Describing a dataset, and changing it between writes. */
#include "scenes.h"

#include <math.h>
#include <sys/mman.h>

static const float before[] = { 1, 2, 3, 4 }, after[] = { 5, 6, 7, 8 };

static vtkp_array floats(const float *values)
{
    return vtkp_packed(VTKP_FLOAT32, values, 4, 1);
}

TEST(arrays_are_borrowed_until_they_are_copied)
{
    float values[4] = { 0 };
    vtkp_dataset *image = image_of(floats(values));
    memcpy(values, before, sizeof values);
    ASSERT_OK(vtkp_copy_array(image, VTKP_POINT_DATA, "values"));
    memcpy(values, after, sizeof values);
    assert_same(written(image), written(image_of(floats(before))));
}

TEST(arrays_are_rebound_and_removed_by_name)
{
    vtkp_dataset *image = image_of(floats(before));
    ASSERT_OK(vtkp_set_role(image, VTKP_POINT_DATA, "values", VTKP_ROLE_SCALARS));
    ASSERT_OK(vtkp_add_point_array(image, "other", VIEW(floats(before))));
    ASSERT_OK(vtkp_remove_array(image, VTKP_POINT_DATA, "values"));
    ASSERT_OK(vtkp_add_point_array(image, "values", VIEW(floats(before))));
    ASSERT_OK(vtkp_remove_array(image, VTKP_POINT_DATA, "other"));
    ASSERT_OK(vtkp_rebind_array(image, VTKP_POINT_DATA, "values", VIEW(floats(after))));
    assert_same(written(image), written(image_of(floats(after))));
}

TEST(a_dataset_outlives_its_context)
{
    vtkp_context *maker;
    ASSERT_OK(vtkp_context_create(&maker));
    vtkp_dataset *dataset = owned(make_scene(maker, POLYDATA, 3));
    vtkp_context_destroy(maker);
    assert_same(written(dataset), written(owned(make_scene(context, POLYDATA, 3))));
}

TEST(a_static_mesh_is_not_even_read_again)
{
    enum { POINTS = 3000, POINT_BYTES = POINTS * 12, SIZE = POINT_BYTES + POINTS * 4 };
    struct fenced memory = fenced_memory(SIZE);
    int32_t *ids = (void *)(memory.start + POINT_BYTES);
    for (int32_t i = 0; i < POINTS; i++)
        ids[i] = i;
    float *values = test_memory(POINTS * sizeof *values);
    vtkp_dataset *mesh;
    vtkp_unstructured_create(context, VIEW(vtkp_packed(VTKP_FLOAT32, memory.start, POINTS, 3)),
                             &mesh);
    vtkp_set_cells_of_type(owned(mesh), VTKP_TETRA, VIEW(vtkp_packed(VTKP_INT32, ids, POINTS, 1)),
                           NULL, 0);
    vtkp_add_point_array(mesh, "values", VIEW(vtkp_packed(VTKP_FLOAT32, values, POINTS, 1)));
    values[7] = 1;
    struct bytes second_step = written(mesh);

    values[7] = 0;
    vtkp_set_array_int(mesh, VTKP_GEOMETRY, NULL, VTKP_OPT_STATIC, 1);
    written(mesh);
    assert_int_equal(mprotect(memory.start, SIZE, PROT_NONE), 0);
    values[7] = 1;
    assert_same(written(mesh), second_step);
    free_fenced(memory);
}

TEST(static_bytes_are_made_again_when_anything_that_shapes_them_changes)
{
    static const char *const changes[] = {
        "level=1",         "level=9",         "block-size=1000", "header-type=uint32",  "store=f32",
        "encoding=base64", "encoding=inline", "encoding=ascii",  "encoding=raw level=0"
    };
    vtkp_array wide = vtkp_packed(VTKP_FLOAT64, pattern_of(NEARBY_IDS, 8, 8000), 1000, 1);
    vtkp_dataset *marked = image_of(wide), *plain = image_of(wide);
    ASSERT_OK(vtkp_set_array_options(marked, VTKP_POINT_DATA, "values", "static=on"));
    for (size_t i = 0; i < VTKP_COUNT_OF(changes); i++) {
        written(marked);
        ASSERT_OK(vtkp_set_options(context, changes[i]));
        assert_same(written(marked), written(plain));
    }
    ASSERT_OK(vtkp_set_options(context, "level=-1"));
    written(marked);
    wide.data = pattern_of(LABELS, 8, 8000);
    ASSERT_OK(vtkp_rebind_array(marked, VTKP_POINT_DATA, "values", &wide));
    assert_same(written(marked), written(image_of(wide)));
}

TEST(a_write_reports_a_failed_create)
{
    const vtkp_array wide = vtkp_packed(VTKP_FLOAT32, before, 1, 4), row = floats(before);
    const struct {
        const int64_t *dims;
        const double *spacing;
        const char *fault;
    } cases[] = {
        { NULL, NULL, "the dimensions are NULL" },
        { DIMS(2, -1, 2), NULL, "along y is negative" },
        { DIMS(2, 2, INT64_MAX), NULL, "32-bit extents" },
        { DIMS(INT32_MAX, INT32_MAX, INT32_MAX), NULL, "overflows" },
        { DIMS(2, 2, 1), (const double[]){ 1, (double)NAN, 1 }, "the spacing is not finite" },
    };
    vtkp_dataset *dataset;
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        vtkp_image_create(context, cases[i].dims, NULL, cases[i].spacing, &dataset);
        assert_null(dataset);
        vtkp_add_point_array(dataset, "values", &row);
        ASSERT_REFUSED(vtkp_write(context, dataset, "out.vti"), cases[i].fault);
    }
    ASSERT_REFUSED(vtkp_polydata_create(context, &wide, &dataset), "the points: 4 components");
    ASSERT_REFUSED(vtkp_unstructured_create(context, NULL, &dataset), "the view is NULL");
    ASSERT_REFUSED(vtkp_structured_create(context, DIMS(3, 1, 1), &row, &dataset), "has 3 points");
    ASSERT_REFUSED(vtkp_rectilinear_create(context, &row, &wide, NULL, &dataset), "the y coord");
}

static void assert_kept(vtkp_dataset *dataset, int status, const char *fault)
{
    assert_int_equal(status, VTKP_ERROR_ARGUMENT);
    vtkp_set_time(dataset, (double)INFINITY); /* a second error must not hide the first */
    assert_non_null(strstr(vtkp_dataset_message(dataset), fault));
    ASSERT_REFUSED(vtkp_write(context, dataset, "out"), fault);
    vtkp_dataset_clear_error(dataset);
}

TEST(a_wrong_call_is_kept_for_the_write_and_changes_nothing)
{
    vtkp_dataset *image = image_of(floats(before));
    const vtkp_array row = floats(after);
    const int point = VTKP_POINT_DATA;
    assert_kept(image, vtkp_add_cell_array(image, "c", &row),
                "4 tuples, but the dataset has 3 cells");
    assert_kept(image, vtkp_add_point_array(image, "p", NULL), "the view is NULL");
    assert_kept(image, vtkp_add_point_array(image, "vtkGhostType", &row), "UInt8");
    assert_kept(image,
                vtkp_add_strings(image, VTKP_FIELD_DATA, "s", (const char *[]){ "", NULL }, 2),
                "string 1 is NULL");
    assert_kept(image, vtkp_rebind_array(image, point, "p", &row), "'p': there is no such array");
    assert_kept(image, vtkp_remove_array(image, 7, "values"), "unknown place 7");
    assert_kept(image, vtkp_set_role(image, point, "values", VTKP_ROLE_VECTORS), "Vectors need 3");
    assert_kept(image, vtkp_set_role(image, point, "values", 99), "unknown role 99");
    assert_kept(image, vtkp_set_component_name(image, point, "values", 1, "y"), "no component 1");
    assert_kept(image, vtkp_set_array_options(image, point, "values", "level=1"), "on a context");
    assert_kept(image, vtkp_set_first_index(image, DIMS(INT32_MAX, 0, 0)), "32-bit extents");
    assert_kept(image, vtkp_set_direction(image, NULL), "the direction is NULL");
    assert_kept(image, vtkp_set_vertex_cells(image), "ImageData has no list of cells");
    assert_same(written(image), written(image_of(floats(before))));
}

TEST(arrays_must_still_fit_after_the_points_have_changed)
{
    vtkp_dataset *cloud;
    vtkp_polydata_create(context, VIEW(floats(before)), &cloud);
    vtkp_set_vertex_cells(owned(cloud));
    vtkp_set_array_options(cloud, VTKP_GEOMETRY, "cells", "static=on");
    vtkp_add_point_array(cloud, "mass", VIEW(floats(after)));
    written(cloud);
    const vtkp_array fewer = vtkp_packed(VTKP_FLOAT32, before, 3, 1);
    ASSERT_OK(vtkp_rebind_array(cloud, VTKP_GEOMETRY, "points", &fewer));
    ASSERT_REFUSED(vtkp_write(context, cloud, "out.vtp"),
                   "'mass': 4 tuples, but the dataset has 3");
    ASSERT_OK(vtkp_rebind_array(cloud, VTKP_POINT_DATA, "mass", &fewer));
    assert_int_equal(vtkp_load64(appended_array(written(cloud), "offsets") + 16), 3 * 4);
}

TEST(null_handles_are_refused)
{
    vtkp_dataset *image = image_of(floats(before));
    ASSERT_REFUSED(vtkp_write(context, NULL, "out.vti"), "the dataset is NULL");
    ASSERT_REFUSED(vtkp_write(context, image, NULL), "NULL");
    ASSERT_REFUSED(vtkp_write(context, image, ""), "empty");
    ASSERT_REFUSED(vtkp_write(context, image, "out.vtu"), ".vti");
    ASSERT_REFUSED(vtkp_write_memory(context, image, NULL, NULL), "NULL");
    ASSERT_REFUSED(vtkp_write_callback(context, image, NULL, NULL, NULL), "NULL");
    ASSERT_REFUSED(vtkp_image_create(context, DIMS(1, 1, 1), NULL, NULL, NULL), "NULL");
    const int statuses[] = { vtkp_context_create(NULL),         vtkp_write(NULL, image, "out.vti"),
                             vtkp_set_options(NULL, ""),        vtkp_set_time(NULL, 0),
                             vtkp_set_faces(NULL, NULL),        vtkp_copy_array(NULL, 0, NULL),
                             vtkp_series_write(NULL, image, 0), vtkp_section_compress(NULL) };
    for (size_t i = 0; i < VTKP_COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], VTKP_ERROR_ARGUMENT);
    assert_string_equal(vtkp_message(NULL), "the context is NULL");
}

RUN_TESTS(LISTED(arrays_are_borrowed_until_they_are_copied),
          LISTED(arrays_are_rebound_and_removed_by_name), LISTED(a_dataset_outlives_its_context),
          LISTED(a_static_mesh_is_not_even_read_again),
          LISTED(static_bytes_are_made_again_when_anything_that_shapes_them_changes),
          LISTED(a_write_reports_a_failed_create),
          LISTED(a_wrong_call_is_kept_for_the_write_and_changes_nothing),
          LISTED(arrays_must_still_fit_after_the_points_have_changed),
          LISTED(null_handles_are_refused))
