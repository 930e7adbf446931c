#include "read/legacy/parser.h"

#include <stdio.h>

/* Arrays that repeat a name count too, so this is above the limit for a dataset. */
enum { MOST_ARRAYS = 100000 };

int vtkp_scan_type(struct vtkp_parser *parser, struct vtkp_array_header *header)
{
    /* The first name that the word starts with counts. Of the vtktype names, only meshio writes
     * those of under 64 bits. */
    static const struct {
        const char *name;
        int type, stored_type;
    } types[] = {
        { "float", VTKP_FLOAT32, 0 },
        { "double", VTKP_FLOAT64, 0 },
        { "int", VTKP_INT32, 0 },
        { "unsigned_int", VTKP_UINT32, 0 },
        { "char", VTKP_INT8, 0 },
        { "signed_char", VTKP_INT8, 0 },
        { "unsigned_char", VTKP_UINT8, 0 },
        { "short", VTKP_INT16, 0 },
        { "unsigned_short", VTKP_UINT16, 0 },
        { "long", VTKP_INT64, 0 },
        { "unsigned_long", VTKP_UINT64, 0 },
        { "vtkIdType", VTKP_INT64, VTKP_INT32 },
        { "vtktypeint64", VTKP_INT64, 0 },
        { "vtktypeuint64", VTKP_UINT64, 0 },
        { "vtktypeint32", VTKP_INT32, 0 },
        { "vtktypeuint32", VTKP_UINT32, 0 },
        { "vtktypeint16", VTKP_INT16, 0 },
        { "vtktypeuint16", VTKP_UINT16, 0 },
        { "vtktypeint8", VTKP_INT8, 0 },
        { "vtktypeuint8", VTKP_UINT8, 0 },
        { "bit", VTKP_BIT, 0 },
        { "string", VTKP_STRING, 0 },
        { "utf8_string", VTKP_STRING, 0 },
        { "variant", VTKP_STRING, 0 },
    };
    struct vtkp_scanner *scanner = parser->scanner;
    size_t i = 0;
    vtkp_scan_word(scanner);
    while (i < VTKP_COUNT_OF(types) && !vtkp_word_starts_with(scanner, types[i].name))
        i++;
    if (i == VTKP_COUNT_OF(types))
        return vtkp_refuse_word(scanner, "a data type such as float or int");
    header->type = types[i].type;
    header->stored_type = types[i].stored_type;
    if (header->type == VTKP_STRING)
        header->encoding = vtkp_word_starts_with(scanner, "variant") ? VTKP_AS_VARIANTS
                           : vtkp_is_ascii(parser)                   ? VTKP_AS_LINES
                                                                     : VTKP_AS_COUNTED;
    if (header->type == VTKP_BIT && vtkp_is_ascii(parser)) {
        header->stored_type = VTKP_INT32;
        header->encoding = VTKP_AS_FLAGS;
    }
    return VTKP_OK;
}

int vtkp_add_legacy_array(struct vtkp_parser *parser, struct vtkp_legacy_array model,
                          struct vtkp_legacy_array **array)
{
    if (++parser->file->elements > MOST_ARRAYS)
        return VTKP_FAIL_AT_WORD(parser->scanner, VTKP_ERROR_UNSUPPORTED, "it has over %d arrays",
                                 MOST_ARRAYS);
    if (!(*array = vtkp_arena_take(&parser->file->arena, sizeof model)))
        return VTKP_OUT_OF_MEMORY(parser->scanner->call->error);
    model.next = parser->legacy->arrays;
    **array = model;
    parser->legacy->arrays = *array;
    return VTKP_OK;
}

static int pass_words(struct vtkp_parser *parser, const char *name, bool may_be_short,
                      struct vtkp_word_run *run)
{
    struct vtkp_scanner *scanner = parser->scanner;
    const int64_t count = run->count;
    VTKP_TRY(vtkp_pass_numbers(scanner->index, scanner->input, &scanner->window, run,
                               scanner->call->error));
    scanner->position = run->end;
    if (run->count == count || may_be_short)
        return VTKP_OK;
    if (!vtkp_scan_word(scanner))
        return VTKP_BAD_WORD(
            scanner, "the file ends after %" PRId64 " of the %" PRId64 " values of '%.100s'",
            run->count, count, name);
    char expected[200];
    (void)snprintf(expected, sizeof expected, "value %" PRId64 " of the %" PRId64 " of '%.100s'",
                   run->count + 1, count, name);
    return vtkp_refuse_word(scanner, expected);
}

int vtkp_pass_values(struct vtkp_parser *parser, const char *name, bool may_be_short,
                     struct vtkp_legacy_array *array)
{
    struct vtkp_scanner *scanner = parser->scanner;
    struct vtkp_word_run *run = &array->run;
    const bool is_text = array->type == VTKP_STRING;
    array->header = scanner->word_begin;
    if (run->count > 0 && (is_text || !vtkp_is_ascii(parser)))
        vtkp_pass_line(scanner);
    run->begin = scanner->position;
    if (is_text) {
        const int status = vtkp_scan_strings(scanner, array, NULL);
        run->end = scanner->position;
        parser->file->parsed_size += run->end - run->begin;
        return vtkp_blame(scanner->call->error, status, "'%.100s'", name);
    }
    if (vtkp_is_ascii(parser))
        return pass_words(parser, name, may_be_short, run);
    const int64_t left = scanner->input->size - run->begin,
                  size = array->type == VTKP_BIT ? vtkp_divide_up(run->count, 8)
                                                 : run->count * vtkp_type_size(array->type);
    if (size > left)
        return VTKP_BAD_WORD(scanner,
                             "'%.100s' needs %" PRId64 " bytes, but only %" PRId64
                             " are left; the file is cut short or damaged",
                             name, size, left);
    scanner->position = run->end = run->begin + size;
    return VTKP_OK;
}

int vtkp_declare_legacy_array(struct vtkp_parser *parser, const struct vtkp_array_header *header,
                              const struct vtkp_legacy_array *array,
                              struct vtkp_declaration **declaration)
{
    const int place = header->place;
    struct vtkp_part *part = place == VTKP_FIELD_DATA ? &parser->file->whole : &parser->piece;
    struct vtkp_declaration *made = vtkp_declare(parser->file, part, place, header->name);
    if (!(*declaration = made))
        return VTKP_OUT_OF_MEMORY(parser->scanner->call->error);
    *made = (struct vtkp_declaration){ .number = made->number,
                                       .type = header->type,
                                       .components = header->components,
                                       .tuples = header->tuples,
                                       .roles = made->roles,
                                       .handle = array };
    if (place > VTKP_CELL_DATA)
        return VTKP_OK;
    made->roles |= header->roles & ~parser->taken_roles[place];
    parser->taken_roles[place] |= header->roles;
    /* VTK takes the ghost levels of an old file for ghost flags, but only those in a FIELD. */
    made->holds_ghost_levels = parser->major_version < 4 && header->type == VTKP_UINT8 &&
                               header->components == 1 && !header->roles &&
                               strcmp(header->name, "vtkGhostLevels") == 0;
    return VTKP_OK;
}

/* Takes a keyword only if so many words follow it in its line, as an array may have that name. */
static bool accept_line(struct vtkp_scanner *scanner, const char *keyword, int words)
{
    const int64_t position = scanner->position;
    if (vtkp_accept_word(scanner, keyword) && vtkp_words_in_line(scanner, words + 1) == words)
        return true;
    scanner->position = position;
    return false;
}

/* Each component has a line, which is blank if it has no name. */
static int take_component_names(struct vtkp_parser *parser, struct vtkp_declaration *declaration)
{
    struct vtkp_scanner *scanner = parser->scanner;
    struct vtkp_arena *arena = &parser->file->arena;
    vtkp_pass_line(scanner);
    for (int component = 0; component < declaration->components; component++) {
        const int words = vtkp_words_in_line(scanner, 2);
        const char *name = NULL;
        if (scanner->position == scanner->input->size || scanner->failure.status != VTKP_OK)
            return VTKP_BAD_WORD(scanner, "the file ends within COMPONENT_NAMES");
        if (words > 1)
            return VTKP_OK;
        if (words == 1) {
            VTKP_TRY(vtkp_scan_name(scanner, arena, &name));
            struct vtkp_map_entry *entry =
                vtkp_map_add(&declaration->component_names, arena, component, "");
            if (!entry)
                return VTKP_OUT_OF_MEMORY(scanner->call->error);
            entry->value = (void *)name;
        }
        vtkp_pass_line(scanner);
    }
    return VTKP_OK;
}

/* Passes over the keys of an INFORMATION block. A key has a line with its name and one with its
 * data. A list of strings adds a line for each string, with one word at most. Every other line that
 * may follow has more words, which is how the end is found. */
static int pass_keys(struct vtkp_scanner *scanner)
{
    for (int64_t position = scanner->position; accept_line(scanner, "NAME", 3);
         position = scanner->position) {
        vtkp_scan_word(scanner);
        if (!vtkp_accept_word(scanner, "LOCATION")) {
            scanner->position = position;
            break;
        }
        vtkp_pass_line(scanner);
        if (!vtkp_scan_word(scanner) || !vtkp_word_starts_with(scanner, "DATA"))
            return vtkp_refuse_word(scanner, "the DATA of a key");
        do
            vtkp_pass_line(scanner);
        while (scanner->position < scanner->input->size && scanner->failure.status == VTKP_OK &&
               vtkp_words_in_line(scanner, 2) < 2);
    }
    return VTKP_OK;
}

/* Passes over the METADATA after an array, if there is any, and keeps the names of components. */
static int take_metadata(struct vtkp_parser *parser, struct vtkp_declaration *declaration)
{
    struct vtkp_scanner *scanner = parser->scanner;
    if (!accept_line(scanner, "METADATA", 0))
        return VTKP_OK;
    if (accept_line(scanner, "COMPONENT_NAMES", 0))
        VTKP_TRY(take_component_names(parser, declaration));
    if (!accept_line(scanner, "INFORMATION", 1))
        return VTKP_OK;
    vtkp_pass_line(scanner);
    return pass_keys(scanner);
}

int vtkp_take_array(struct vtkp_parser *parser, const struct vtkp_array_header *header)
{
    struct vtkp_legacy_array model = { .type =
                                           header->stored_type ? header->stored_type : header->type,
                                       .encoding = header->encoding },
                             *array;
    if (header->components < 1 || header->components > INT32_MAX ||
        !vtkp_multiply(header->tuples, header->components, &model.run.count) ||
        model.run.count > VTKP_LARGEST_ARRAY / 8)
        return VTKP_BAD_WORD(parser->scanner,
                             "'%.100s' cannot have %" PRId64 " tuples of %" PRId64 " components",
                             header->name, header->tuples, header->components);
    struct vtkp_declaration *declaration;
    VTKP_TRY(vtkp_pass_values(parser, header->name, false, &model));
    VTKP_TRY(vtkp_add_legacy_array(parser, model, &array));
    VTKP_TRY(vtkp_declare_legacy_array(parser, header, array, &declaration));
    return take_metadata(parser, declaration);
}
