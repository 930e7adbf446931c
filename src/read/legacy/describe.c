/* Goes through the sections of a legacy file, and describes it as a dataset of one piece. */
#include <math.h>

#include "base/number.h"
#include "read/budget.h"
#include "read/legacy/array.h"
#include "read/legacy/attributes.h"
#include "read/legacy/cells.h"
#include "read/pieces.h"

static const char *const axes[] = { "x", "y", "z" };

/* ---- The geometry ---- */

static int take_geometry(struct vtkp_parser *parser, const char *name, int64_t components,
                         int64_t *tuples)
{
    struct vtkp_array_header header = { name, VTKP_GEOMETRY, .components = components };
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the number of points", &header.tuples));
    VTKP_TRY(vtkp_scan_type(parser, &header));
    if (!vtkp_is_type(header.type))
        return vtkp_refuse_word(parser->scanner, "a type of numbers");
    *tuples = header.tuples;
    return vtkp_take_array(parser, &header);
}

static int take_points(struct vtkp_parser *parser, int unused VTKP_UNUSED)
{
    return take_geometry(parser, "points", 3, &parser->piece.points);
}

static int take_coordinates(struct vtkp_parser *parser, int axis)
{
    return take_geometry(parser, axes[axis], 1, &(int64_t){ 0 });
}

/* DIMENSIONS has 3 numbers, and EXTENT has 6. */
static int take_extent(struct vtkp_parser *parser, int count)
{
    for (int64_t i = 0; i < count; i++) {
        int32_t number;
        VTKP_TRY(vtkp_scan_number(parser->scanner, "a whole number", VTKP_INT32, &number));
        if (count == 6) {
            parser->piece.extent[i] = number;
        } else if (number >= 0) {
            parser->piece.extent[2 * i] = 0;
            parser->piece.extent[2 * i + 1] = number - 1;
        } else {
            return vtkp_refuse_word(parser->scanner, "a number of points");
        }
    }
    return VTKP_OK;
}

static int take_frame(struct vtkp_parser *parser, int is_spacing)
{
    double *numbers = is_spacing ? parser->file->spacing : parser->file->origin;
    for (int axis = 0; axis < 3; axis++) {
        VTKP_TRY(vtkp_scan_number(parser->scanner, "a number", VTKP_FLOAT64, numbers + axis));
        if (!vtkp_is_finite(numbers[axis]))
            return vtkp_refuse_word(parser->scanner, "a finite number");
    }
    return VTKP_OK;
}

static int take_blanking(struct vtkp_parser *parser, int unused VTKP_UNUSED)
{
    struct vtkp_array_header header = { VTKP_GHOST_NAME, VTKP_POINT_DATA, .components = 1 };
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the number of points", &header.tuples));
    VTKP_TRY(vtkp_scan_type(parser, &header));
    if (header.type != VTKP_UINT8)
        return vtkp_refuse_word(parser->scanner, "unsigned_char");
    header.encoding = VTKP_AS_VISIBILITY;
    return vtkp_take_array(parser, &header);
}

/* Gives the number of points or cells, or INT64_MAX if that overflows. */
static int64_t count_tuples(const struct vtkp_parser *parser, int place)
{
    const struct vtkp_part *piece = &parser->piece;
    int64_t count = piece->has_extent ? 1 : place == VTKP_POINT_DATA ? piece->points : 0;
    for (int list = 0; place == VTKP_CELL_DATA && list < VTKP_MOST_CELL_LISTS; list++)
        count += piece->list_cells[list];
    for (int axis = 0; piece->has_extent && axis < 3; axis++) {
        const int64_t along = vtkp_points_along(piece->extent, axis);
        if (!vtkp_multiply(count, vtkp_place_length(along, place), &count))
            return INT64_MAX;
    }
    return count;
}

/* ---- The sections ---- */

static int begin_data(struct vtkp_parser *parser, int place)
{
    struct vtkp_scanner *scanner = parser->scanner;
    const bool is_first = parser->place == VTKP_FIELD_DATA;
    const char *noun = place == VTKP_POINT_DATA ? "points" : "cells";
    parser->place = place;
    VTKP_TRY(vtkp_scan_count(scanner, "the number of tuples", &parser->tuples));
    /* VTK checks only whichever of POINT_DATA and CELL_DATA comes first, so files get away with too
     * many tuples in the other. */
    if (is_first && parser->tuples > 0 && parser->tuples != count_tuples(parser, place))
        return VTKP_BAD_WORD(scanner,
                             "it has data for %" PRId64 " %s, but the geometry has %" PRId64,
                             parser->tuples, noun, count_tuples(parser, place));
    return VTKP_OK;
}

/* The kinds have their bits in the order of take_kind(). */
enum { IMAGE = 1, AXES = 2, GRID = 4, MESH = 8, SURFACE = 16, ANY_KIND = 31, IN_DATA = 32 };

/* A word belongs to the first section whose keyword it starts with, so TENSORS6 precedes
 * TENSORS. */
static const struct section {
    const char *keyword;
    int (*take)(struct vtkp_parser *parser, int argument);
    int argument;
    unsigned where;
} sections[] = {
    { "FIELD", vtkp_take_field_data, VTKP_ROLES, ANY_KIND | IN_DATA },
    { "SCALARS", vtkp_take_scalars, VTKP_ROLE_SCALARS, IN_DATA },
    { "VECTORS", vtkp_take_attribute, VTKP_ROLE_VECTORS, IN_DATA },
    { "NORMALS", vtkp_take_attribute, VTKP_ROLE_NORMALS, IN_DATA },
    { "TENSORS6", vtkp_take_symmetric_tensors, VTKP_ROLE_TENSORS, IN_DATA },
    { "TENSORS", vtkp_take_attribute, VTKP_ROLE_TENSORS, IN_DATA },
    { "TEXTURE_COORDINATES", vtkp_take_attribute, VTKP_ROLE_TEXTURE_COORDINATES, IN_DATA },
    { "GLOBAL_IDS", vtkp_take_attribute, VTKP_ROLE_GLOBAL_IDS, IN_DATA },
    { "PEDIGREE_IDS", vtkp_take_attribute, VTKP_ROLE_PEDIGREE_IDS, IN_DATA },
    { "EDGE_FLAGS", vtkp_take_attribute, VTKP_ROLES, IN_DATA },
    { "COLOR_SCALARS", vtkp_take_colours, VTKP_ROLE_SCALARS, IN_DATA },
    { "LOOKUP_TABLE", vtkp_pass_lookup_table, VTKP_ROLES, IN_DATA },
    { "POINT_DATA", begin_data, VTKP_POINT_DATA, ANY_KIND | IN_DATA },
    { "CELL_DATA", begin_data, VTKP_CELL_DATA, ANY_KIND | IN_DATA },
    { "POINTS", take_points, 0, GRID | MESH | SURFACE },
    { "DIMENSIONS", take_extent, 3, IMAGE | AXES | GRID },
    { "EXTENT", take_extent, 6, IMAGE | AXES | GRID },
    { "ORIGIN", take_frame, false, IMAGE },
    { "SPACING", take_frame, true, IMAGE },
    { "ASPECT_RATIO", take_frame, true, IMAGE },
    { "X_COORDINATE", take_coordinates, 0, AXES },
    { "Y_COORDINATE", take_coordinates, 1, AXES },
    { "Z_COORDINATE", take_coordinates, 2, AXES },
    { "BLANKING", take_blanking, 0, GRID },
    { "CELLS", vtkp_take_cells, 0, MESH },
    { "CELL_TYPES", vtkp_take_cell_types, 0, MESH },
    { "VERTICES", vtkp_take_cells, 0, SURFACE },
    { "LINES", vtkp_take_cells, 1, SURFACE },
    { "POLYGONS", vtkp_take_cells, 2, SURFACE },
    { "TRIANGLE_STRIPS", vtkp_take_cells, 3, SURFACE },
};

static int take_section(struct vtkp_parser *parser, unsigned kind)
{
    struct vtkp_scanner *scanner = parser->scanner;
    const bool is_in_data = parser->place != VTKP_FIELD_DATA;
    const struct section *section = sections, *end = sections + VTKP_COUNT_OF(sections);
    while (section < end && !vtkp_word_starts_with(scanner, section->keyword))
        section++;
    if (section == end)
        return vtkp_refuse_word(scanner, "a keyword after the values that the file announces");
    if (!(section->where & (is_in_data ? IN_DATA : kind)))
        return VTKP_BAD_WORD(scanner, "%s %s", section->keyword,
                             is_in_data                  ? "cannot follow POINT_DATA or CELL_DATA"
                             : section->where == IN_DATA ? "must follow POINT_DATA or CELL_DATA"
                                                         : "is no part of this kind of DATASET");
    /* A count that fills its fixed width follows the keyword without a blank. */
    const size_t length = strlen(section->keyword);
    if (vtkp_is_digit(scanner->word[length]))
        scanner->position = scanner->word_begin + (int64_t)length;
    return section->take(parser, section->argument);
}

/* ---- The whole file ---- */

static bool accept_header(struct vtkp_scanner *scanner)
{
    static const char mark[] = "\xEF\xBB\xBF";
    vtkp_scan_word(scanner);
    const size_t skipped = vtkp_word_starts_with(scanner, mark) ? strlen(mark) : 0;
    scanner->position = scanner->word_begin + (int64_t)skipped;
    return vtkp_accept_word(scanner, "#") && vtkp_accept_word(scanner, "vtk") &&
           vtkp_accept_word(scanner, "DataFile");
}

int vtkp_find_legacy_header(const struct vtkp_call *call, const struct vtkp_input *input,
                            bool *is_found)
{
    const struct vtkp_word_index no_index = { NULL };
    struct vtkp_scanner *scanner = vtkp_new_scanner(call, input, &no_index, 0);
    if (!scanner)
        return VTKP_OUT_OF_MEMORY(call->error);
    *is_found = accept_header(scanner);
    const int status = vtkp_scan_status(scanner, VTKP_OK);
    vtkp_release(call->allocator, scanner);
    return status;
}

static int take_first_lines(struct vtkp_parser *parser)
{
    struct vtkp_scanner *scanner = parser->scanner;
    if (!accept_header(scanner))
        return vtkp_refuse_word(scanner, "'# vtk DataFile Version' at the start of a legacy file");
    if (vtkp_words_in_line(scanner, 1) > 0 && vtkp_scan_word(scanner)) {
        const char *digits = scanner->word + strcspn(scanner->word, "0123456789");
        if (!*digits && vtkp_words_in_line(scanner, 1) > 0 && vtkp_scan_word(scanner))
            digits = scanner->word;
        parser->major_version = vtkp_is_digit(*digits) ? *digits - '0' : 0;
    }
    vtkp_pass_line(scanner);
    vtkp_pass_line(scanner); /* This is the title. */
    vtkp_scan_word(scanner);
    if (vtkp_word_starts_with(scanner, "BINARY"))
        return VTKP_OK;
    if (!vtkp_word_starts_with(scanner, "ASCII"))
        return vtkp_refuse_word(scanner, "ASCII or BINARY, after one line with a title");
    /* Counting words is about as fast as expanding bytes. */
    parser->file->parsed_size = parser->file->input.size / VTKP_PRICE_OF_STEP;
    return vtkp_index_words(scanner->call, parser->file, &parser->legacy->index);
}

static int take_kind(struct vtkp_parser *parser, unsigned *bit)
{
    static const char *const names[][2] = { { "STRUCTURED_POINTS", "ImageData" },
                                            { "RECTILINEAR_GRID", "RectilinearGrid" },
                                            { "STRUCTURED_GRID", "StructuredGrid" },
                                            { "UNSTRUCTURED_GRID", "UnstructuredGrid" },
                                            { "POLYDATA", "PolyData" } };
    struct vtkp_scanner *scanner = parser->scanner;
    struct vtkp_input_file *file = parser->file;
    vtkp_scan_word(scanner);
    if (vtkp_word_starts_with(scanner, "FIELD"))
        return VTKP_FAIL_AT_WORD(scanner, VTKP_ERROR_UNSUPPORTED,
                                 "a FIELD without a DATASET cannot be read");
    if (!vtkp_word_starts_with(scanner, "DATASET"))
        return vtkp_refuse_word(scanner, "DATASET");
    vtkp_scan_word(scanner);
    for (size_t i = 0; i < VTKP_COUNT_OF(names); i++)
        if (vtkp_word_starts_with(scanner, names[i][0])) {
            file->kind = vtkp_find_kind(file->type_name = names[i][1]);
            *bit = 1U << i;
            return VTKP_OK;
        }
    vtkp_refuse_word(scanner, "STRUCTURED_POINTS, RECTILINEAR_GRID, STRUCTURED_GRID, "
                              "UNSTRUCTURED_GRID or POLYDATA");
    return scanner->call->error->status =
               scanner->word_length > 0 ? VTKP_ERROR_UNSUPPORTED : VTKP_ERROR_DATA;
}

/* Fails unless the file has this array of the geometry, and notes how many values it needs. As in
 * VTK, a flat axis without coordinates lies at 0. */
static int require_geometry(struct vtkp_parser *parser, const char *name, int64_t tuples,
                            const char *keyword)
{
    struct vtkp_legacy_array *array = vtkp_legacy_array_of(parser, VTKP_GEOMETRY, name);
    const bool is_axis = parser->file->kind->flags & VTKP_HAS_COORDINATES;
    if (count_tuples(parser, VTKP_POINT_DATA) == 0)
        return VTKP_OK;
    if (array && !vtkp_multiply(tuples, is_axis ? 1 : 3, &array->least_count))
        array->least_count = INT64_MAX;
    if (array)
        return VTKP_OK;
    if (!is_axis || tuples > 1)
        return VTKP_BAD_WORD(parser->scanner, "the file ends without %s", keyword);
    return vtkp_take_array(
        parser, &(struct vtkp_array_header){ name, VTKP_GEOMETRY, VTKP_FLOAT32, .components = 1 });
}

/* An array that is too short fails when it is read, so that the others can still be had. */
static int require_sizes(struct vtkp_parser *parser)
{
    static const char *const keywords[] = { "X_COORDINATES", "Y_COORDINATES", "Z_COORDINATES" };
    const unsigned flags = parser->file->kind->flags;
    for (const struct vtkp_map_entry *at = parser->piece.arrays.first; at; at = at->next) {
        const struct vtkp_declaration *declaration = at->value;
        struct vtkp_legacy_array *array = (struct vtkp_legacy_array *)declaration->handle;
        if (at->number <= VTKP_CELL_DATA &&
            !vtkp_multiply(count_tuples(parser, at->number), declaration->components,
                           &array->least_count))
            array->least_count = INT64_MAX;
    }
    for (int axis = 0; flags & VTKP_HAS_COORDINATES && axis < 3; axis++)
        VTKP_TRY(require_geometry(parser, axes[axis], vtkp_points_along(parser->piece.extent, axis),
                                  keywords[axis]));
    return flags & VTKP_HAS_POINTS
               ? require_geometry(parser, "points", count_tuples(parser, VTKP_POINT_DATA), "POINTS")
               : VTKP_OK;
}

static int parse(struct vtkp_parser *parser)
{
    struct vtkp_input_file *file = parser->file;
    struct vtkp_part *piece = &parser->piece;
    unsigned kind = 0;
    VTKP_TRY(take_first_lines(parser));
    VTKP_TRY(take_kind(parser, &kind));
    piece->has_extent = file->kind->flags & VTKP_HAS_EXTENT;
    while (vtkp_scan_word(parser->scanner))
        VTKP_TRY(take_section(parser, kind));
    VTKP_TRY(require_sizes(parser));
    if (kind == MESH)
        VTKP_TRY(vtkp_finish_cells(parser));
    if (piece->has_extent)
        piece->points = 0;
    file->form = VTKP_SERIAL;
    file->compressor = vtkp_codec_none.name;
    file->has_old_node_order = parser->major_version < 5;
    vtkp_append(&file->parts, piece, sizeof *piece);
    return vtkp_buffer_status(&file->parts, parser->scanner->call->error);
}

static int describe(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    struct vtkp_legacy_file *legacy = file->state = vtkp_arena_take(&file->arena, sizeof *legacy);
    struct vtkp_parser parser = { legacy ? vtkp_new_scanner(call, &file->input, &legacy->index, 0)
                                         : NULL,
                                  file,
                                  legacy,
                                  { .time = (double)NAN, .extent = { 0, -1, 0, -1, 0, -1 } },
                                  .place = VTKP_FIELD_DATA };
    if (!parser.scanner)
        return VTKP_OUT_OF_MEMORY(call->error);
    const int status = vtkp_scan_status(parser.scanner, parse(&parser));
    vtkp_release(call->allocator, parser.scanner);
    return status;
}

static int visit_arrays(const struct vtkp_input_file *file,
                        int (*visit)(void *state, const void *handle), void *state)
{
    const struct vtkp_legacy_file *legacy = file->state;
    for (const struct vtkp_legacy_array *array = legacy->arrays; array; array = array->next)
        VTKP_TRY(visit(state, array));
    return VTKP_OK;
}

const struct vtkp_backend vtkp_legacy_backend = { .signature = "#",
                                                  .describe = describe,
                                                  .open_array = vtkp_open_legacy_array,
                                                  .visit_arrays = visit_arrays };
