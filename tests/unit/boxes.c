/* The codecs that take boxes, through the whole pipeline. HDF5 itself reads the values back. */
#include "ledger.h"
#include "scenes.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <vtkpress/hdf5.h>

#include "block/shape.h"
#include "hdf5/zfp.h"

static hid_t new_file(void)
{
    return H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
}

/* The values come in the type that they are stored in. */
static void *read_back(hid_t file, const char *name)
{
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    hid_t space = H5Dget_space(dataset);
    void *values = test_memory((size_t)H5Sget_simple_extent_npoints(space) * H5Tget_size(type));
    assert_true(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    assert_true(H5Sclose(space) >= 0 && H5Tclose(type) >= 0 && H5Dclose(dataset) >= 0);
    return values;
}

static void *round_trip(vtkp_array array, int axes, const int64_t *shape)
{
    hid_t file = new_file();
    ASSERT_OK(vtkp_hdf5_write_array(context, file, "a", &array, axes, shape));
    assert_true(H5Fclose(file) >= 0);
    file = H5Fopen("own.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    void *values = read_back(file, "a");
    assert_true(H5Fclose(file) >= 0);
    return values;
}

static double real_at(int type, const void *values, int64_t index)
{
    return type == VTKP_FLOAT32 ? (double)((const float *)values)[index]
                                : ((const double *)values)[index];
}

static void *waves(int type, int64_t count)
{
    void *values = test_memory((size_t)count * sizeof(double));
    for (int64_t i = 0; i < count; i++) {
        double value = 40 * sin((double)i / 37) + 3 * cos((double)i / 3);
        if (type == VTKP_FLOAT32)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    }
    return values;
}

static struct vtkp_shape cut(const struct vtkp_codec_info *codec, int type, bool has_components,
                             int axes, const int64_t *lengths)
{
    struct vtkp_shape shape = { type, axes, .has_components = has_components };
    memcpy(shape.lengths, lengths, (size_t)axes * sizeof *lengths);
    vtkp_cut_boxes(&shape, codec->boxes, 0);
    return shape;
}

#define ASSERT_CUT(codec, type, has_components, lengths, ...)                                      \
    assert_memory_equal(                                                                           \
        ((const struct vtkp_shape[]){                                                              \
             cut(codec, type, has_components, (int)VTKP_COUNT_OF(DIMS(__VA_ARGS__)), lengths) })   \
            ->chunk_lengths,                                                                       \
        DIMS(__VA_ARGS__), sizeof DIMS(__VA_ARGS__))

TEST(boxes_keep_every_axis_and_have_long_rows)
{
    const struct vtkp_codec_info *delta = &vtkp_codec_delta;
    ASSERT_CUT(delta, VTKP_FLOAT32, false, DIMS(70, 70, 70), 70, 70, 70);
    ASSERT_CUT(delta, VTKP_FLOAT32, false, DIMS(512, 512, 512), 47, 47, 128);
    ASSERT_CUT(delta, VTKP_FLOAT64, true, DIMS(256, 256, 256, 3), 37, 37, 128, 3);
    ASSERT_CUT(delta, VTKP_FLOAT32, false, DIMS(4, 2000, 2000), 4, 154, 400);
    ASSERT_CUT(delta, VTKP_FLOAT32, false, DIMS(9, 128, 1, 128, 128), 1, 43, 1, 43, 128);
    ASSERT_CUT(delta, VTKP_INT8, false, DIMS(1000, 10, 10, 10), 250, 10, 10, 10);
#if VTKP_HAVE_ZFP
    ASSERT_CUT(&vtkp_linked_zfp, VTKP_FLOAT32, true, DIMS(91, 91, 91, 3), 48, 48, 91, 1);
    ASSERT_CUT(&vtkp_linked_zfp, VTKP_FLOAT32, false, DIMS(2, 2, 90000), 2, 2, 45000);
#endif
}

TEST(any_shape_type_and_chunk_size_reads_back_exactly)
{
    uint64_t seed = 1;
    ASSERT_OK(vtkp_set_options(context, "codec=delta"));
    for (int round = 0; round < 400; round++) {
        int type = VTKP_INT8 + round % 10, axes = 1 + (int)random_below(&seed, VTKP_MOST_AXES);
        int64_t shape[VTKP_MOST_AXES], values = 1;
        for (int axis = 0; axis < axes; axis++) {
            shape[axis] = (int64_t)random_below(&seed, axes > 4 ? 4 : 22) + (round % 13 > 0);
            values *= shape[axis];
        }
        int components = round % 3 == 0 && values > 0 ? (int)shape[axes - 1] : 1;
        size_t size = (size_t)(values * vtkp_type_size(type));
        const void *given = pattern_of(round % PATTERNS, vtkp_type_size(type), size);
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE,
                               (int64_t)(size / (1 + random_below(&seed, 40)))));
        const vtkp_array array = vtkp_packed(type, given, values / components, components);
        assert_true(memcmp(round_trip(array, axes, shape), given, size) == 0);
    }
}

TEST(a_box_is_gathered_from_any_view)
{
    enum { NX = 21, NY = 10, NZ = 13, TUPLES = NX * NY * NZ, ROW = NX + 2, PLANE = ROW * (NY + 2) };
    const double *memory = waves(VTKP_FLOAT64, 3L * PLANE * (NZ + 2));
    const void *apart[] = { memory + 2L * TUPLES, memory, memory + TUPLES };
    vtkp_array backwards = vtkp_packed(VTKP_FLOAT64, memory + 4L * TUPLES, TUPLES, 2);
    backwards.stride[0] = -4 * (int64_t)sizeof(double);
    const vtkp_array views[] = { vtkp_interior(VTKP_FLOAT64, memory, NX, NY, NZ, 1),
                                 vtkp_separate(VTKP_FLOAT64, apart, TUPLES, 3), backwards };
    static const char *const options[] = { "store=native", "store=f32", "keep-bits=9",
                                           "store=native" };
    for (size_t i = 0; i < VTKP_COUNT_OF(options); i++)
        for (size_t v = 0; v < VTKP_COUNT_OF(views); v++) {
            const int64_t shape[] = { NZ, NY, NX, views[v].components };
            ASSERT_OK(vtkp_set_options(context, options[i]));
            ASSERT_OK(vtkp_set_options(context, "codec=none block-size=0"));
            const void *plain = round_trip(views[v], 4, shape);
            ASSERT_OK(vtkp_set_options(context, "codec=delta block-size=700"));
            assert_memory_equal(round_trip(views[v], 4, shape), plain,
                                (size_t)vtkp_report_int(context, VTKP_REPORT_RAW_BYTES, 0));
            assert_true(vtkp_report_int(context, VTKP_REPORT_BLOCKS, 0) > 8);
        }
}

/* Every seventh value is one that rounding gets wrong easily. */
static void *treacherous(int type, int64_t count, bool fits_float32)
{
    const double far = fits_float32 ? 0x1p100 : (double)FLT_MAX;
    const double odd[] = { (double)NAN,
                           (double)INFINITY,
                           -(double)INFINITY,
                           -9.1,
                           -9.1000001,
                           -9.11,
                           0x1p-140,
                           -0.0,
                           1e-310,
                           far,
                           4097.00012 };
    void *values = waves(type, count);
    for (int64_t i = 0; i < count; i += 7) {
        double value = odd[(size_t)(i / 7) % VTKP_COUNT_OF(odd)];
        if (type == VTKP_FLOAT32)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    }
    return values;
}

TEST(the_bound_and_the_special_values_hold_with_and_without_narrowing)
{
    enum { COUNT = 9 * 14 * 33 * 2 };
    static const double bounds[] = { 1e30, 0.3, 0.01, 1.3e-4 };
    ASSERT_OK(vtkp_set_options(context, "codec=delta block-size=4K fill-value=-9.1"));
    for (size_t round = 0; round < 3 * VTKP_COUNT_OF(bounds); round++) {
        const int type = round % 3 == 0 ? VTKP_FLOAT32 : VTKP_FLOAT64;
        const int stored = round % 3 == 1 ? VTKP_FLOAT64 : VTKP_FLOAT32;
        const double bound = bounds[round / 3];
        const void *given = treacherous(type, COUNT, type != stored);
        ASSERT_OK(vtkp_set_options(context, type != stored ? "store=f32" : "store=native"));
        ASSERT_OK(vtkp_set_real(context, VTKP_OPT_ABS_ERROR, bound));
        const void *found =
            round_trip(vtkp_packed(type, given, COUNT / 2, 2), 4, DIMS(9, 14, 33, 2));
        for (int64_t i = 0; i < COUNT; i++) {
            double x = real_at(type, given, i), y = real_at(stored, found, i);
            bool is_fill = x == (type == VTKP_FLOAT32 ? (double)-9.1F : -9.1);
            assert_true(is_fill == (y == (stored == VTKP_FLOAT32 ? (double)-9.1F : -9.1)));
            assert_true(isnan(x) ? isnan(y) : isinf(x) ? x == y : is_fill || fabs(x - y) <= bound);
        }
        assert_true(vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, 0) == bound);
    }
    hid_t file = new_file();
    ASSERT_FAILS(
        vtkp_hdf5_write_array(context, file, "a",
                              VIEW(vtkp_packed(VTKP_FLOAT64, (const double[]){ 1e9 + 1 }, 1, 1)), 1,
                              DIMS(1)),
        VTKP_ERROR_DATA, "no Float32");
    assert_true(H5Fclose(file) >= 0);
}

TEST(a_relative_bound_is_recorded_and_used)
{
    enum { COUNT = 30 * 30 * 30 };
    const double *given = waves(VTKP_FLOAT64, COUNT);
    ASSERT_OK(vtkp_set_options(context, "codec=delta rel-error=1e-3 level=9 sink-speed=90000"));
    const double *found =
        round_trip(vtkp_packed(VTKP_FLOAT64, given, COUNT, 1), 3, DIMS(30, 30, 30));
    double bound = vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, 0), worst = 0;
    for (int i = 0; i < COUNT; i++)
        worst = fmax(worst, fabs(found[i] - given[i]));
    assert_true(bound > 0.08 && bound <= 0.086 && worst <= bound && worst > bound / 2);
    assert_string_equal(vtkp_report_text(context, VTKP_REPORT_CODEC, 0), "delta");
    assert_true(vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, 0) < COUNT);
}

TEST(offsets_get_their_zero_and_ids_are_checked)
{
    enum { CELLS = 500 };
    int32_t *ids = test_memory(sizeof(int32_t[2 * CELLS]));
    int64_t *ends = test_memory(sizeof(int64_t[CELLS]));
    for (int i = 0; i < 2 * CELLS; i++) {
        ids[i] = (i + 1) / 2;
        ends[i / 2] = i + 1;
    }
    vtkp_dataset *mesh;
    vtkp_unstructured_create(
        context, VIEW(vtkp_packed(VTKP_FLOAT32, waves(VTKP_FLOAT32, 3 * CELLS + 3), CELLS + 1, 3)),
        &mesh);
    vtkp_set_cells_of_type(owned(mesh), VTKP_LINE,
                           VIEW(vtkp_packed(VTKP_INT32, ids, 2L * CELLS, 1)),
                           VIEW(vtkp_packed(VTKP_INT64, ends, CELLS, 1)), 0);
    ASSERT_OK(vtkp_set_options(context, "codec=delta block-size=300"));
    ASSERT_OK(vtkp_hdf5_write(context, mesh, "a.vtkhdf"));
    hid_t file = H5Fopen("a.vtkhdf", H5F_ACC_RDONLY, H5P_DEFAULT);
    const int32_t *offsets = read_back(file, "VTKHDF/Offsets");
    const int32_t *connectivity = read_back(file, "VTKHDF/Connectivity");
    assert_true(H5Fclose(file) >= 0);
    for (int i = 0; i < 2 * CELLS; i++)
        assert_true(connectivity[i] == ids[i] && offsets[(i + 1) / 2] == (i + 1) / 2 * 2);
    ids[777] = CELLS + 1;
    ASSERT_FAILS(vtkp_hdf5_write(context, mesh, "b.vtkhdf"), VTKP_ERROR_DATA, "cell 388");
}

static vtkp_dataset *wavy_image(int64_t side)
{
    vtkp_dataset *image;
    const int64_t count = side * side * side;
    vtkp_image_create(context, DIMS(side, side, side), NULL, NULL, &image);
    vtkp_add_point_array(image, "p",
                         VIEW(vtkp_packed(VTKP_FLOAT64, waves(VTKP_FLOAT64, count), count, 1)));
    vtkp_add_point_array(
        image, "labels",
        VIEW(vtkp_packed(VTKP_UINT8, pattern_of(LABELS, 1, (size_t)count), count, 1)));
    return owned(image);
}

static int note_progress(void *user, int64_t done, int64_t total)
{
    assert_true(done <= total);
    *(bool *)user = done == total;
    return 0;
}

TEST(only_the_values_and_their_options_decide_the_bytes)
{
    vtkp_dataset *image = wavy_image(41);
    bool has_ended = false;
    vtkp_set_progress(context, note_progress, &has_ended);
    for (int codec = VTKP_CODEC_DELTA; codec <= VTKP_CODEC_ZFP && use_codec(codec); codec++) {
        ASSERT_OK(vtkp_set_options(context, "rel-error=1e-4 store=f32 block-size=20K threads=1 "
                                            "cpu=portable max-memory=0 level=-1 min-saving=0.02"));
        ASSERT_OK(vtkp_hdf5_write(context, image, "a.vtkhdf"));
        assert_true(has_ended);
        ASSERT_OK(vtkp_set_options(context, "threads=5 cpu=auto max-memory=1G sink-speed=1e5"));
        assert_int_equal(fesetround(FE_UPWARD), 0);
        int status = vtkp_hdf5_write(context, image, "b.vtkhdf");
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        ASSERT_OK(status);
        assert_same(contents_of("a.vtkhdf"), contents_of("b.vtkhdf"));
    }
}

static void assert_estimate_of_p_is_close(const vtkp_dataset *dataset)
{
    int64_t estimate, array = 0;
    ASSERT_OK(vtkp_estimate_size(context, dataset, VTKP_POINT_DATA, "p", &estimate));
    ASSERT_OK(vtkp_hdf5_write(context, dataset, "a.vtkhdf"));
    while (strcmp(vtkp_report_text(context, VTKP_REPORT_NAME, array), "p") != 0)
        array++;
    int64_t size = vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, array);
    assert_in_range(estimate, size - size / 10, size + size / 10);
}

TEST(an_estimate_is_close_to_the_size_in_vtkhdf)
{
    vtkp_dataset *image = wavy_image(100), *surface = owned(make_scene(context, POLYDATA, 100));
    const int64_t count = INT64_C(100) * 100 * 100;
    /* The places of particles follow no period, unlike waves along one axis. */
    double *walk = test_memory((size_t)count * sizeof *walk);
    uint64_t seed = 1;
    for (int64_t i = 0; i < count; i++)
        walk[i] = (i ? walk[i - 1] : 0) + (double)(next_random(&seed) % 201) - 100;
    ASSERT_OK(vtkp_add_point_array(surface, "p", VIEW(vtkp_packed(VTKP_FLOAT64, walk, count, 1))));
    ASSERT_OK(vtkp_set_options(context, "codec=delta rel-error=1e-4"));
    assert_estimate_of_p_is_close(image);
    assert_estimate_of_p_is_close(surface);
    int64_t estimate;
    if (use_codec(VTKP_CODEC_ZFP))
        ASSERT_FAILS(vtkp_estimate_size(context, image, VTKP_POINT_DATA, "p", &estimate),
                     VTKP_ERROR_UNSUPPORTED, "no estimate");
}

TEST(xml_sections_and_single_blocks_say_why_they_refuse)
{
    vtkp_dataset *image = wavy_image(3);
    ASSERT_OK(vtkp_write(context, image, "old.vti"));
    for (int codec = VTKP_CODEC_DELTA; codec <= VTKP_CODEC_ZFP && use_codec(codec); codec++) {
        uint8_t bytes[256] = { 0 };
        int64_t size;
        vtkp_section *section;
        ASSERT_FAILS(vtkp_write(context, image, "a.vti"), VTKP_ERROR_UNSUPPORTED, "XML readers");
        ASSERT_FAILS(vtkp_section_create(context, &section), VTKP_ERROR_UNSUPPORTED, "XML readers");
        if (VTKP_HAVE_EXPAT)
            ASSERT_FAILS(vtkp_convert(context, "old.vti", "a.vti"), VTKP_ERROR_UNSUPPORTED,
                         ".vtkhdf");
        ASSERT_FAILS(
            vtkp_compress_block(context, VTKP_UINT8, 1, "ab", 2, bytes, sizeof bytes, &size),
            VTKP_ERROR_UNSUPPORTED, "no shape");
        ASSERT_FAILS(vtkp_expand_block(context, "ab", 2, bytes, 2), VTKP_ERROR_UNSUPPORTED,
                     "no shape");
        assert_int_equal(vtkp_compress_bound(context, 2), -1);
    }
    assert_int_equal(count_files(), 1);
}

TEST(any_allocation_may_fail)
{
    for (int codec = VTKP_CODEC_DELTA; codec <= VTKP_CODEC_ZFP && use_codec(codec); codec++) {
        bool has_failed = true;
        for (int64_t call = 1; has_failed; call++) {
            vtkp_context *writer;
            assert_int_equal(create_counted_context(&writer), VTKP_OK);
            vtkp_set_options(writer, "threads=1 block-size=1K");
            vtkp_set_real(writer, VTKP_OPT_ABS_ERROR, codec == VTKP_CODEC_DELTA ? 0.01 : 0);
            vtkp_set_int(writer, VTKP_OPT_CODEC, codec);
            vtkp_dataset *image = make_scene(writer, IMAGE, 7);
            int64_t size;
            ledger.calls_left = call;
            int status = codec == VTKP_CODEC_DELTA
                             ? vtkp_estimate_size(writer, image, VTKP_POINT_DATA, NULL, &size)
                             : VTKP_OK;
            if (status == VTKP_OK)
                status = vtkp_hdf5_write(writer, image, "a.vtkhdf");
            assert_true(status == VTKP_OK || strstr(vtkp_message(writer), "out of memory"));
            has_failed = ledger.calls_left <= 0;
            ledger.calls_left = 0;
            vtkp_dataset_destroy(image);
            vtkp_context_destroy(writer);
            assert_int_equal(ledger.held, 0);
            assert_int_equal(remove_files(), status == VTKP_OK);
        }
    }
}

TEST(zfp_refuses_by_name_what_it_cannot_keep)
{
    static const struct {
        float odd;
        const char *options, *cause;
    } cases[] = {
        { NAN, "abs-error=0.01", "NaN or Inf" },
        { -INFINITY, "abs-error=0.01", "NaN or Inf" },
        { 1e20F, "abs-error=0.01", "so tight" },
        { 1e-9F, "abs-error=1e-12", "so tight" },
        { -999, "abs-error=0.01 fill-value=-999", "keep the fill value" },
        { 1, "abs-error=1e9 fill-value=0", "becoming the fill value" },
    };
    if (!use_codec(VTKP_CODEC_ZFP))
        return;
    float *values = waves(VTKP_FLOAT32, 400);
    hid_t file = new_file();
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        values[123] = cases[i].odd;
        ASSERT_OK(vtkp_set_options(context, cases[i].options));
        ASSERT_FAILS(vtkp_hdf5_write_array(context, file, "a",
                                           VIEW(vtkp_packed(VTKP_FLOAT32, values, 400, 1)), 2,
                                           DIMS(20, 20)),
                     VTKP_ERROR_DATA, cases[i].cause);
    }
    assert_true(H5Lexists(file, "a", H5P_DEFAULT) == 0 && H5Fclose(file) >= 0);
}

TEST(zfp_leaves_integers_and_single_values_to_fast)
{
    if (!use_codec(VTKP_CODEC_ZFP))
        return;
    for (int type = VTKP_INT8; type <= VTKP_FLOAT64; type++) {
        int64_t count = vtkp_is_integer_type(type) ? 900 : 1;
        size_t size = (size_t)(count * vtkp_type_size(type));
        const void *given = pattern_of(SMOOTH, vtkp_type_size(type), size);
        assert_memory_equal(round_trip(vtkp_packed(type, given, count, 1), 1, &count), given, size);
        assert_string_equal(vtkp_report_text(context, VTKP_REPORT_CODEC, 0), "fast");
    }
}

RUN_TESTS(LISTED(boxes_keep_every_axis_and_have_long_rows),
          LISTED(any_shape_type_and_chunk_size_reads_back_exactly),
          LISTED(a_box_is_gathered_from_any_view),
          LISTED(the_bound_and_the_special_values_hold_with_and_without_narrowing),
          LISTED(a_relative_bound_is_recorded_and_used),
          LISTED(offsets_get_their_zero_and_ids_are_checked),
          LISTED(only_the_values_and_their_options_decide_the_bytes),
          LISTED(an_estimate_is_close_to_the_size_in_vtkhdf),
          LISTED(xml_sections_and_single_blocks_say_why_they_refuse),
          LISTED(any_allocation_may_fail), LISTED(zfp_refuses_by_name_what_it_cannot_keep),
          LISTED(zfp_leaves_integers_and_single_values_to_fast))
