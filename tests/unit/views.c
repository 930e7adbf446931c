#include "fills.h"

/* The header's formula, value by value. */
static vtkp_array packed_copy(vtkp_array view, int zeros)
{
    size_t size = (size_t)vtkp_type_size(view.type);
    int64_t tuples = view.extent[0] * view.extent[1] * view.extent[2];
    char *copy = test_memory((size_t)(tuples * (view.components + zeros)) * size), *to = copy;
    for (int64_t k = 0; k < view.extent[2]; k++)
        for (int64_t j = 0; j < view.extent[1]; j++)
            for (int64_t i = 0; i < view.extent[0]; i++, to += (size_t)zeros * size)
                for (int c = 0; c < view.components; c++, to += size) {
                    const char *start = view.component_data
                                            ? view.component_data[c]
                                            : (const char *)view.data + c * view.component_stride;
                    memcpy(to, start + i * view.stride[0] + j * view.stride[1] + k * view.stride[2],
                           size);
                }
    return vtkp_packed(view.type, copy, tuples, view.components + zeros);
}

/* Often the stride that would continue the axis before, so that axes get merged. */
static int64_t random_stride(uint64_t *seed, int64_t packed)
{
    const int64_t choices[] = { packed, packed, packed, -packed, 0, packed + 3, 2 * packed };
    return choices[random_below(seed, VTKP_COUNT_OF(choices))];
}

TEST(any_layout_gives_the_bytes_of_the_packed_one)
{
    enum { REACH = 1 << 21, MOST_COMPONENTS = 4 };
    const char *middle = (const char *)pattern_of(SMOOTH, 8, (size_t)2 * REACH) + REACH;
    uint64_t seed = 6;
    for (int round = 0; round < 1500; round++) {
        const void *parts[MOST_COMPONENTS];
        vtkp_array view = vtkp_packed(VTKP_INT8 + round % 10, middle + round % 7, 0,
                                      1 + (int)random_below(&seed, MOST_COMPONENTS));
        view.component_stride = random_stride(&seed, view.component_stride);
        for (int64_t axis = 0, packed = view.stride[0]; axis < 3; axis++) {
            view.extent[axis] = 1 + (int64_t)random_below(&seed, axis > 0    ? 4
                                                                 : round % 9 ? 9
                                                                             : 500);
            view.stride[axis] = random_stride(&seed, packed);
            packed = view.stride[axis] * view.extent[axis];
        }
        for (int c = 0; c < MOST_COMPONENTS; c++)
            parts[c] = middle + random_below(&seed, 9999);
        view.component_data = random_below(&seed, 4) ? NULL : parts;
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE, round % 3 ? 1 + round % 200 : 0));
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_STORE, (int64_t)random_below(&seed, 2)));
        assert_same(written(image_of(view)), written(image_of(packed_copy(view, 0))));
        const int zeros = round / 10 % 3;
        const vtkp_array wider = packed_copy(view, zeros);
        const struct bytes expected = written(image_of(wider));
        assert_same(written(image_of(vtkp_padded(&view, wider.components))), expected);
        assert_same(written(image_of(in_form(COMPUTED | WIDENED, wider, zeros))), expected);
    }
}

static void assert_gives(vtkp_array view, const char *expected)
{
    ASSERT_OK(vtkp_set_options(context, "codec=none"));
    const uint8_t *array = appended_array(written(image_of(view)), "values");
    assert_int_equal(vtkp_load64(array), strlen(expected));
    assert_memory_equal(array + 8, expected, strlen(expected));
}

TEST(the_constructors_pick_the_right_values)
{
    assert_gives(vtkp_interior(VTKP_UINT8,
                               "................"
                               ".....ab..cd....."
                               "................",
                               2, 2, 1, 1),
                 "abcd");
    assert_gives(vtkp_box(VTKP_UINT8,
                          "............"
                          "........aAbB",
                          DIMS(3, 2, 2), DIMS(1, 1, 1), DIMS(2, 1, 1), 2),
                 "aAbB");
    assert_gives(vtkp_member(VTKP_UINT8, "ab...cd...ef", 3, 2, 5), "abcdef");
    assert_gives(vtkp_separate(VTKP_UINT8, (const void *[]){ "ad", "be", "cf" }, 2, 3), "abcdef");
}

TEST(wrong_views_are_refused_with_their_fault)
{
    static const double values[8];
    const void *parts[] = { values, NULL };
    vtkp_array reserved = vtkp_packed(VTKP_FLOAT64, values, 8, 1);
    reserved.reserved[3] = 1;
    const vtkp_array pairs = vtkp_packed(VTKP_FLOAT64, values, 8, 2), wide = vtkp_padded(&pairs, 4);
    vtkp_array untagged = pairs, widened = wide;
    untagged.reserved[2] = 3;
    widened.components = 5;
    const struct {
        vtkp_array view;
        const char *fault;
    } cases[] = {
        { vtkp_packed(VTKP_FLOAT64, NULL, 8, 1), "the data is NULL" },
        { vtkp_packed(0, values, 8, 1), "type 0" },
        { vtkp_packed(99, values, 8, 1), "type 99" },
        { vtkp_packed(VTKP_FLOAT64, values, -8, 1), "-8 is negative" },
        { vtkp_packed(VTKP_FLOAT64, values, 8, 0), "0 components" },
        { vtkp_packed(VTKP_FLOAT64, values, 8, INT32_MIN), "components" },
        { vtkp_packed(VTKP_FLOAT64, values, INT64_MAX, 1), "overflows" },
        { vtkp_packed(VTKP_FLOAT64, values, 7, 1), "7 tuples, but the dataset has 8 points" },
        { vtkp_member(VTKP_FLOAT64, values, 8, 1, INT64_MIN), "overflows" },
        { vtkp_member(VTKP_FLOAT64, values, INT64_MAX / 2, 1, 0), "overflows" },
        { vtkp_interior(VTKP_FLOAT64, values, 2, 2, 2, -1), "the box" },
        { vtkp_interior(VTKP_FLOAT64, values, 2, 2, 2, INT64_MAX), "the box" },
        { vtkp_interior(VTKP_FLOAT64, values, 1 << 30, 1 << 30, 1 << 30, 0), "the box" },
        { vtkp_box(VTKP_FLOAT64, values, DIMS(2, 2, 2), DIMS(0, 1, 0), DIMS(2, 2, 2), 1),
          "the box" },
        { vtkp_box(VTKP_FLOAT64, values, NULL, NULL, NULL, 1), "the box" },
        { vtkp_separate(VTKP_FLOAT64, parts, 8, 2), "component 1 is NULL" },
        { vtkp_separate(VTKP_FLOAT64, NULL, 8, 2), "the data is NULL" },
        { reserved, "reserved" },
        { untagged, "reserved" },
        { vtkp_padded(&reserved, 2), "reserved" },
        { vtkp_padded(NULL, 3), "the view to pad is NULL" },
        { vtkp_padded(&pairs, 1), "more components than it is padded to" },
        { vtkp_padded(&pairs, INT32_MIN), "more components than it is padded to" },
        { vtkp_padded(&wide, 3), "more components than it is padded to" },
        { widened, "more components than it is padded to" },
        { vtkp_padded(VIEW(vtkp_interior(VTKP_FLOAT64, values, 2, 2, 2, -1)), 3), "the box" },
        { vtkp_padded(VIEW(vtkp_member(VTKP_INT8, values, 1LL << 40, 1, 0)), INT32_MAX),
          "overflows" },
        { vtkp_computed(VTKP_FLOAT64, NULL, NULL, 8, 1), "the fill callback is NULL" },
        { vtkp_computed(0, fill_from_row, NULL, 8, 1), "type 0" },
        { vtkp_computed(VTKP_FLOAT64, fill_from_row, NULL, -8, 1), "-8 is negative" },
        { vtkp_computed(VTKP_FLOAT64, fill_from_row, NULL, 7, 1), "7 tuples, but" },
        { vtkp_computed(VTKP_FLOAT64, fill_from_row, NULL, 8, 0), "0 components" },
        { vtkp_computed(VTKP_FLOAT64, fill_from_row, NULL, 8, 8193), "may have at most 8192" },
        { vtkp_computed(VTKP_FLOAT64, fill_from_row, NULL, INT64_MAX, 1), "overflows" },
    };
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_FLOAT64, values, 8, 1));
    struct bytes before = written(image);
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        assert_int_equal(vtkp_add_point_array(image, "p", &cases[i].view), VTKP_ERROR_ARGUMENT);
        ASSERT_REFUSED(vtkp_write(context, image, "out.vti"), cases[i].fault);
        assert_non_null(strstr(vtkp_message(context), "out.vti: point array 'p': "));
        vtkp_dataset_clear_error(image);
    }
    assert_same(written(image), before);
    assert_int_equal(count_files(), 0);
}

RUN_TESTS(LISTED(any_layout_gives_the_bytes_of_the_packed_one),
          LISTED(the_constructors_pick_the_right_values),
          LISTED(wrong_views_are_refused_with_their_fault))
