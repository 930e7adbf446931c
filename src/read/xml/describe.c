/* Turns the tree of an XML file into the description that the reader works with. */
#include <stdio.h>

#include "base/words.h"
#include "codec/ascii.h"
#include "read/xml/file.h"

/* Saves the message of a failure in `fault`, to be reported only if the array or the grid is
 * used. */
static int defer(struct vtkp_input_file *file, int status, const struct vtkp_error *cause,
                 const char **fault, struct vtkp_error *error)
{
    *fault = status == VTKP_OK ? NULL : vtkp_arena_string(&file->arena, cause->message);
    return status == VTKP_OK || *fault ? VTKP_OK : VTKP_OUT_OF_MEMORY(error);
}

static int read_shape(const struct vtkp_node *node, int place, struct vtkp_declaration *array,
                      struct vtkp_error *error)
{
    VTKP_TRY(vtkp_get_type(node, &array->type, error));
    if (place < VTKP_CELL_LIST)
        VTKP_TRY(vtkp_get_optional_count(node, "NumberOfComponents", &array->components, error));
    array->components = VTKP_MAX(array->components, 1); /* VTK takes 0 for 1 too. */
    return place == VTKP_FIELD_DATA
               ? vtkp_get_optional_count(node, "NumberOfTuples", &array->tuples, error)
               : VTKP_OK;
}

static int name_components(struct vtkp_input_file *file, const struct vtkp_node *node,
                           struct vtkp_map *names, struct vtkp_error *error)
{
    const size_t prefix = strlen("ComponentName");
    for (const char **pair = node->attributes; *pair; pair += 2) {
        int32_t component;
        const char *digits = strncmp(*pair, "ComponentName", prefix) == 0 ? *pair + prefix : "";
        if (digits[strspn(digits, "0123456789")] ||
            !vtkp_parse_value(VTKP_INT32, digits, strlen(digits), (uint8_t *)&component))
            continue;
        struct vtkp_map_entry *entry = vtkp_map_add(names, &file->arena, component, "");
        if (!entry)
            return VTKP_OUT_OF_MEMORY(error);
        entry->value = (void *)pair[1];
    }
    return VTKP_OK;
}

/* Of arrays with the same name in one element, the first counts. If they are in two elements, such
 * as two <CellData>, VTK takes the last, except for field data. */
static int declare(struct vtkp_input_file *file, struct vtkp_part *part, int place,
                   const char *name, const struct vtkp_node *node, struct vtkp_error *error)
{
    struct vtkp_declaration *array = vtkp_declare(file, part, place, name);
    if (!array)
        return VTKP_OUT_OF_MEMORY(error);
    const struct vtkp_node *earlier = array->handle;
    if (earlier && (earlier->parent == node->parent || place == VTKP_FIELD_DATA))
        return VTKP_OK;
    *array = (struct vtkp_declaration){ .number = array->number,
                                        .tuples = VTKP_UNKNOWN,
                                        .roles = array->roles,
                                        .rounding = vtkp_get_rounding(node),
                                        .handle = node };
    struct vtkp_error cause;
    VTKP_TRY(defer(file, read_shape(node, place, array, &cause), &cause, &array->fault, error));
    /* Below version 2.0, VTK takes ghost levels for ghost flags. */
    array->holds_ghost_levels = vtkp_xml_of(file)->version < 200 && place <= VTKP_CELL_DATA &&
                                array->type == VTKP_UINT8 && strcmp(name, "vtkGhostLevels") == 0;
    return name_components(file, node, &array->component_names, error);
}

/* Takes the arrays of all the parent's elements of that name, as MFEM writes two of CellData. */
static int declare_named(struct vtkp_input_file *file, struct vtkp_part *part, int place,
                         const struct vtkp_node *parent, const char *element_name,
                         struct vtkp_error *error)
{
    const char *active_names[VTKP_ROLES] = { NULL };
    for (const struct vtkp_node *element = vtkp_child(parent, element_name); element;
         element = vtkp_sibling(element, element_name)) {
        for (const struct vtkp_node *node = vtkp_child(element, VTKP_ARRAY_ELEMENTS); node;
             node = vtkp_sibling(node, VTKP_ARRAY_ELEMENTS)) {
            const char *name = vtkp_attribute(node, "Name");
            VTKP_TRY(declare(file, part, place, name && *name ? name : "unnamed", node, error));
        }
        for (int role = 0; role < VTKP_ROLES; role++) {
            const char *name = vtkp_attribute(element, vtkp_role_names[role]);
            active_names[role] = name ? name : active_names[role];
        }
    }
    for (int role = 0; role < VTKP_ROLES; role++) {
        struct vtkp_declaration *active =
            active_names[role] ? vtkp_declared(part, place, active_names[role]) : NULL;
        if (active)
            active->roles |= 1U << role;
    }
    return VTKP_OK;
}

/* Declares the point data, the cell data and the geometry of a piece, or of a parallel index. */
static int declare_arrays(struct vtkp_input_file *file, struct vtkp_part *part,
                          struct vtkp_error *error)
{
    static const char *const axes[] = { "x", "y", "z" };
    size_t prefix = file->form == VTKP_PARALLEL ? 0 : strlen("P");
    VTKP_TRY(
        declare_named(file, part, VTKP_POINT_DATA, part->handle, &"PPointData"[prefix], error));
    VTKP_TRY(declare_named(file, part, VTKP_CELL_DATA, part->handle, &"PCellData"[prefix], error));
    bool has_axes = file->kind->flags & VTKP_HAS_COORDINATES;
    const char *name = (has_axes ? "PCoordinates" : "PPoints") + prefix;
    for (const struct vtkp_node *element = vtkp_child(part->handle, name); element;
         element = vtkp_sibling(element, name)) {
        const struct vtkp_node *array = vtkp_child(element, VTKP_ARRAY_ELEMENTS);
        for (int i = 0; array && i < (has_axes ? 3 : 1);
             i++, array = vtkp_sibling(array, VTKP_ARRAY_ELEMENTS))
            VTKP_TRY(
                declare(file, part, VTKP_GEOMETRY, has_axes ? axes[i] : "points", array, error));
    }
    return VTKP_OK;
}

static int describe_piece(struct vtkp_input_file *file, struct vtkp_part *piece,
                          struct vtkp_error *error)
{
    const struct vtkp_node *node = piece->handle;
    const char *size = file->kind->flags & VTKP_HAS_EXTENT ? "Extent" : "NumberOfPoints";
    if (!vtkp_attribute(node, size))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "a piece has no %s", size);
    if (!piece->has_extent)
        VTKP_TRY(vtkp_get_count(node, size, &piece->points, error));
    VTKP_TRY(declare_arrays(file, piece, error));
    for (int list = 0; list < file->kind->cell_lists; list++) {
        char name[32];
        (void)snprintf(name, sizeof name, "NumberOf%s", file->kind->list_names[list]);
        VTKP_TRY(vtkp_get_count(node, name, &piece->list_cells[list], error));
        VTKP_TRY(declare_named(file, piece, VTKP_CELL_LIST + list, node,
                               file->kind->list_names[list], error));
    }
    return VTKP_OK;
}

static int read_extent(const struct vtkp_input_file *file, const char *name, struct vtkp_part *part,
                       struct vtkp_error *error)
{
    int32_t bounds[6] = { 0 };
    part->has_extent =
        file->kind && file->kind->flags & VTKP_HAS_EXTENT && vtkp_attribute(part->handle, name);
    if (part->has_extent)
        VTKP_TRY(vtkp_get_numbers(part->handle, name, VTKP_INT32, 6, bounds, error));
    for (int bound = 0; bound < 6; bound++)
        part->extent[bound] = bounds[bound];
    return VTKP_OK;
}

/* A level of AMR is called as in VTKHDF, so that the two compare alike. */
static int describe_level(struct vtkp_input_file *file, struct vtkp_part *part,
                          struct vtkp_error *error)
{
    const char *level = vtkp_attribute(part->handle, "level");
    char name[32];
    if (part->name || part->path || !level)
        return VTKP_OK;
    (void)snprintf(name, sizeof name, "Level%.20s", level);
    part->name = vtkp_arena_string(&file->arena, name);
    double *spacing = vtkp_arena_take(&file->arena, 3 * sizeof *spacing);
    if (!part->name || !spacing)
        return VTKP_OUT_OF_MEMORY(error);
    /* The boxes can be read without the origin and the spacing, so a fault in those only makes the
     * level an ordinary block. */
    const struct vtkp_node *body = file->whole.handle;
    struct vtkp_error ignored;
    if (vtkp_attribute(body, "origin") && vtkp_attribute(part->handle, "spacing") &&
        vtkp_get_numbers(body, "origin", VTKP_FLOAT64, 3, file->origin, &ignored) == VTKP_OK &&
        vtkp_get_numbers(part->handle, "spacing", VTKP_FLOAT64, 3, spacing, &ignored) == VTKP_OK)
        part->spacing = spacing;
    return VTKP_OK;
}

static int add_part(struct vtkp_input_file *file, const struct vtkp_node *node, int depth,
                    struct vtkp_error *error)
{
    const char *path = vtkp_attribute(node, vtkp_path_attribute(file->form));
    struct vtkp_part part = { file->form != VTKP_SERIAL && path && *path ? path : NULL,
                              vtkp_attribute(node, "name"), depth, (double)NAN, .handle = node };
    if (file->form == VTKP_PARALLEL && !part.path)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "piece %zu has no Source",
                         file->parts.size / sizeof part);
    if (file->form == VTKP_COLLECTION)
        VTKP_TRY(vtkp_get_numbers(node, "timestep", VTKP_FLOAT64, 1, &part.time, error));
    if (file->form == VTKP_MULTIBLOCK)
        VTKP_TRY(describe_level(file, &part, error));
    VTKP_TRY(read_extent(file, "Extent", &part, error));
    if (file->kind && file->form == VTKP_SERIAL)
        VTKP_TRY(describe_piece(file, &part, error));
    vtkp_append(&file->parts, &part, sizeof part);
    return vtkp_buffer_status(&file->parts, error);
}

/* The recursion is as deep as the XML, which the parser limits. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int add_parts(struct vtkp_input_file *file, const struct vtkp_node *parent, int depth,
                     struct vtkp_error *error)
{
    bool nests = file->form == VTKP_MULTIBLOCK;
    const char *names = file->kind ? "Piece" : nests ? "Block|Piece|DataSet" : "DataSet";
    for (const struct vtkp_node *node = vtkp_child(parent, names); node;
         node = vtkp_sibling(node, names)) {
        VTKP_TRY(add_part(file, node, depth, error));
        if (nests)
            VTKP_TRY(add_parts(file, node, depth + 1, error));
    }
    return VTKP_OK;
}

static int read_grid(struct vtkp_input_file *file, struct vtkp_error *error)
{
    const struct vtkp_node *body = file->whole.handle;
    VTKP_TRY(read_extent(file, "WholeExtent", &file->whole, error));
    if (!file->kind || !(file->kind->flags & VTKP_HAS_SPACING))
        return VTKP_OK;
    VTKP_TRY(vtkp_get_numbers(body, "Origin", VTKP_FLOAT64, 3, file->origin, error));
    VTKP_TRY(vtkp_get_numbers(body, "Spacing", VTKP_FLOAT64, 3, file->spacing, error));
    return vtkp_get_numbers(body, "Direction", VTKP_FLOAT64, 9, file->direction, error);
}

static int classify(struct vtkp_input_file *file, const char *type, struct vtkp_error *error)
{
    if (strcmp(type, VTKP_UNFINISHED) == 0)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "the conversion that writes it has not finished; run that again");
    file->is_unfinished = vtkp_starts_with(type, VTKP_UNFINISHED "P");
    type += file->is_unfinished ? strlen(VTKP_UNFINISHED) : 0;
    int index =
        vtkp_find_word("Collection|vtkMultiBlockDataSet|" VTKP_AMR_TYPES, type, strlen(type));
    file->type_name = type;
    file->kind = vtkp_find_kind(type);
    file->form = file->kind ? VTKP_SERIAL : VTKP_PARALLEL;
    if (index >= 0)
        file->form = index == 0 ? VTKP_COLLECTION : VTKP_MULTIBLOCK;
    if (file->form == VTKP_PARALLEL && type[0] == 'P')
        file->kind = vtkp_find_kind(type + 1);
    if (file->form == VTKP_PARALLEL && !file->kind)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "files of type %.60s cannot be read", type);
    return VTKP_OK;
}

static int describe(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    struct vtkp_error *error = call->error, cause;
    VTKP_TRY(vtkp_parse_xml_file(file, error));
    const struct vtkp_xml_file *xml = vtkp_xml_of(file);
    VTKP_TRY(classify(file, xml->body->text, error));
    file->compressor = xml->codec->name;
    file->has_old_node_order = xml->version < 201;
    file->prefers_old_faces = xml->version < 203;
    file->elements = xml->tree.nodes;
    file->parsed_size = xml->tree.appended ? xml->tree.after_appended : file->input.size;
    file->whole.handle = xml->body;
    VTKP_TRY(defer(file, read_grid(file, &cause), &cause, &file->fault, error));
    if (file->kind && file->form == VTKP_PARALLEL)
        VTKP_TRY(declare_arrays(file, &file->whole, error));
    VTKP_TRY(declare_named(file, &file->whole, VTKP_FIELD_DATA, file->kind ? xml->body : xml->root,
                           "FieldData", error));
    return add_parts(file, xml->body, 0, error);
}

static int visit_arrays(const struct vtkp_input_file *file,
                        int (*visit)(void *state, const void *handle), void *state)
{
    return vtkp_visit_array_nodes(vtkp_xml_of(file)->root, visit, state);
}

const struct vtkp_backend vtkp_xml_backend = { .signature = "",
                                               .describe = describe,
                                               .open_array = vtkp_open_xml_array,
                                               .visit_arrays = visit_arrays };
