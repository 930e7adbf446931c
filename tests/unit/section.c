/* A program with its own XML gets the data that vtkp_write() would give it. */
#include "harness.h"

enum { TUPLES = 5000, ROOM = 1 << 20 };

static vtkp_array arrays[2];

static struct bytes whole_file(void)
{
    arrays[0] = vtkp_packed(VTKP_FLOAT64, pattern_of(SMOOTH, 8, sizeof(double[TUPLES])), TUPLES, 1);
    arrays[1] =
        vtkp_member(VTKP_INT16, pattern_of(LABELS, 2, sizeof(int16_t[TUPLES][3])), TUPLES, 2, 6);
    vtkp_dataset *image = image_of(arrays[0]);
    vtkp_set_array_options(image, VTKP_POINT_DATA, "values", "store=f32");
    vtkp_add_point_array(image, "labels", &arrays[1]);
    return written(image);
}

static vtkp_section *section_of_arrays(void)
{
    vtkp_section *section;
    ASSERT_OK(vtkp_section_create(context, &section));
    ASSERT_OK(vtkp_section_add(section, &arrays[0], VTKP_STORE_FLOAT32));
    ASSERT_OK(vtkp_section_add(section, &arrays[1], VTKP_STORE_NATIVE));
    return section;
}

/* Takes the XML of the whole file, and has the section supply its offsets and all the rest. */
static void check_appended(bool reserves)
{
    struct bytes expected = whole_file(), file = { test_memory(ROOM), 0 };
    const char *last_tag = "</ImageData>\n";
    append_to_bytes(&file, expected.data,
                    strstr(expected.data, last_tag) + strlen(last_tag) - expected.data);
    vtkp_section *section = section_of_arrays();
    assert_int_equal(count_in(file, vtkp_section_attributes(section)), 1);
    if (!reserves)
        ASSERT_OK(vtkp_section_compress(section));
    char *field = file.data;
    for (int i = 0; i < 2; i++, field++) {
        field = strstr(field, "offset=");
        if (reserves) {
            memset(field, ' ', VTKP_OFFSET_ROOM);
            ASSERT_OK(vtkp_section_reserve(section, i, field - file.data));
        } else {
            assert_int_equal(vtkp_section_offset(section, i),
                             strtoll(field + strlen("offset=\""), NULL, 10));
        }
    }
    ASSERT_OK(vtkp_section_emit(section, (int64_t)file.size, append_to_bytes,
                                reserves ? write_into_bytes : NULL, &file));
    append_to_bytes(&file, "</VTKFile>\n", 11);
    assert_same(file, expected);
    vtkp_section_destroy(section);
}

TEST(both_ways_to_the_offsets_give_the_whole_file)
{
    static const char *const forms[] = { "", "block-size=999", "encoding=base64", "codec=none",
                                         "encoding=raw header-type=uint32" };
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        check_appended(false);
        check_appended(true);
    }
}

TEST(an_inline_array_is_the_text_of_the_whole_file)
{
    ASSERT_OK(vtkp_set_options(context, "encoding=inline block-size=999"));
    struct bytes expected = whole_file(), text = { test_memory(ROOM), 0 };
    vtkp_section *section = section_of_arrays();
    append_to_bytes(&text, ">\n", 2);
    ASSERT_OK(
        vtkp_section_emit_inline(section, &arrays[1], VTKP_STORE_NATIVE, append_to_bytes, &text));
    append_to_bytes(&text, "\n", 1);
    assert_int_equal(count_in(expected, text.data), 1);
    vtkp_section_destroy(section);
}

TEST(the_opening_tag_is_placed_for_expat_wherever_the_section_starts)
{
    whole_file();
    vtkp_section *section = section_of_arrays();
    struct bytes text = { test_memory(ROOM), 0 };
    ASSERT_OK(vtkp_section_compress(section));
    for (int64_t position = 4070; position < 4100; position++, text.size = 0) {
        ASSERT_OK(vtkp_section_emit(section, position, append_to_bytes, NULL, &text));
        assert_int_equal((position + (strchr(text.data, '<') - text.data)) % 4096, 4096 - 18);
    }
    vtkp_section_destroy(section);
}

TEST(calls_out_of_order_are_refused)
{
    whole_file();
    vtkp_section *section = section_of_arrays();
    ASSERT_REFUSED(vtkp_section_emit(section, 99, append_to_bytes, NULL, NULL),
                   "compress the section first");
    ASSERT_OK(vtkp_section_reserve(section, 0, 80));
    ASSERT_REFUSED(vtkp_section_emit(section, 200, append_to_bytes, NULL, NULL),
                   "write_at is NULL");
    ASSERT_REFUSED(vtkp_section_emit(section, 99, append_to_bytes, write_into_bytes, NULL),
                   "does not lie before");
    assert_int_equal(vtkp_section_offset(section, 0), -1);
    ASSERT_REFUSED(vtkp_section_compress(section), "known only after");
    vtkp_section_destroy(section);

    section = section_of_arrays();
    ASSERT_OK(vtkp_section_compress(section));
    vtkp_section_add(section, &arrays[0], VTKP_STORE_NATIVE);
    ASSERT_REFUSED(vtkp_section_emit(section, 0, append_to_bytes, NULL, NULL),
                   "array 2: the section is already");
    vtkp_section_destroy(section);
}

RUN_TESTS(LISTED(both_ways_to_the_offsets_give_the_whole_file),
          LISTED(an_inline_array_is_the_text_of_the_whole_file),
          LISTED(the_opening_tag_is_placed_for_expat_wherever_the_section_starts),
          LISTED(calls_out_of_order_are_refused))
