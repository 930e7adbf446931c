/* vtkpress extract: one array becomes a raw file. */
#include <stdlib.h>

#include "array/type.h"
#include "base/words.h"
#include "cli/contents.h"
#include "cli/progress.h"
#include "io/file.h"
#include "io/folders.h"
#include "io/path.h"
#include "read/assemble.h"

#define EXTENT_FORM "X0,X1,Y0,Y1,Z0,Z1"

enum { PLACE, PART, EXTENT };

static int find_array(vtkp_reader *reader, const struct arguments *arguments, int64_t *array)
{
    const char *path = arguments->operands[0], *name = arguments->operands[1],
               *place = arguments->flags[PLACE];
    int wanted = place ? vtkp_find_word(PLACE_NAMES, place, strlen(place)) : -1, first = -1;
    if (place && wanted < 0)
        return complain(WRONG_USAGE, "--place takes " PLACE_NAMES ", not '%s'", place);
    for (int i = VTKP_POINT_DATA; i <= VTKP_GEOMETRY; i++) {
        /* VTK names the points with a capital. */
        int64_t found = vtkp_find_array(
            reader, i, i == VTKP_GEOMETRY && strcmp(name, "Points") == 0 ? "points" : name);
        if (found < 0 || (place && i != wanted) || (first >= 0 && i == VTKP_GEOMETRY))
            continue;
        if (first >= 0)
            return complain(WRONG_USAGE,
                            "%s: '%s' is both a %s and a %s array; choose with --place", path, name,
                            place_names[first], place_names[i]);
        first = i;
        *array = found;
    }
    return first >= 0 ? SUCCEEDED
                      : complain(FAILED, "%s: there is no array '%s'; vtkpress info lists them",
                                 path, name);
}

static int save(vtkp_context *context, const char *path, void *bytes, int64_t size)
{
    if (strcmp(path, "-") == 0)
        return fwrite(bytes, 1, (size_t)size, stdout) == (size_t)size ? SUCCEEDED : FAILED;
    const struct vtkp_buffer contents = { &(struct vtkp_allocator){ NULL, NULL, NULL }, bytes,
                                          (size_t)size, (size_t)size, false };
    struct vtkp_error *error = &context->error;
    int status = vtkp_provide_folders(path, &context->options, error);
    if (status == VTKP_OK)
        status = vtkp_save_text(path, &contents, vtkp_wants_sync(&context->options), error);
    return outcome_of(context, vtkp_blame(error, status, "%s", path));
}

static int parse_extent(const char *text, int64_t extent[6])
{
    const char *at = text;
    for (int bound = 0; bound < 6; bound++) {
        char *end;
        extent[bound] = strtoll(at, &end, 10);
        if (end == at || *end != (bound < 5 ? ',' : '\0') ||
            (bound % 2 && extent[bound] < extent[bound - 1]))
            return complain(WRONG_USAGE,
                            "--extent takes " EXTENT_FORM ", with no last index below its first, "
                            "not '%s'",
                            text);
        at = end + 1;
    }
    return SUCCEEDED;
}

/* As in a file, an extent counts points. Along an axis where it is flat, it selects one layer of
 * cells. As in VTK, that is the layer above it, or the one below at the end of the grid. */
static int find_box(vtkp_reader *reader, const struct vtkp_item *item,
                    const struct arguments *arguments, int64_t first[3], int64_t count[3])
{
    const char *path = arguments->operands[0];
    const int64_t *whole = reader->whole;
    int64_t extent[6];
    VTKP_TRY(parse_extent(arguments->flags[EXTENT], extent));
    if (!vtkp_is_structured(reader) || item->domain == VTKP_OF_FIELD || item->type == VTKP_STRING)
        return complain(WRONG_USAGE,
                        "%s: --extent needs numbers on a structured grid, which '%s' is not", path,
                        item->name);
    for (int64_t axis = 0; axis < 3; axis++) {
        const int64_t low = extent[2 * axis], high = extent[2 * axis + 1];
        if (low < whole[2 * axis] || high > whole[2 * axis + 1])
            return complain(WRONG_USAGE,
                            "%s: --extent reaches outside the file's, which along %c is %" PRId64
                            ",%" PRId64,
                            path, "xyz"[axis], whole[2 * axis], whole[2 * axis + 1]);
        const bool has_cells =
            item->domain == VTKP_OF_CELLS && whole[2 * axis] < whole[2 * axis + 1];
        first[axis] = low - (has_cells && low == whole[2 * axis + 1]);
        count[axis] = item->domain == VTKP_OF_AXIS && axis != item->list
                          ? 1
                          : high - low + !(has_cells && high > low);
    }
    return SUCCEEDED;
}

static int read_extent(vtkp_reader *reader, int64_t array, const struct arguments *arguments,
                       void **bytes, int64_t *size)
{
    vtkp_context *context = reader->context;
    struct vtkp_item *item = vtkp_item_at(reader, array);
    int64_t first[3] = { 0 }, count[3] = { 0 };
    const int type = vtkp_unit_type(item->type), unit = vtkp_type_size(type);
    VTKP_TRY(find_box(reader, item, arguments, first, count));
    const int64_t tuples = count[0] * count[1] * count[2];
    if (tuples > reader->disk_size / item->components)
        VTKP_TRY(outcome_of(context, vtkp_validate_sizes(reader, item)));
    *size = tuples * item->components * unit;
    *bytes = (uint64_t)*size <= SIZE_MAX ? vtkp_allocate(&context->allocator, (size_t)*size) : NULL;
    if (!*bytes)
        return complain(FAILED, "out of memory");
    const vtkp_array destination = vtkp_packed(type, *bytes, tuples, item->components);
    int status = vtkp_read_box(reader, array, first, count, &destination);
    if (status != VTKP_OK)
        vtkp_free(context, *bytes);
    return outcome_of(context, status);
}

static int extract_array(vtkp_context *context, vtkp_reader *reader,
                         const struct arguments *arguments)
{
    int64_t array = 0, size = 0;
    void *bytes = NULL;
    VTKP_TRY(find_array(reader, arguments, &array));
    name_progress(arguments->operands[1]);
    VTKP_TRY(arguments->flags[EXTENT]
                 ? read_extent(reader, array, arguments, &bytes, &size)
                 : outcome_of(context, vtkp_read_all(reader, array, &bytes, &size)));
#if VTKP_BIG_ENDIAN
    int type = facts_of(reader, array).type;
    if (vtkp_is_type(type))
        vtkp_swap_bytes(bytes, bytes, (size_t)size, (size_t)vtkp_type_size(type));
#endif
    int status = save(context, arguments->operands[2], bytes, size);
    vtkp_free(context, bytes);
    return status;
}

/* Returns the number of the only part that has a file, or -1 unless there is exactly one. */
static int64_t only_part(vtkp_reader *reader)
{
    int64_t only = -1, files = 0;
    for (int64_t part = 0; part < vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0); part++)
        if (vtkp_query_text(reader, VTKP_QUERY_PART_FILE, part) && files++ == 0)
            only = part;
    return files == 1 ? only : -1;
}

/* Goes down to the dataset that --part chooses, and extracts the array. `parts` has the numbers
 * that are not used yet. The recursion ends, since each level uses a number or goes from an index
 * to a part. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int descend(vtkp_context *context, vtkp_reader *reader, const char *parts,
                   const struct arguments *arguments)
{
    if (!*parts && (!is_collection(reader) ||
                    vtkp_find_array(reader, VTKP_FIELD_DATA, arguments->operands[1]) >= 0))
        return extract_array(context, reader, arguments);
    char *end = NULL;
    int64_t part = *parts ? strtoll(parts, &end, 10) : only_part(reader);
    if (end && (end == parts || (*end && *end != ',')))
        return complain(WRONG_USAGE, "--part takes numbers such as 3 or 3,0, not '%s'",
                        arguments->flags[PART]);
    if (!end && part < 0)
        return complain(WRONG_USAGE,
                        "%s: choose one of its parts with --part; vtkpress info lists them",
                        arguments->operands[0]);
    vtkp_reader *contents;
    VTKP_TRY(outcome_of(context, vtkp_reader_open_part(reader, part, &contents)));
    int status = descend(context, contents, end ? end + (*end == ',') : "", arguments);
    vtkp_reader_close(contents);
    return status;
}

/* Tells whether RAW could be a file that an index lists. If it is only the result of an earlier
 * run, there is no need to search a long series for it. A VTK extension is enough, since a damaged
 * step does not open. */
static bool may_be_listed(vtkp_context *context, const char *raw)
{
    struct vtkp_file_facts facts;
    if (vtkp_os_examine(raw, &facts) != 0 || facts.kind != VTKP_REGULAR_FILE)
        return false;
    vtkp_reader *reader;
    bool opens = vtkp_reader_open(context, raw, &reader) == VTKP_OK;
    vtkp_reader_close(reader);
    return opens ||
           vtkp_has_extension(raw, VTKP_SERIAL_EXTENSIONS "|" VTKP_PIECE_INDEX_EXTENSIONS
                                                          "|vtm|vtk|" VTKP_HDF5_EXTENSIONS);
}

/* Refuses a RAW that would overwrite one of the files below the index. The recursion ends, since an
 * index lists only files of an earlier vtkp_file_form. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int refuse_if_listed(vtkp_context *context, vtkp_reader *index, const char *raw)
{
    for (int64_t i = 0; i < vtkp_query_int(index, VTKP_QUERY_PART_COUNT, 0); i++) {
        if (!vtkp_query_text(index, VTKP_QUERY_PART_FILE, i) || vtkp_repeats_file(index, i))
            continue;
        vtkp_reader *part;
        if (vtkp_reader_open_part(index, i, &part) != VTKP_OK)
            return complain(WRONG_USAGE,
                            "%s: RAW may be one of the files that FILE lists, and not all of those "
                            "open (%s); choose another name",
                            raw, vtkp_message(context));
        int status =
            vtkp_is_same_file(part->file->input.identity, vtkp_identify(raw))
                ? complain(WRONG_USAGE,
                           "%s: RAW is one of the files that FILE lists; choose another name", raw)
                : refuse_if_listed(context, part, raw);
        vtkp_reader_close(part);
        VTKP_TRY(status);
    }
    return SUCCEEDED;
}

static int extract(vtkp_context *context, const struct arguments *arguments)
{
    const char *path = arguments->operands[0], *raw = arguments->operands[2],
               *parts = arguments->flags[PART];
    bool is_to_file = strcmp(raw, "-") != 0;
    if (is_to_file && vtkp_is_same_file(vtkp_identify(path), vtkp_identify(raw)))
        return complain(WRONG_USAGE, "%s: FILE and RAW are the same file", path);
    vtkp_reader *reader;
    VTKP_TRY(outcome_of(context, vtkp_reader_open(context, path, &reader)));
    int status = is_to_file && may_be_listed(context, raw) ? refuse_if_listed(context, reader, raw)
                                                           : SUCCEEDED;
    if (status == SUCCEEDED)
        status = descend(context, reader, parts ? parts : "", arguments);
    vtkp_reader_close(reader);
    return status;
}

const struct command extract_command = {
    .name = "extract",
    .usage = "FILE NAME RAW [--place " PLACE_NAMES "] [--part N[,M]] [--extent " EXTENT_FORM "]",
    .help =
        "  Writes an array's values little-endian, with pieces joined. Each string ends in a NUL,\n"
        "  and bits become bytes. RAW may be - for standard output. An extent counts points,\n"
        "  with both ends included, and selects the cells between them too.\n\n"
        "  vtkpress extract flow.pvtu pressure p.raw\n"
        "  vtkpress extract run.pvd points - --part 12\n"
        "  vtkpress extract cube.vti pressure plane.raw --extent 0,255,0,255,40,40\n",
    .operand_count = 3,
    .further_options = { VTKP_OPT_SYNC, VTKP_OPT_CREATE_FOLDERS },
    .flags = { [PLACE] = "place", [PART] = "part", [EXTENT] = "extent" },
    .run = extract,
};
