#include "hdf5/declarations.h"

#include "write/likeness.h"

/* The datasets from VTKP_H5_CONNECTIVITY on, and what the report calls them. */
static const struct {
    const char *dataset, *name;
} cell_arrays[] = {
    { "Connectivity", "connectivity" },
    { "Offsets", "offsets" },
    { "Types", "types" },
    { "FaceConnectivity", "faces" },
    { "FaceOffsets", "faceoffsets" },
    { "PolyhedronToFaces", "polyhedra" },
    { "PolyhedronOffsets", "polyhedronoffsets" },
};

/* In a script, this follows an array's name. The names of the components come next, and then the
 * strings of a text array. */
struct declaration {
    int64_t entry, place, type, exact_type, components, roles, is_text, field_tuples;
    int64_t component_names;
};

/* A series stores its times under Steps, so the field array of the time is left out. */
static bool is_left_out(const struct vtkp_h5_layout *layout, const struct vtkp_array_input *input)
{
    return layout->is_step && input->place == VTKP_FIELD_DATA &&
           strcmp(input->name, VTKP_TIME_NAME) == 0;
}

static int check_array(const struct vtkp_h5_layout *layout, const struct vtkp_array_input *input,
                       bool is_text)
{
    struct vtkp_error *error = layout->call.error;
    if (is_text && input->place != VTKP_FIELD_DATA)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "VTKHDF has strings only as field data");
    VTKP_TRY(vtkp_check_h5_name(input->name, error));
    if (layout->is_amr && input->place == VTKP_FIELD_DATA && !is_left_out(layout, input))
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "VTKHDF has no field data on AMR boxes");
    return VTKP_OK;
}

int vtkp_check_h5_arrays(const struct vtkp_h5_layout *layout, const struct vtkp_document *document)
{
    const struct vtkp_contents *contents = &document->contents;
    for (int64_t i = 0; i < contents->count; i++)
        VTKP_TRY(vtkp_blame_entry(
            layout->call.error,
            check_array(layout, &contents->entries[i].input, document->arrays[i]->is_text),
            contents, &contents->entries[i]));
    return VTKP_OK;
}

static void declare_array(struct vtkp_buffer *script, const struct vtkp_document *document,
                          int64_t index)
{
    const struct vtkp_array_input *input = &document->contents.entries[index].input;
    const struct vtkp_named_array *array = document->arrays[index];
    const bool is_field = input->place == VTKP_FIELD_DATA;
    const struct declaration declaration = {
        index - (is_field ? 0 : document->field_count),
        input->place,
        input->source.type,
        vtkp_exact_source(&input->source).type,
        input->source.components,
        array->roles,
        array->is_text,
        array->is_text ? array->strings
        : is_field     ? array->view.tuples
                       : 0,
        array->component_names ? vtkp_width(&array->view.array) : 0,
    };
    vtkp_put_string(script, input->name);
    vtkp_put_words(script, &declaration, sizeof declaration);
    for (int64_t c = 0; c < declaration.component_names; c++)
        vtkp_put_string(script, array->component_names[c] ? array->component_names[c] : "");
    if (array->is_text)
        vtkp_append(script, array->view.array.data, (size_t)vtkp_view_values(&array->view));
}

void vtkp_declare_document(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                           const struct vtkp_document *document)
{
    const vtkp_dataset *dataset = document->dataset;
    const struct vtkp_entry *entries = document->contents.entries;
    const int64_t end = document->field_count + vtkp_common_entries(dataset);
    struct vtkp_h5_frame frame = { .direction = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };
    memcpy(frame.origin, dataset->origin, sizeof frame.origin);
    memcpy(frame.spacing, dataset->spacing, sizeof frame.spacing);
    if (dataset->has_direction)
        memcpy(frame.direction, dataset->direction, sizeof frame.direction);
    int64_t count = 0;
    for (int64_t i = 0; i < end; i++)
        count += !is_left_out(layout, &entries[i].input);
    vtkp_put_string(script, dataset->kind->name);
    vtkp_put_words(script, &frame, sizeof frame);
    vtkp_put_word(script, count);
    for (int64_t i = 0; i < end; i++)
        if (!is_left_out(layout, &entries[i].input))
            declare_array(script, document, i);
}

static int arrays_per_list(const struct vtkp_h5_unit *unit)
{
    return VTKP_MIN(unit->kind->cell_parts, (int)VTKP_FACES) +
           (unit->state.has_faces ? VTKP_FACE_ARRAYS : 0);
}

/* Leaves the cursor at the first array, and returns the number of those that are declared. */
static int64_t take_head(struct vtkp_script_cursor *cursor, const struct vtkp_kind **kind,
                         struct vtkp_h5_frame *frame)
{
    *kind = vtkp_find_kind(vtkp_take_string(cursor));
    vtkp_take_words(cursor, frame, sizeof *frame);
    const int64_t count = vtkp_take_word(cursor);
    return *kind && count >= 0 && (uint64_t)count <= cursor->size ? count : 0;
}

int64_t vtkp_take_kind(struct vtkp_h5_unit *unit)
{
    struct vtkp_script_cursor cursor = unit->declarations;
    struct vtkp_h5_frame frame;
    const int64_t count = take_head(&cursor, &unit->kind, &frame);
    if (unit->level < 0)
        unit->frame = frame;
    return unit->kind ? count + (int64_t)unit->kind->cell_lists * arrays_per_list(unit) : 0;
}

static struct vtkp_script_cursor take_strings(struct vtkp_script_cursor *cursor, int64_t count)
{
    struct vtkp_script_cursor strings = *cursor;
    for (; count > 0 && !cursor->is_bad; count--)
        vtkp_take_string(cursor);
    strings.size -= cursor->size;
    return strings;
}

static void name_dataset(struct vtkp_h5_layout *layout, struct vtkp_h5_array *array)
{
    const char *parent = array->unit->path, *name = array->name;
    if (array->place != VTKP_GEOMETRY) {
        parent = vtkp_layout_path(layout, parent, vtkp_place_elements[array->place]);
    } else if (array->unit->kind->flags & VTKP_HAS_COORDINATES) {
        array->purpose = VTKP_H5_COORDINATES;
        array->index = name[0] == 'x' ? 0 : name[0] == 'y' ? 1 : 2;
        name = vtkp_h5_coordinate_names[array->index];
    } else {
        array->purpose = VTKP_H5_POINT_LIST;
        name = "Points";
    }
    array->path = vtkp_layout_path(layout, parent, name);
}

static int take_shares(struct vtkp_h5_layout *layout, struct vtkp_h5_array *array,
                       const struct vtkp_bundle *bundle, int64_t entry)
{
    const struct vtkp_h5_unit *unit = array->unit;
    const bool is_field = array->place == VTKP_FIELD_DATA;
    array->share_count = is_field ? unit->own_count > 0 && unit->first_own == 0 : unit->own_count;
    array->shares = vtkp_layout_take(layout, array->share_count, sizeof *array->shares);
    for (int64_t i = 0; array->shares && i < array->share_count; i++) {
        const struct vtkp_document *document = &bundle->documents[unit->first_leaf + i];
        struct vtkp_array_input *input = &array->shares[i].input;
        *input = document->contents.entries[entry + (is_field ? 0 : document->field_count)].input;
        input->name = array->name;
        if (vtkp_exact_source(&input->source).type != array->exact_type)
            return VTKP_REFUSE(layout->call.error,
                               "under an error bound, all pieces must give it in one type");
    }
    return vtkp_layout_status(layout);
}

static int take_array(struct vtkp_h5_layout *layout, struct vtkp_h5_array *array,
                      struct vtkp_script_cursor *cursor, const struct vtkp_bundle *bundle)
{
    struct declaration declaration;
    array->name = vtkp_take_string(cursor);
    vtkp_take_words(cursor, &declaration, sizeof declaration);
    if ((uint64_t)declaration.place >= VTKP_PLACES || !vtkp_is_type((int)declaration.type) ||
        declaration.components < 1 || declaration.components > INT32_MAX)
        return vtkp_refuse_damaged_log(layout->call.error);
    array->place = (int)declaration.place;
    array->type = (int)declaration.type;
    array->exact_type = (int)declaration.exact_type;
    array->components = (int)declaration.components;
    array->roles = declaration.roles;
    array->is_text = declaration.is_text;
    array->component_names = take_strings(cursor, declaration.component_names);
    array->strings = take_strings(cursor, array->is_text ? declaration.field_tuples : 0);
    if (array->unit->piece_count > 0)
        array->field_tuples = declaration.field_tuples;
    else
        array->strings.size = 0;
    name_dataset(layout, array);
    return vtkp_blame_h5_array(layout, take_shares(layout, array, bundle, declaration.entry),
                               array);
}

static struct vtkp_array_input share_of_cells(const struct vtkp_h5_layout *layout,
                                              const struct vtkp_h5_array *array,
                                              const struct vtkp_bundle *bundle, int64_t leaf)
{
    const struct vtkp_document *document = &bundle->documents[leaf];
    const struct vtkp_topology *topology = &document->topologies[array->index];
    const int part = array->purpose - VTKP_H5_CONNECTIVITY;
    struct vtkp_array_input input = { .noun = vtkp_place_nouns[VTKP_GEOMETRY],
                                      .name = array->name,
                                      .place = VTKP_GEOMETRY };
    if (part >= VTKP_FACES) {
        input.source = vtkp_polyhedra_source(
            &layout->polyhedra[leaf], (enum vtkp_face_array)(part - VTKP_FACES), array->type);
        return input;
    }
    struct vtkp_named_array *given = vtkp_cell_part(document->dataset, array->index, part);
    input.source = vtkp_cell_source(topology, part);
    input.cache = vtkp_option(&given->options, VTKP_OPT_STATIC) ? &given->cache : NULL;
    return input;
}

static void add_cell_array(struct vtkp_h5_layout *layout, struct vtkp_h5_array *array,
                           const struct vtkp_bundle *bundle, int list, int part)
{
    const struct vtkp_h5_unit *unit = array->unit;
    const char *parent = vtkp_group_of_cells(layout, unit, list);
    bool is_wide = false;
    for (int64_t i = 0; i < unit->piece_count; i++)
        is_wide |= unit->pieces[i].has_wide_ids != 0;
    array->path = vtkp_layout_path(layout, parent, cell_arrays[part].dataset);
    array->name = cell_arrays[part].name;
    array->place = VTKP_GEOMETRY;
    array->purpose = VTKP_H5_CONNECTIVITY + part;
    array->index = list;
    array->type = array->exact_type = part == VTKP_TYPES ? VTKP_UINT8
                                      : is_wide          ? VTKP_INT64
                                                         : VTKP_INT32;
    array->components = 1;
    array->share_count = unit->own_count;
    array->shares = vtkp_layout_take(layout, array->share_count, sizeof *array->shares);
    for (int64_t i = 0; array->shares && i < array->share_count; i++)
        array->shares[i].input = share_of_cells(layout, array, bundle, unit->first_leaf + i);
}

int vtkp_list_h5_arrays(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit,
                        const struct vtkp_bundle *bundle)
{
    struct vtkp_script_cursor cursor = unit->declarations;
    struct vtkp_h5_array *array = unit->arrays;
    struct vtkp_h5_frame frame;
    for (int64_t i = 0; i < unit->array_count; i++)
        unit->arrays[i].unit = unit;
    for (int64_t left = take_head(&cursor, &unit->kind, &frame); left > 0; left--)
        VTKP_TRY(take_array(layout, array++, &cursor, bundle));
    for (int list = 0; unit->kind && list < unit->kind->cell_lists; list++)
        for (int part = 0; part < arrays_per_list(unit); part++)
            add_cell_array(layout, array++, bundle, list, part);
    return vtkp_layout_status(layout);
}
