/* Files that are cut short, damaged or made to hurt. */
#include "digest.h"
#include "scenes.h"

#include <sys/stat.h>

/* It reads from a copy of exactly that size, so that a sanitizer sees any read beyond the end. */
static int digest_of(const char *bytes, size_t size, uint64_t *digest)
{
    char *copy = memcpy(malloc(size + !size), bytes, size);
    vtkp_reader *reader;
    int status = vtkp_reader_open_memory(context, copy, (int64_t)size, &reader);
    if (status == VTKP_OK)
        status = digest_arrays(context, reader, digest);
    vtkp_reader_close(reader);
    free(copy);
    return status;
}

static void assert_fails_or_is_right(const char *bytes, size_t size, uint64_t expected)
{
    uint64_t digest = expected;
    int status = digest_of(bytes, size, &digest);
    assert_true(status == VTKP_OK ? digest == expected : status == VTKP_ERROR_DATA);
}

TEST(a_cut_anywhere_gives_an_error_or_the_right_values)
{
    static const char *const forms[] = { "block-size=50", "encoding=base64", "encoding=inline",
                                         "codec=none",    "encoding=base64", "encoding=raw",
                                         "encoding=ascii" };
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        struct bytes file = written(owned(make_scene(context, (int)i % SCENES, 2)));
        uint64_t whole = 0;
        ASSERT_OK(digest_of(file.data, file.size, &whole));
        for (size_t size = 0; size < file.size; size++)
            assert_fails_or_is_right(file.data, size, whole);
    }
}

TEST(damage_to_compressed_data_gives_an_error_or_the_right_values)
{
    static const char *const forms[] = { "block-size=50", "header-type=uint32 level=6",
                                         "encoding=base64",
                                         VTKP_HAVE_LZMA ? "codec=lzma encoding=raw level=1" : "" };
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        struct bytes file =
            written(image_of(vtkp_packed(VTKP_INT16, pattern_of(SMOOTH, 2, 170), 85, 1)));
        uint64_t whole = 0;
        ASSERT_OK(digest_of(file.data, file.size, &whole));
        for (char *at = (char *)appended_array(file, "values"); at < file.data + file.size; at++)
            for (int bit = 0; bit < 8; bit++) {
                *at = (char)(*at ^ 1 << bit);
                assert_fails_or_is_right(file.data, file.size, whole);
                *at = (char)(*at ^ 1 << bit);
            }
    }
}

TEST(the_closing_tags_do_not_pass_for_lost_values)
{
    ASSERT_OK(vtkp_set_options(context, "codec=none"));
    struct bytes file =
        written(image_of(vtkp_packed(VTKP_UINT8, "values that end in a space \n", 28, 1)));
    char *values = (char *)appended_array(file, "values") + 8;
    void *bytes;
    int64_t size;
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_memory(context, file.data, values + 28 - file.data, &reader));
    ASSERT_OK(vtkp_read_all(reader, 0, &bytes, &size));
    assert_memory_equal(bytes, "values that end in a space \n", 28);
    vtkp_free(context, bytes);
    vtkp_reader_close(reader);
    memmove(values, values + 8, strlen(values + 8));
    ASSERT_FAILS(digest_of(file.data, file.size - 8, &(uint64_t){ 0 }), VTKP_ERROR_DATA,
                 "cut short or damaged");
}

#define IMAGE_WITH(root, extent, arrays)                                                           \
    "<VTKFile type='ImageData' " root "><ImageData><Piece Extent='" extent "'><PointData>" arrays  \
    "</PointData></Piece></ImageData></VTKFile>"
#define ARRAY(attributes, text) "<DataArray Name='a' " attributes ">" text "</DataArray>"
#define ZLIB "compressor='vtkZLibDataCompressor'"
#define PAIR "0 1 0 0 0 0"
#define HUGE_EXTENT "0 99999 0 99999 0 99999"

static void assert_text_fails(const char *text, int status, const char *words)
{
    ASSERT_FAILS(digest_of(text, strlen(text), &(uint64_t){ 0 }), status, words);
}

/* The sizes here would take terabytes, so an attempt to allocate them would show. */
TEST(each_fault_is_named)
{
    static const char *const cases[][2] = {
        { "", "the file is empty" },
        { "# vtk DataFile Version 3.0", "ends before ASCII or BINARY" },
        { "<html/>", "not a VTK XML file" },
        { "<VTKFile type='ImageData'/>", "no such element" },
        { "<VTKFile type='ImageData'>\n<a></b>", "line 2, column 6: mismatched tag" },
        { IMAGE_WITH("compressor='gzip'", PAIR, ""), "compressor=\"gzip\"" },
        { IMAGE_WITH("", "0 1 0 0", ""), "is not 6 whole numbers" },
        { IMAGE_WITH("", "0 2000000000 0 2000000000 0 2000000000", ""), "overflows" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Float16'", "1 2")),
          "point array 'a': type=\"Float16\"" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Int8' NumberOfComponents='-1'", "")),
          "is not a count" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Int8'", "1 128")), "value 1, '128', is no Int8" },
        { IMAGE_WITH("", PAIR, ARRAY("type='UInt32'", "-1 2")), "is no UInt32" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Int32'", "1.5 2")), "is no Int32" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Float32'", "1 2,5")), "'2,5', is no Float32" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Float32'", "1 1e40")), "is no Float32" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Bit'", "1 2")), "is no Bit" },
        { IMAGE_WITH("", PAIR, ARRAY("type='String'", "97 0 98")),
          "it has 1 values, but the XML calls for 2" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Int8' offset='0'", "")), "no appended data" },
        { IMAGE_WITH("", PAIR, ARRAY("type='Int8' format='binary'", "AgAAAA*C")),
          "the base64 is damaged" },
        { IMAGE_WITH("", HUGE_EXTENT, ARRAY("type='Int64'", "1 2")), "it has 2 values" },
        { IMAGE_WITH("", HUGE_EXTENT, ARRAY("type='Int64' format='binary'", "/////w==")),
          "its data needs 4294967295 bytes" },
        { IMAGE_WITH(ZLIB, HUGE_EXTENT, ARRAY("type='Int64' format='binary'", "/////wAAAHAAAAAA")),
          "its header needs" },
        { IMAGE_WITH(ZLIB, HUGE_EXTENT,
                     ARRAY("type='Int64' format='binary'", "AQAAAAAAAHAAAAAAAwAAAA==AAAA")),
          "block 0 of 1 cannot expand from 3" },
        { "<VTKFile type='ImageData'><ImageData><Piece Extent='0 0 0 0 0 0'><PointData>" ARRAY(
              "type='Int8'", "1") "</PointData></Piece><Piece Extent='99999 99999 99999 99999 9999 "
                                  "9999'/></ImageData></VTKFile>",
          "gap" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        assert_text_fails(cases[i][0], VTKP_ERROR_DATA, cases[i][1]);
}

TEST(what_is_beyond_the_reader_is_not_called_damage)
{
    assert_text_fails("<VTKFile type='Table'><Table/></VTKFile>", VTKP_ERROR_UNSUPPORTED,
                      "type Table cannot be read");
    assert_text_fails("<!DOCTYPE a [<!ENTITY b 'bb'>]><VTKFile/>", VTKP_ERROR_UNSUPPORTED,
                      "declares entities");
}

static struct bytes repeated(const char *start, const char *middle, size_t count, const char *end)
{
    struct bytes text = { test_memory(strlen(start) + count * strlen(middle) + strlen(end) + 1),
                          0 };
    append_to_bytes(&text, start, (int64_t)strlen(start));
    while (count-- > 0)
        append_to_bytes(&text, middle, (int64_t)strlen(middle));
    append_to_bytes(&text, end, (int64_t)strlen(end));
    return text;
}

TEST(xml_beyond_the_limits_is_refused)
{
    struct bytes deep = repeated("", "<a>", 129, ""),
                 wide = repeated("<a>", "<b/>", 4000000, "</a>");
    ASSERT_FAILS(digest_of(deep.data, deep.size, NULL), VTKP_ERROR_UNSUPPORTED,
                 "nested over 128 deep");
    ASSERT_FAILS(digest_of(wide.data, wide.size, NULL), VTKP_ERROR_UNSUPPORTED,
                 "over 4000000 elements");
}

static void save_index(const char *path, const char *type, const char *entry, size_t count)
{
    char start[100], end[100];
    (void)snprintf(start, sizeof start, "<VTKFile type='%s'><%s>", type, type);
    (void)snprintf(end, sizeof end, "</%s></VTKFile>", type);
    save(path, repeated(start, entry, count, end).data);
}

TEST(indexes_that_loop_multiply_or_would_hang_are_refused)
{
    save("leaf.vti", IMAGE_WITH("", PAIR, ""));
    assert_int_equal(mkfifo("pipe.vti", 0666), 0);
    save_index("self.vtm", "vtkMultiBlockDataSet", "<DataSet file='./self.vtm'/>", 1);
    save_index("self.pvti", "PImageData", "<Piece Source='self.pvti'/>", 1);
    save_index("a.pvd", "Collection", "<DataSet file='b.vtm'/>", 1);
    save_index("b.vtm", "vtkMultiBlockDataSet", "<DataSet file='a.pvd'/>", 1);
    save_index("mixed.pvtu", "PUnstructuredGrid", "<Piece Source='leaf.vti'/>", 1);
    save_index("hang.pvd", "Collection", "<DataSet file='pipe.vti'/>", 1);
    save_index("many.pvti", "PImageData", "<Piece Source='leaf.vti'/>", 100000);
    save_index("empty.vtm", "vtkMultiBlockDataSet", "<DataSet/>", 1000);
    save_index("many.pvd", "Collection", "<DataSet file='empty.vtm'/>", 1000);
    static const struct {
        const char *path;
        int status;
        const char *words;
    } cases[] = {
        { "self.vtm", VTKP_ERROR_DATA, "includes itself" },
        { "self.pvti", VTKP_ERROR_DATA, "includes itself" },
        { "a.pvd", VTKP_ERROR_DATA, "a Collection cannot be part of a vtkMultiBlockDataSet" },
        { "mixed.pvtu", VTKP_ERROR_DATA, "ImageData cannot be part of a PUnstructuredGrid" },
        { "hang.pvd", VTKP_ERROR_IO, "not a regular file" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        ASSERT_FAILS(vtkp_convert(context, cases[i].path, cases[i].path), cases[i].status,
                     cases[i].words);

    /* A conversion takes each file once, but a reader would have to take it every time. */
    ASSERT_OK(vtkp_convert(context, "many.pvti", "many.pvti"));
    ASSERT_OK(vtkp_convert(context, "many.pvd", "many.pvd"));
    vtkp_reader *reader, *part = NULL;
    ASSERT_FAILS(vtkp_reader_open(context, "many.pvti", &reader), VTKP_ERROR_UNSUPPORTED,
                 "again and again");
    int status = vtkp_reader_open(context, "many.pvd", &reader);
    for (int64_t i = 0; status == VTKP_OK; i++) {
        status = vtkp_reader_open_part(reader, i, &part);
        vtkp_reader_close(part);
    }
    vtkp_reader_close(reader);
    ASSERT_FAILS(status, VTKP_ERROR_UNSUPPORTED, "again and again");
}

RUN_TESTS(LISTED(a_cut_anywhere_gives_an_error_or_the_right_values),
          LISTED(damage_to_compressed_data_gives_an_error_or_the_right_values),
          LISTED(the_closing_tags_do_not_pass_for_lost_values), LISTED(each_fault_is_named),
          LISTED(what_is_beyond_the_reader_is_not_called_damage),
          LISTED(xml_beyond_the_limits_is_refused),
          LISTED(indexes_that_loop_multiply_or_would_hang_are_refused))
