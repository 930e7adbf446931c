/* The reader of legacy files: its numbers, its ranges, and what it says of damage. */
#include "digest.h"
#include "harness.h"
#include "ledger.h"

#include <math.h>

#include "base/buffer.h"
#include "base/decimal.h"

#define START "# vtk DataFile Version 3.0\ntitle\n"
#define IMAGE START "ASCII\nDATASET STRUCTURED_POINTS\n"
#define ROW IMAGE "DIMENSIONS 3 1 1\nPOINT_DATA 3\n"
#define MESH START "ASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 2 float\n0 0 0 1 1 1\n"

static const struct vtkp_allocator usual_allocator;
static uint64_t seed = 1;

static uint64_t draw(uint64_t limit)
{
    return next_random(&seed) % limit;
}

static int read_everything(vtkp_context *own, const void *bytes, size_t size, uint64_t *digest)
{
    vtkp_reader *reader;
    int status = vtkp_reader_open_memory(own, bytes, (int64_t)size, &reader);
    if (status == VTKP_OK)
        status = digest_arrays(own, reader, digest);
    vtkp_reader_close(reader);
    return status;
}

static void assert_rounds_as_the_c_library(const char *text, int *quick)
{
    const float narrow = strtof(text, NULL);
    const double wide = strtod(text, NULL);
    uint64_t bits;
    if (vtkp_scan_real(text, true, &bits))
        assert_memory_equal(&(uint32_t){ (uint32_t)bits }, &narrow, sizeof narrow);
    if (vtkp_scan_real(text, false, &bits)) {
        assert_memory_equal(&bits, &wide, sizeof wide);
        ++*quick;
    }
}

TEST(decimals_round_as_in_the_c_library_also_beside_ties)
{
    enum { COUNT = 60000 };
    int quick = 0;
    for (int i = 0; i < COUNT; i++) {
        char text[64] = "";
        (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", draw(INT64_MAX) >> draw(63),
                       (int)draw(700) - 360);
        assert_rounds_as_the_c_library(text, &quick);
        /* These lie halfway between two floats, or two doubles, but for the digits left out. */
        const int bits = i % 2 ? 24 : 53;
        const uint64_t odd = (1ULL << bits) + 2 * draw(1ULL << (bits - 1)) + 1;
        (void)snprintf(text, sizeof text, "%.*Le", 14 + (int)draw(5),
                       ldexpl((long double)odd, (int)draw(160) - 100));
        assert_rounds_as_the_c_library(text, &quick);
    }
    assert_in_range(quick, COUNT, 2 * COUNT - COUNT / 10);
}

static void *values_of(const char *file, size_t size, int place, const char *name)
{
    vtkp_reader *reader;
    void *values;
    int64_t length;
    ASSERT_OK(vtkp_reader_open_memory(context, file, (int64_t)size, &reader));
    ASSERT_OK(vtkp_read_all(reader, vtkp_find_array(reader, place, name), &values, &length));
    void *copy = memcpy(test_memory((size_t)length), values, (size_t)length);
    vtkp_free(context, values);
    vtkp_reader_close(reader);
    return copy;
}

TEST(numbers_read_however_a_runtime_spells_them)
{
    static const char file[] =
        IMAGE "DIMENSIONS 4 1 1\nPOINT_DATA4\nSCALARS a double 3\n"
              "1D2-0.5771964-104-2.5d-1 Infinity-1.#INF00e+000 -0 4.9e-324 1e-999 +.5E+0001\n"
              "0.1000000000000000055511151231257827 -nan(ind) 1.#QNAN\n"
              "FIELD f 3\nb 1 4 unsigned_int\n-1 +2 3.0 4e0\nc%E9%20%C3%A9 1 4 variant\n"
              "6 1\n13 a%20b  \n13 \n11 2.5\nd 1 4 vtktypeuint64 18446744073709551615 0 0 "
              "00000000000000000007";
    const double expected[] = { 100,  -0.5771964e-104, -0.25, HUGE_VAL, -HUGE_VAL,
                                -0.0, 0x1p-1074,       0,     5,        0.1 };
    const double *a = values_of(file, sizeof file, VTKP_POINT_DATA, "a");
    assert_memory_equal(a, expected, sizeof expected);
    assert_true(isnan(a[10]) && isnan(a[11]));
    assert_memory_equal(values_of(file, sizeof file, VTKP_POINT_DATA, "b"),
                        ((const uint32_t[]){ UINT32_MAX, 2, 3, 4 }), 16);
    assert_memory_equal(values_of(file, sizeof file, VTKP_POINT_DATA, "c%E9 \xC3\xA9"),
                        "1\0a b\0\0002.5", 11);
    assert_memory_equal(values_of(file, sizeof file, VTKP_POINT_DATA, "d"),
                        ((const uint64_t[]){ UINT64_MAX, 0, 0, 7 }), 32);
}

static void assert_ranges_hold(vtkp_reader *reader, int place, const char *name,
                               const int32_t *expected, int64_t count)
{
    const int64_t array = vtkp_find_array(reader, place, name);
    int32_t *found = test_memory((size_t)count * sizeof *found);
    assert_int_equal(vtkp_query_int(reader, VTKP_QUERY_ARRAY_TUPLES, array), count);
    for (int i = 0; i < 60; i++) {
        const int64_t first = i == 0 ? 0 : (int64_t)draw((uint64_t)count);
        const int64_t length =
            i == 0 ? count : 1 + (int64_t)(draw((uint64_t)(count - first)) >> draw(20));
        ASSERT_OK(
            vtkp_read_range(reader, array, first, VIEW(vtkp_packed(VTKP_INT32, found, length, 1))));
        assert_memory_equal(found, expected + first, (size_t)length * sizeof *found);
    }
}

TEST(any_range_of_an_ascii_array_has_its_values)
{
    enum { COUNT = 150000 };
    static const char *const formats[] = { " %d", "\n%d.0", "\t  %d0e-1", " %d.000+000", " %dD0" };
    int32_t *expected = test_memory(COUNT * sizeof *expected);
    struct vtkp_buffer file = { .allocator = &usual_allocator };
    vtkp_print(&file, IMAGE "DIMENSIONS %d 1 1\nPOINT_DATA %d\nSCALARS a double\n", COUNT, COUNT);
    for (int i = 0; i < COUNT; i++) {
        expected[i] = (int32_t)(draw(1 << 30) >> draw(30)) * (draw(2) ? 1 : -1);
        const char *format = formats[draw(i / 5000 % 2 ? 3 : 5)], *mark = strchr(format, '%');
        /* A minus needs no blank before it, unless that makes it an exponent. */
        const bool touches = expected[i] < -999 && i > 0 && i / 7000 % 2;
        vtkp_print(&file, "%.*s%d%s", touches ? 0 : (int)(mark - format), format, (int)expected[i],
                   mark + 2);
        vtkp_append_blanks(&file, draw(20000) == 0 ? 40000 : 0);
    }
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_memory(context, file.bytes, (int64_t)file.size, &reader));
    assert_ranges_hold(reader, VTKP_POINT_DATA, "a", expected, COUNT);
    vtkp_reader_close(reader);
    vtkp_buffer_free(&file);
}

static void put_number(struct vtkp_buffer *file, bool is_binary, int32_t number)
{
    for (int shift = 24; is_binary && shift >= 0; shift -= 8)
        vtkp_append(file, &(uint8_t){ (uint8_t)(number >> shift) }, 1);
    if (!is_binary)
        vtkp_print(file, "%d ", (int)number);
}

enum { CELLS = 30000, LONG_CELL = 150000 };

static struct vtkp_buffer file_of_lines(bool is_binary, bool has_offsets, const int32_t *ends,
                                        const int32_t *ids)
{
    struct vtkp_buffer file = { .allocator = &usual_allocator };
    vtkp_print(&file, START "%s\nDATASET POLYDATA\nLINES %d %d\n%s", is_binary ? "BINARY" : "ASCII",
               CELLS + has_offsets, ends[CELLS - 1] + (has_offsets ? 0 : CELLS),
               has_offsets ? "OFFSETS int\n" : "");
    for (int cell = -1; has_offsets && cell < CELLS; cell++)
        put_number(&file, is_binary, cell < 0 ? 0 : ends[cell]);
    vtkp_print(&file, "%s", has_offsets ? "\nCONNECTIVITY int\n" : "");
    for (int cell = 0, at = 0; cell < CELLS; cell++) {
        if (!has_offsets)
            put_number(&file, is_binary, ends[cell] - at);
        while (at < ends[cell])
            put_number(&file, is_binary, ids[at++]);
    }
    return file;
}

/* Most cells are short, some are empty, and one is longer than all that a load holds at once. */
TEST(any_range_of_the_cells_has_its_values_in_both_layouts)
{
    int32_t *ends = test_memory(CELLS * sizeof *ends), count = 0;
    for (int cell = 0; cell < CELLS; cell++)
        ends[cell] = count += cell == 9000 ? LONG_CELL : cell / 3000 == 5 ? 0 : (int32_t)draw(6);
    int32_t *ids = test_memory((size_t)count * sizeof *ids);
    for (int i = 0; i < count; i++)
        ids[i] = (int32_t)draw(1000);
    for (int form = 0; form < 4; form++) {
        struct vtkp_buffer file = file_of_lines(form % 2, form / 2, ends, ids);
        vtkp_reader *reader;
        ASSERT_OK(vtkp_reader_open_memory(context, file.bytes, (int64_t)file.size, &reader));
        assert_ranges_hold(reader, VTKP_GEOMETRY, "lines/connectivity", ids, count);
        assert_ranges_hold(reader, VTKP_GEOMETRY, "lines/offsets", ends, CELLS);
        vtkp_reader_close(reader);
        vtkp_buffer_free(&file);
    }
}

TEST(one_wrong_count_before_the_cells_does_no_harm)
{
    static const char *const files[] = { MESH "CELLS 2 8\n1 1\n2 1 0\nCELL_TYPES 2\n1 3",
                                         MESH "CELLS 2 3\n1 1\n2 1 0\nCELL_TYPES 2\n1 3",
                                         MESH "CELL_TYPES 2\n1 3\nCELLS 5 5\n1 1\n2 1 0" };
    for (size_t i = 0; i < VTKP_COUNT_OF(files); i++)
        assert_memory_equal(values_of(files[i], strlen(files[i]), VTKP_GEOMETRY, "connectivity"),
                            ((const int32_t[]){ 1, 1, 0 }), 12);
}

TEST(a_short_field_among_the_point_data_is_field_data)
{
    static const char file[] = ROW "FIELD f 2\na 1 3 int\n1 2 3\nTIME 1 1 int\n7";
    assert_int_equal(*(int32_t *)values_of(file, sizeof file, VTKP_FIELD_DATA, "TIME"), 7);
    assert_int_equal(*(int32_t *)values_of(file, sizeof file, VTKP_POINT_DATA, "a"), 1);
}

TEST(damage_is_named_with_its_place)
{
    static const char *const cases[][2] = {
        { "# a comment\n", "at the start of a legacy file, but found 'a'" },
        { START "two titles\nASCII\n", "byte 33: expected ASCII or BINARY" },
        { IMAGE "DIMENSIONS 3 1\nORIGIN 0 0 0", "line 6: expected a whole number, but found 'ORI" },
        { IMAGE "SPACING 0,5 0,5 0,5", "line 5: expected a number, but found '0,5'" },
        { IMAGE "DIMENSIONS 3 2 1\nCELL_DATA 6", "line 6: it has data for 6 cells, but the geom" },
        { IMAGE "SCALARS a float", "line 5: SCALARS must follow POINT_DATA" },
        { IMAGE "POLYGONS 0 0", "line 5: POLYGONS is no part of this kind" },
        { ROW "SCALARS air speed float", "line 7: expected a data type such as float or int, but" },
        { ROW "SCALARS a float\n1 2", "line 8: the file ends after 2 of the 3 values of 'a'" },
        { ROW "SCALARS a float\n1 2\nVECTORS", "line 9: expected value 3 of the 3 of 'a', but" },
        { ROW "SCALARS a float\n1 2 3\n4", "line 9: expected a keyword" },
        { ROW "SCALARS a float\n1\n2,5\n3", "point array 'a': line 9: '2,5' is no Float32" },
        { ROW "SCALARS a float\n1 ******* 3", "line 8: '*******' is no Float32" },
        { ROW "SCALARS a float\n1 1e39 3", "line 8: '1e39' is no Float32" },
        { ROW "SCALARS a int\n1 2.5 3", "line 8: '2.5' is no Int32" },
        { ROW "SCALARS a short\n1 40000 3", "line 8: '40000' is no Int16" },
        { ROW "CELL_DATA 1\nSCALARS a int\n1",
          "line 8: it has 1 values, but the geometry calls for 2" },
        { ROW "SCALARS a int\n1\xC2\xA0"
              "2 3",
          "line 8: expected value 2 of the 3 of 'a', but found '\\xC2\\xA02'" },
        { ROW "FIELD f 2\na 1 3 int\n1 2 3\n", "line 10: the file ends before a name" },
        { ROW "FIELD f 1\na 1 3 string\nb\n", "'a': line 10: the file ends after 1 of 3 strings" },
        { ROW "FIELD f 1\na 2000000000 2000000000 int", "line 8: 'a' cannot have" },
        { MESH "CELLS 2 5\n1 0\n3 0 1\nCELL_TYPES", "line 9: cell 1 states 3 ids, but its list" },
        { MESH "CELLS 2 5\n1 0\n", "line 7: it states 2 cells in 5 numbers, but 1 in 2 follow" },
        { MESH "CELLS 1 2\n1 0\n", "line 9: the file has CELLS, but ends without CELL_TYPES" },
        { MESH "CELLS 1 2\n1 0\nCELL_TYPES 2 1 1", "line 9: there are 2 CELL_TYPES for 1 cells" },
        { MESH "CELLS 1 2\n1 0\nCELL_TYPES 1 300", "line 9: cell 0 has the unknown type 300" },
        { MESH "CELLS 1 3\n2 1 4\nCELL_TYPES 1 42", "line 9: cell 0 is a polyhedron, but its 2" },
        { MESH "CELLS 2 1\nOFFSETS int\n1 2\nCONNECTIVITY int\n0", "line 8: the offsets run from" },
        { START "ASCII\nDATASET STRUCTURED_GRID\nDIMENSIONS 1 1 1",
          "the file ends without POINTS" },
        { START "BINARY\nDATASET POLYDATA\nPOINTS 9000000000 float\nabc",
          "byte 75: 'points' needs 108000000000 bytes, but only 3 are left" },
        { START "BINARY\nDATASET POLYDATA\nPOINTS 1 char\nabc\xFF", "byte 74: expected a keyword" },
    };
    uint64_t digest;
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        ASSERT_FAILS(read_everything(context, cases[i][0], strlen(cases[i][0]), &digest),
                     VTKP_ERROR_DATA, cases[i][1]);
}

TEST(a_file_past_a_limit_is_refused)
{
    static const char table[] = START "ASCII\nDATASET TABLE\n";
    struct vtkp_buffer file = { .allocator = &usual_allocator };
    uint64_t digest;
    ASSERT_FAILS(read_everything(context, table, strlen(table), &digest), VTKP_ERROR_UNSUPPORTED,
                 "but found 'TABLE'");
    vtkp_print(&file, ROW "SCALARS %05000d float\n1 2 3", 1);
    ASSERT_FAILS(read_everything(context, file.bytes, file.size, &digest), VTKP_ERROR_UNSUPPORTED,
                 "line 7: a name has over 4096 characters");
    file.size = 0;
    vtkp_print(&file, ROW "SCALARS a float\n1 2 %0600d", 3);
    ASSERT_FAILS(read_everything(context, file.bytes, file.size, &digest), VTKP_ERROR_DATA,
                 "line 8: '0000");
    file.size = 0;
    vtkp_print(&file, ROW);
    for (int i = 0; i <= 100000; i++)
        vtkp_append_text(&file, "SCALARS a int\n1 2 3\n");
    ASSERT_FAILS(read_everything(context, file.bytes, file.size, &digest), VTKP_ERROR_UNSUPPORTED,
                 "over 100000 arrays");
    vtkp_buffer_free(&file);
}

static const char rich[] =
    START "ASCII\nDATASET UNSTRUCTURED_GRID\nFIELD f 2\nTIME 1 1 float 1\ns 1 1 string\nx\n"
          "POINTS 3 float\n0 0 0 1 1 1 2 2 2\nMETADATA\nCOMPONENT_NAMES\nx\ny\nz\n\n"
          "CELLS 2 8\n1 0\n5 1 3 0 1 2\nCELL_TYPES 2\n1 42\nCELL_DATA 2\nCOLOR_SCALARS c 1\n0 1\n";

static int note_progress(void *user, int64_t done, int64_t total)
{
    int64_t *latest = user;
    assert_true(done >= latest[0] && done <= total && (latest[1] == 0 || latest[1] == total));
    latest[0] = done;
    latest[1] = total;
    return 0;
}

TEST(converting_a_folder_survives_each_failed_allocation_and_has_one_progress)
{
    save("s1.vtk", rich);
    save("s2.vtk", rich);
    int64_t progress[2] = { 0, 0 };
    int status = VTKP_ERROR_MEMORY;
    for (int64_t call = 1; status != VTKP_OK; call++) {
        vtkp_context *counted;
        assert_int_equal(count_files(), 2);
        assert_int_equal(create_counted_context(&counted), VTKP_OK);
        vtkp_set_options(counted, "threads=1");
        vtkp_set_progress(counted, note_progress, progress);
        progress[0] = 0;
        ledger.calls_left = call;
        status = vtkp_convert(counted, ".", "run.vtu.series");
        ledger.calls_left = 0;
        vtkp_context_destroy(counted);
        assert_true(status == VTKP_OK || status == VTKP_ERROR_MEMORY);
        assert_int_equal(ledger.held, 0);
    }
    assert_true(progress[0] > 0 && progress[0] == progress[1]);
    assert_true(remove("run/run_0.vtu") == 0 && remove("run/run_1.vtu") == 0 && remove("run") == 0);
}

/* Stretches of nothing but numbers are jumped over, so a word must not pass for one there. */
TEST(a_word_of_the_letters_in_numbers_is_refused_wherever_it_lies)
{
    enum { VALUES = 6000 };
    static const char *const words[] = { "E+01", "e", "D5", "a", "ad", "An" };
    static char text[2 * VALUES + 256];
    for (size_t word = 0; word < VTKP_COUNT_OF(words); word++)
        for (int place = 0; place < VALUES; place += VALUES / 7) {
            int size = sprintf(
                text, "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\nPOINTS %d float\n",
                VALUES / 3);
            for (int i = 0; i < VALUES; i++)
                size += sprintf(text + size, "%s ", i == place ? words[word] : "1");
            vtkp_reader *reader;
            ASSERT_FAILS(vtkp_reader_open_memory(context, text, size, &reader), VTKP_ERROR_DATA,
                         "but found");
        }
}

RUN_TESTS(LISTED(a_word_of_the_letters_in_numbers_is_refused_wherever_it_lies),
          LISTED(decimals_round_as_in_the_c_library_also_beside_ties),
          LISTED(numbers_read_however_a_runtime_spells_them),
          LISTED(any_range_of_an_ascii_array_has_its_values),
          LISTED(any_range_of_the_cells_has_its_values_in_both_layouts),
          LISTED(one_wrong_count_before_the_cells_does_no_harm),
          LISTED(a_short_field_among_the_point_data_is_field_data),
          LISTED(damage_is_named_with_its_place), LISTED(a_file_past_a_limit_is_refused),
          LISTED(converting_a_folder_survives_each_failed_allocation_and_has_one_progress))
