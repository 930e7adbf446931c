#include "read/legacy/attributes.h"

static int begin_header(struct vtkp_parser *parser, int role, int64_t components,
                        struct vtkp_array_header *header)
{
    *header = (struct vtkp_array_header){ .place = parser->place,
                                          .tuples = parser->tuples,
                                          .components = components,
                                          .roles = role < VTKP_ROLES ? 1U << role : 0 };
    return vtkp_scan_name(parser->scanner, &parser->file->arena, &header->name);
}

/* The number of components is optional, and may have a line of its own before LOOKUP_TABLE. */
static bool states_components(struct vtkp_scanner *scanner)
{
    const int64_t position = scanner->position;
    const bool is_in_line = vtkp_words_in_line(scanner, 1) > 0;
    const bool does = vtkp_scan_word(scanner) && vtkp_is_digit(*scanner->word) &&
                      (is_in_line || vtkp_accept_word(scanner, "LOOKUP_TABLE"));
    scanner->position = scanner->word_begin = position;
    return does;
}

/* The format's description lets a file leave out the table's name, although VTK does not. */
int vtkp_take_scalars(struct vtkp_parser *parser, int role)
{
    struct vtkp_scanner *scanner = parser->scanner;
    struct vtkp_array_header header;
    VTKP_TRY(begin_header(parser, role, 1, &header));
    VTKP_TRY(vtkp_scan_type(parser, &header));
    if (states_components(scanner))
        VTKP_TRY(vtkp_scan_count(scanner, "the number of components", &header.components));
    if (vtkp_accept_word(scanner, "LOOKUP_TABLE")) {
        if (!vtkp_scan_word(scanner))
            return vtkp_refuse_word(scanner, "the name of the lookup table");
    } else if (!vtkp_is_ascii(parser) && vtkp_words_in_line(scanner, 1) > 0) {
        vtkp_scan_word(scanner);
        return vtkp_refuse_word(scanner, "LOOKUP_TABLE");
    }
    return vtkp_take_array(parser, &header);
}

int vtkp_take_colours(struct vtkp_parser *parser, int role)
{
    struct vtkp_array_header header;
    VTKP_TRY(begin_header(parser, role, 1, &header));
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the number of components", &header.components));
    header.type = VTKP_UINT8;
    if (vtkp_is_ascii(parser)) {
        header.stored_type = VTKP_FLOAT32;
        header.encoding = VTKP_AS_COLOURS;
    }
    return vtkp_take_array(parser, &header);
}

static int take_fixed(struct vtkp_parser *parser, int role, int64_t components)
{
    struct vtkp_array_header header;
    VTKP_TRY(begin_header(parser, role, components, &header));
    if (role == VTKP_ROLE_TEXTURE_COORDINATES)
        VTKP_TRY(vtkp_scan_count(parser->scanner, "the number of components", &header.components));
    VTKP_TRY(vtkp_scan_type(parser, &header));
    return vtkp_take_array(parser, &header);
}

int vtkp_take_attribute(struct vtkp_parser *parser, int role)
{
    const bool is_vector = role == VTKP_ROLE_VECTORS || role == VTKP_ROLE_NORMALS;
    return take_fixed(parser, role, role == VTKP_ROLE_TENSORS ? 9 : is_vector ? 3 : 1);
}

int vtkp_take_symmetric_tensors(struct vtkp_parser *parser, int role)
{
    return take_fixed(parser, role, 6);
}

int vtkp_take_field_data(struct vtkp_parser *parser, int role)
{
    struct vtkp_scanner *scanner = parser->scanner;
    int64_t arrays;
    vtkp_scan_word(scanner);
    VTKP_TRY(vtkp_scan_count(scanner, "the number of arrays in the FIELD", &arrays));
    for (int64_t i = 0; i < arrays; i++) {
        struct vtkp_array_header header;
        if (vtkp_accept_word(scanner, "NULL_ARRAY"))
            continue;
        VTKP_TRY(begin_header(parser, role, 1, &header));
        VTKP_TRY(vtkp_scan_count(scanner, "the number of components", &header.components));
        VTKP_TRY(vtkp_scan_count(scanner, "the number of tuples", &header.tuples));
        VTKP_TRY(vtkp_scan_type(parser, &header));
        /* Some solvers append their time to the file, where it falls among the point data. */
        if (header.tuples < parser->tuples)
            header.place = VTKP_FIELD_DATA;
        /* The format has no keyword for the degrees of cells, so VTK knows them by their name. */
        if (header.place == VTKP_CELL_DATA && header.components == 3 &&
            strcmp(header.name, vtkp_role_names[VTKP_ROLE_HIGHER_ORDER_DEGREES]) == 0)
            header.roles = 1U << VTKP_ROLE_HIGHER_ORDER_DEGREES;
        VTKP_TRY(vtkp_take_array(parser, &header));
    }
    return VTKP_OK;
}

/* A table of colours is no array of the dataset, and XML has no place for it. */
int vtkp_pass_lookup_table(struct vtkp_parser *parser, int role VTKP_UNUSED)
{
    struct vtkp_legacy_array table = { .type = VTKP_UINT8 };
    vtkp_scan_word(parser->scanner);
    VTKP_TRY(vtkp_scan_count(parser->scanner, "the size of the lookup table", &table.run.count));
    table.run.count *= 4;
    return vtkp_pass_values(parser, "LOOKUP_TABLE", false, &table);
}
