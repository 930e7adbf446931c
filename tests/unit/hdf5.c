/* Arrays in the caller's own file, read back by HDF5 itself. */
#include "fills.h"
#include "scenes.h"

#include <math.h>
#include <vtkpress/hdf5.h>

#include "array/type.h"

static hid_t new_file(void)
{
    return H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
}

/* Reads the values back in the type that they are stored in. */
static const void *read_back(hid_t file, const char *name, size_t size)
{
    void *values = test_memory(size);
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    assert_true(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    assert_true(H5Tclose(type) >= 0 && H5Dclose(dataset) >= 0);
    return values;
}

TEST(any_shape_type_codec_and_chunk_size_reads_back)
{
    static const char *const codecs[] = { "codec=fast cpu=portable", "codec=zlib", "codec=none",
                                          "codec=fast cpu=auto" };
    uint64_t seed = 1;
    hid_t file = new_file();
    for (int round = 0; round < 400; round++) {
        int type = VTKP_INT8 + round % 10, axes = 1 + (int)random_below(&seed, 5);
        bool is_large = round % 50 < 3;
        int64_t shape[5], values = 1;
        for (int axis = 0; axis < axes; axis++) {
            shape[axis] = (int64_t)random_below(&seed, 12) + (round % 7 > 0);
            shape[axis] *= is_large && axis == axes - 1 ? 400000 / VTKP_MAX(values, 1) / 6 + 1 : 1;
            values *= shape[axis];
        }
        size_t size = (size_t)(values * vtkp_type_size(type));
        const void *given = pattern_of(round % PATTERNS, vtkp_type_size(type), size);
        char name[16];
        (void)snprintf(name, sizeof name, "%d", round);
        ASSERT_OK(vtkp_set_options(context, codecs[round % 4]));
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE,
                               is_large ? round % 2 * 700001L
                                        : (int64_t)random_below(&seed, size / 2 + 1)));
        ASSERT_OK(vtkp_hdf5_write_array(context, file, name,
                                        VIEW(vtkp_packed(type, given, values, 1)), axes, shape));
        assert_true(memcmp(read_back(file, name, size), given, size) == 0);
    }
    assert_true(H5Fclose(file) >= 0);
}

TEST(a_view_is_gathered_and_rounded)
{
    enum { SIDE = 20, PADDED = SIDE + 2, COUNT = SIDE * SIDE * SIDE };
    double *box = test_memory(sizeof(double[PADDED][PADDED][PADDED]));
    for (int i = 0; i < PADDED * PADDED * PADDED; i++)
        box[i] = sqrt(i);
    hid_t file = new_file();
    ASSERT_OK(vtkp_set_options(context, "abs-error=0.1 store=f32 block-size=5000"));
    ASSERT_OK(vtkp_hdf5_write_array(context, file, "p",
                                    VIEW(vtkp_interior(VTKP_FLOAT64, box, SIDE, SIDE, SIDE, 1)), 3,
                                    DIMS(SIDE, SIDE, SIDE)));
    const float *found = read_back(file, "p", sizeof(float[COUNT]));
    for (int i = 0; i < COUNT; i++) {
        int at = ((i / SIDE / SIDE + 1) * PADDED + i / SIDE % SIDE + 1) * PADDED + i % SIDE + 1;
        assert_true(fabs((double)found[i] - box[at]) <= 0.1);
    }
    assert_int_equal(vtkp_report_int(context, VTKP_REPORT_RAW_BYTES, 0), sizeof(float[COUNT]));
    assert_true(vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, 0) < COUNT);
    assert_true(H5Aexists_by_name(file, "p", "MaxError", H5P_DEFAULT) > 0 && H5Fclose(file) >= 0);
}

TEST(a_failure_names_its_cause_and_leaves_the_file_as_it_was)
{
    const double values[] = { 1, 1e300 };
    const vtkp_array array = vtkp_packed(VTKP_FLOAT64, values, 2, 1);
    hid_t file = new_file();
    ASSERT_OK(vtkp_hdf5_write_array(context, file, "p", &array, 1, DIMS(2)));
    ASSERT_FAILS(vtkp_hdf5_write_array(context, file, "p", &array, 1, DIMS(2)), VTKP_ERROR_IO,
                 "already exists");
    ASSERT_FAILS(vtkp_hdf5_write_array(context, -1, "q", &array, 1, DIMS(2)), VTKP_ERROR_IO,
                 "HDF5");
    ASSERT_REFUSED(vtkp_hdf5_write_array(context, file, "q", &array, 2, DIMS(2, 2)),
                   "has 4 values");
    ASSERT_REFUSED(vtkp_hdf5_write_array(context, file, "q", &array, 2, DIMS(-1, -2)), "negative");
    ASSERT_REFUSED(vtkp_hdf5_write_array(context, file, "q", &array, 0, NULL), "1 to 8");
    ASSERT_REFUSED(vtkp_hdf5_write_array(context, file, NULL, &array, 1, DIMS(2)), "NULL");
    ASSERT_OK(vtkp_set_options(context, "abs-error=1 store=f32"));
    ASSERT_FAILS(vtkp_hdf5_write_array(context, file, "q", &array, 1, DIMS(2)), VTKP_ERROR_DATA,
                 "Float32");
    if (use_codec(VTKP_CODEC_LZ4))
        ASSERT_FAILS(vtkp_hdf5_write_array(context, file, "q", &array, 1, DIMS(2)),
                     VTKP_ERROR_UNSUPPORTED, "plugin");
    assert_memory_equal(read_back(file, "p", sizeof values), values, sizeof values);
    assert_int_equal(H5Lexists(file, "q", H5P_DEFAULT), 0);
    assert_true(H5Fget_obj_count(file, H5F_OBJ_ALL) == 1 && H5Fclose(file) >= 0);
}

TEST(vtkhdf_is_the_same_for_any_threads_or_is_refused)
{
    vtkp_dataset *image = owned(make_scene(context, IMAGE, 60));
    ASSERT_OK(vtkp_set_options(context, "threads=1 cpu=portable"));
    ASSERT_OK(vtkp_hdf5_write(context, image, "a.vtkhdf"));
    ASSERT_OK(vtkp_set_options(context, "threads=5 cpu=auto"));
    ASSERT_OK(vtkp_hdf5_write(context, image, "b.vtkhdf"));
    assert_same(contents_of("a.vtkhdf"), contents_of("b.vtkhdf"));

    ASSERT_REFUSED(vtkp_hdf5_write(context, image, "c.vti"), "must be .vtkhdf");
    vtkp_add_field_array(image, "m/s", VIEW(vtkp_packed(VTKP_INT8, "", 1, 1)));
    ASSERT_FAILS(vtkp_hdf5_write(context, image, "c.vtkhdf"), VTKP_ERROR_UNSUPPORTED, "'m/s'");
    assert_int_equal(count_files(), 2);
}

static struct bytes series_of(const vtkp_dataset *dataset)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_hdf5_series_create(context, "run.vtkhdf", &series));
    for (int step = 0; step < 2; step++)
        ASSERT_OK(vtkp_series_write(series, dataset, step));
    ASSERT_OK(vtkp_series_close(series));
    return contents_of("run.vtkhdf");
}

/* Flat grids are thickened, so that their tuples repeat. */
static vtkp_dataset *scene_in_form(int scene, int form)
{
    static const int64_t dims[][3] = {
        { 30, 21, 12 }, { 1, 90, 70 }, { 90, 1, 70 }, { 1, 1, 900 }
    };
    if (scene < (int)VTKP_COUNT_OF(dims))
        return owned(grid_in_form(context, form, dims[scene]));
    vtkp_dataset *pieces;
    ASSERT_OK(vtkp_pieces_create(context, &pieces));
    for (int points = 1500; points < 1502; points++)
        ASSERT_OK(vtkp_pieces_add(pieces, owned(mesh_in_form(context, form, points))));
    return owned(pieces);
}

TEST(computed_and_padded_views_give_the_files_and_steps_of_packed_ones)
{
    static const char *const options[] = {
        "mode=sync",
        "mode=async rel-error=1e-3 block-size=10000",
        "mode=borrow codec=delta",
        VTKP_HAVE_ZFP ? "mode=hybrid codec=zfp" : "mode=hybrid",
        "mode=borrow codec=none rel-error=0 store=f32",
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(options); i++) {
        ASSERT_OK(vtkp_set_options(context, options[i]));
        for (int scene = 0; scene < 5; scene++) {
            struct bytes files[FORMS], steps[FORMS];
            /* The forms take turns, so that each meets every scene and all options. */
            const int other = 1 + (scene + (int)i) % (FORMS - 1);
            for (int form = PLAIN; form <= other; form += other) {
                const vtkp_dataset *dataset = scene_in_form(scene, form);
                reset_fills(0);
                ASSERT_OK(vtkp_hdf5_write(context, dataset, "out.vtkhdf"));
                assert_true(scene > 0 || fills.calls < 3000); /* It has 30000 values. */
                files[form] = contents_of("out.vtkhdf");
                steps[form] = series_of(dataset);
                assert_same(files[form], files[PLAIN]);
                assert_same(steps[form], steps[PLAIN]);
            }
        }
    }
}

TEST(so_they_do_in_a_file_of_the_caller)
{
    enum { TUPLES = 40 * 50 };
    const vtkp_array packed = field_in_form(PLAIN, VTKP_FLOAT32, TUPLES, 3, 1);
    hid_t file = new_file();
    for (int form = 1; form < FORMS; form++) {
        const char name[] = { (char)('a' + form), 0 };
        ASSERT_OK(vtkp_hdf5_write_array(context, file, name, VIEW(in_form(form, packed, 1)), 3,
                                        DIMS(40, 50, 3)));
        assert_memory_equal(read_back(file, name, sizeof(float[TUPLES][3])), packed.data,
                            sizeof(float[TUPLES][3]));
    }
    reset_fills(1);
    ASSERT_FAILS(vtkp_hdf5_write_array(context, file, "p", VIEW(in_form(COMPUTED, packed, 0)), 3,
                                       DIMS(40, 50, 3)),
                 VTKP_ERROR_DATA, "the fill callback returned 42");
    assert_non_null(strstr(vtkp_message(context), "dataset 'p'"));
    assert_true(H5Lexists(file, "p", H5P_DEFAULT) == 0 && H5Fclose(file) >= 0);
}

RUN_TESTS(LISTED(computed_and_padded_views_give_the_files_and_steps_of_packed_ones),
          LISTED(so_they_do_in_a_file_of_the_caller),
          LISTED(any_shape_type_codec_and_chunk_size_reads_back),
          LISTED(a_view_is_gathered_and_rounded),
          LISTED(a_failure_names_its_cause_and_leaves_the_file_as_it_was),
          LISTED(vtkhdf_is_the_same_for_any_threads_or_is_refused))
