/* A staged series says what a direct one does, and a dataset reads as its file does. */
#include "block/digest.h"
#include "steps.h"

static void note(struct vtkp_digest *digest, const void *bytes, int64_t size)
{
    *digest = vtkp_digest_bytes(*digest, bytes, (size_t)size);
}

static void note_text(struct vtkp_digest *digest, const char *text)
{
    note(digest, text ? text : "", text ? (int64_t)strlen(text) : 0);
}

static void note_array(struct vtkp_digest *digest, vtkp_reader *reader, int64_t array)
{
    void *bytes;
    int64_t size;
    ASSERT_OK(vtkp_read_all(reader, array, &bytes, &size));
    note(digest, bytes, size);
    vtkp_free(context, bytes);
    for (int fact = VTKP_QUERY_ARRAY_PLACE; fact <= VTKP_QUERY_ARRAY_ROLES; fact++)
        note(digest, &(int64_t){ vtkp_query_int(reader, fact, array) }, 8);
    for (int fact = VTKP_QUERY_ARRAY_ERROR_BOUND; fact <= VTKP_QUERY_ARRAY_MAX_ERROR; fact++)
        note(digest, &(double){ vtkp_query_real(reader, fact, array) }, 8);
    note_text(digest, vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array));
    note_text(digest, vtkp_query_text(reader, VTKP_QUERY_ARRAY_ERROR_MODE, array));
    note_text(digest, vtkp_query_component_name(reader, array, 1));
}

/* It covers the values, their bounds and the tree, but not the order of the arrays. It closes the
 * reader. NOLINTNEXTLINE(misc-no-recursion) */
static uint64_t digest_of(vtkp_reader *reader, bool with_extent)
{
    struct vtkp_digest digest = { { 0, 0 } };
    const char *kind = vtkp_query_text(reader, VTKP_QUERY_KIND, 0);
    const bool is_index = strstr(kind, "MultiBlock") || strstr(kind, "Collection");
    note_text(&digest, kind);
    for (int64_t i = 0; !is_index && i < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0); i++) {
        struct vtkp_digest term = { { 0, 0 } };
        note_array(&term, reader, i);
        vtkp_add_digest(&digest, term);
    }
    for (int i = 0; with_extent && i < 6; i++)
        note(&digest, &(int64_t){ vtkp_query_int(reader, VTKP_QUERY_EXTENT, i) }, 8);
    for (int64_t i = 0; is_index && i < vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0); i++) {
        vtkp_reader *part;
        note(&digest, &(double){ vtkp_query_real(reader, VTKP_QUERY_PART_TIME, i) }, 8);
        if (!vtkp_query_text(reader, VTKP_QUERY_PART_FILE, i))
            continue;
        ASSERT_OK(vtkp_reader_open_part(reader, i, &part));
        note(&digest, &(uint64_t){ digest_of(part, with_extent) }, 8);
    }
    vtkp_reader_close(reader);
    return digest.words[0];
}

/* The file of a box has its corner as its origin, while its dataset may have a first index. */
static bool has_same_extents(const char *format)
{
    return strcmp(format, ".vthb") != 0;
}

static uint64_t digest_of_file(const char *stem, int number, const char *format)
{
    char path[64];
    vtkp_reader *reader;
    (void)snprintf(path, sizeof path, "%s%d%s", stem, number, format);
    ASSERT_OK(vtkp_reader_open(context, path, &reader));
    return digest_of(reader, has_same_extents(format));
}

/* VTK compares the values too, but knows nothing of the bounds that the files state. */
TEST(staged_series_state_what_direct_ones_do)
{
    for (int i = 0; VTKP_HAVE_EXPAT && i < staging_count; i++) {
        if (ranks > 2 && !strstr(stagings[i].solver, "error"))
            continue;
        write_both(&stagings[i], i);
        if (rank == i % ranks && digest_of_file("direct", i, stagings[i].format) !=
                                     digest_of_file("staged", i, stagings[i].format))
            fail_msg("staging %d differs", i);
    }
}

TEST(a_dataset_reads_as_its_file)
{
    static const char *const formats[KINDS] = { ".vti", ".vtr", ".vts",  ".vtu", ".vtp",
                                                ".vti", ".vtm", ".vthb", ".vtu" };
    for (int kind = 0; VTKP_HAVE_EXPAT && rank == 0 && kind < KINDS; kind++) {
        char path[32];
        vtkp_dataset *dataset = make_step(kind, 1);
        if (kind < FIRST_COMPOSITE)
            ASSERT_OK(vtkp_set_array_options(dataset, VTKP_POINT_DATA, "pressure", "store=native"));
        if (kind == FLAT_MESH)
            ASSERT_OK(vtkp_set_array_options(dataset, VTKP_GEOMETRY, "points", "rel-error=0"));
        (void)snprintf(path, sizeof path, "whole%d%s", kind, formats[kind]);
        ASSERT_OK(vtkp_write(context, dataset, path));
        if (digest_of(reader_of(dataset), has_same_extents(formats[kind])) !=
            digest_of_file("whole", kind, formats[kind]))
            fail_msg("%s differs", path);
    }
    vtkp_reader *reader;
    ASSERT_REFUSED(vtkp_reader_open_dataset(context, NULL, &reader), "the dataset is NULL");
    assert_null(reader);
}

RUN_ON_SIDES(TOGETHER(staged_series_state_what_direct_ones_do),
             TOGETHER(a_dataset_reads_as_its_file))
