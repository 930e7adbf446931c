#include "read/catalog.h"

#include <stdio.h>

#include "base/number.h"
#include "read/pieces.h"

/* Arrays are matched by name, which takes time with the square of their number. */
enum { MOST_ARRAYS = 30000 };

static const char *const cell_array_names[][2] = {
    { "verts/connectivity", "verts/offsets" },
    { "lines/connectivity", "lines/offsets" },
    { "polys/connectivity", "polys/offsets" },
    { "strips/connectivity", "strips/offsets" },
};

bool vtkp_is_ghost_levels(const struct vtkp_xml_file *file, const struct vtkp_node *array)
{
    const char *name = vtkp_attribute(array, "Name"), *type = vtkp_attribute(array, "type");
    return file->version < 200 && name && strcmp(name, "vtkGhostLevels") == 0 && type &&
           strcmp(type, "UInt8") == 0;
}

const struct vtkp_node *vtkp_cells_element(const vtkp_reader *reader,
                                           const struct vtkp_piece *piece, int list)
{
    return vtkp_child(piece->node, reader->kind->list_names[list]);
}

static int64_t find_item(const vtkp_reader *reader, int place, const char *name)
{
    for (int64_t i = 0; i < vtkp_item_total(reader); i++)
        if (vtkp_item_at(reader, i)->place == place &&
            strcmp(vtkp_item_at(reader, i)->name, name) == 0)
            return i;
    return -1;
}

static const struct vtkp_node *nth_array(const struct vtkp_node *element, int n)
{
    const struct vtkp_node *array = vtkp_child(element, VTKP_ARRAY_ELEMENTS);
    for (; n > 0; n--)
        array = vtkp_sibling(array, VTKP_ARRAY_ELEMENTS);
    return array;
}

static const struct vtkp_node *find_faces(const struct vtkp_node *cells)
{
    const struct vtkp_node *faces = vtkp_array_named(cells, "faces");
    return faces ? faces : vtkp_array_named(cells, "face_connectivity");
}

const struct vtkp_node *vtkp_find_in_piece(const vtkp_reader *reader, const struct vtkp_item *item,
                                           const struct vtkp_piece *piece)
{
    static const char *const names[] = { [VTKP_OF_IDS] = "connectivity", "offsets", "types" };
    if (item->declared && item->declared->parent->parent == piece->node)
        return item->declared;
    if (item->span == VTKP_OF_FACES)
        return find_faces(vtkp_cells_element(reader, piece, 0));
    if (item->span >= VTKP_OF_IDS)
        return vtkp_array_named(vtkp_cells_element(reader, piece, item->list), names[item->span]);
    if (item->place == VTKP_GEOMETRY)
        return nth_array(
            vtkp_child(piece->node, item->span == VTKP_OF_AXIS ? "Coordinates" : "Points"),
            item->list);
    const struct vtkp_node *element = vtkp_child(piece->node, vtkp_place_elements[item->place]);
    const char *declared_name = vtkp_attribute(item->declared, "Name");
    return vtkp_array_named(element, declared_name ? declared_name : "");
}

int vtkp_blame_item(const vtkp_reader *reader, const struct vtkp_item *item, int status)
{
    struct vtkp_error *error = &reader->context->error;
    vtkp_blame(error, status, "%s '%s'", vtkp_place_nouns[item->place], item->name);
    return reader->file->absolute ? vtkp_blame(error, status, "%s", reader->file->name) : status;
}

static int describe_item(struct vtkp_item *item, struct vtkp_error *error)
{
    int64_t components = 1, size;
    if (item->declared)
        VTKP_TRY(vtkp_get_type(item->declared, &item->type, error));
    if (item->span < VTKP_OF_IDS)
        VTKP_TRY(vtkp_get_count(item->declared, "NumberOfComponents", &components, error));
    if (item->span == VTKP_OF_NOTHING)
        VTKP_TRY(vtkp_get_count(item->declared, "NumberOfTuples", &item->tuples, error));
    components = VTKP_MAX(components, 1); /* as in VTK */
    if (components > INT32_MAX ||
        !vtkp_multiply(VTKP_MAX(item->tuples, 1), 8 * components, &size) ||
        size > VTKP_LARGEST_ARRAY)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its size overflows");
    if (item->place == VTKP_GEOMETRY &&
        (!vtkp_is_type(item->type) || components > (item->span == VTKP_OF_POINTS ? 3 : 1)))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "it cannot have %" PRId64 " components of type %s",
                         components, vtkp_type_name(item->type));
    item->components = (int)components;
    return VTKP_OK;
}

static int add_item(vtkp_reader *reader, struct vtkp_item item)
{
    struct vtkp_error *error = &reader->context->error;
    if (vtkp_item_total(reader) == MOST_ARRAYS)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "it has over %d arrays", MOST_ARRAYS);
    VTKP_TRY(vtkp_blame(error, describe_item(&item, error), "%s '%s'", vtkp_place_nouns[item.place],
                        item.name));
    vtkp_append(&reader->items, &item, sizeof item);
    return vtkp_buffer_status(&reader->items, error);
}

static unsigned roles_of(const struct vtkp_node *element, const char *name)
{
    unsigned roles = 0;
    for (int role = 0; role < VTKP_ROLES; role++) {
        const char *active = vtkp_attribute(element, vtkp_role_names[role]);
        roles |= (unsigned)(active && strcmp(active, name) == 0) << role;
    }
    return roles;
}

/* Of arrays with the same name, the first counts. */
static int add_named_items(vtkp_reader *reader, const struct vtkp_xml_file *file,
                           const struct vtkp_node *element, int place)
{
    const int64_t tuples[] = { reader->points, reader->cells, VTKP_UNKNOWN };
    for (const struct vtkp_node *array = vtkp_child(element, VTKP_ARRAY_ELEMENTS); array;
         array = vtkp_sibling(array, VTKP_ARRAY_ELEMENTS)) {
        const char *name = vtkp_attribute(array, "Name");
        name = !name || !*name                                                 ? "unnamed"
               : place != VTKP_FIELD_DATA && vtkp_is_ghost_levels(file, array) ? "vtkGhostType"
                                                                               : name;
        if (find_item(reader, place, name) < 0)
            VTKP_TRY(add_item(reader, (struct vtkp_item){
                                          name, place, .span = (enum vtkp_span_of)place,
                                          .roles = roles_of(element, name), .tuples = tuples[place],
                                          .declared = array, .file = file }));
    }
    return VTKP_OK;
}

/* Declares it as the first piece does that has it. Ids that are shifted to join need 64 bits. */
static int add_geometry_item(vtkp_reader *reader, const char *name, enum vtkp_span_of span,
                             int list, int64_t tuples)
{
    struct vtkp_item item = { name,
                              VTKP_GEOMETRY,
                              span < VTKP_OF_IDS      ? VTKP_FLOAT32
                              : span == VTKP_OF_TYPES ? VTKP_UINT8
                                                      : VTKP_INT64,
                              .span = span,
                              .list = list,
                              .tuples = tuples };
    const struct vtkp_node *found = NULL;
    for (int64_t i = 0; i < vtkp_piece_total(reader) && !found; i++)
        if (vtkp_piece_at(reader, i)->points > 0 || i + 1 == vtkp_piece_total(reader)) {
            found = vtkp_find_in_piece(reader, &item, vtkp_piece_at(reader, i));
            item.file = vtkp_piece_at(reader, i)->file;
        }
    if (span == VTKP_OF_FACES && !found)
        return VTKP_OK;
    bool is_as_stored = span < VTKP_OF_IDS || span == VTKP_OF_TYPES ||
                        (span != VTKP_OF_FACES && vtkp_piece_total(reader) == 1);
    item.declared = is_as_stored ? found : NULL;
    return add_item(reader, item);
}

static int add_cell_items(vtkp_reader *reader, int list)
{
    static const char *const plain_names[] = { "connectivity", "offsets" };
    bool is_polydata = reader->kind->cell_lists > 1;
    const char *const *names = is_polydata ? cell_array_names[list] : plain_names;
    int64_t cells = 0;
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++)
        cells += vtkp_piece_at(reader, i)->list_cells[list];
    if (cells == 0)
        return VTKP_OK;
    VTKP_TRY(add_geometry_item(reader, names[0], VTKP_OF_IDS, list, VTKP_UNKNOWN));
    VTKP_TRY(add_geometry_item(reader, names[1], VTKP_OF_OFFSETS, list, cells));
    if (is_polydata)
        return VTKP_OK;
    VTKP_TRY(add_geometry_item(reader, "types", VTKP_OF_TYPES, list, cells));
    return add_geometry_item(reader, "faces", VTKP_OF_FACES, list, VTKP_UNKNOWN);
}

static int add_geometry_items(vtkp_reader *reader)
{
    static const char *const axes[] = { "x", "y", "z" };
    if (reader->kind->flags & VTKP_HAS_POINTS)
        VTKP_TRY(add_geometry_item(reader, "points", VTKP_OF_POINTS, 0, reader->points));
    for (int axis = 0; reader->kind->flags & VTKP_HAS_COORDINATES && axis < 3; axis++)
        VTKP_TRY(add_geometry_item(reader, axes[axis], VTKP_OF_AXIS, axis,
                                   vtkp_points_along(reader->whole, axis)));
    for (int list = 0; list < reader->kind->cell_lists; list++)
        VTKP_TRY(add_cell_items(reader, list));
    return VTKP_OK;
}

/* A parallel index declares the arrays. Otherwise the first piece with points does. */
static const struct vtkp_node *declaring_element(const vtkp_reader *reader, int place)
{
    char name[16];
    (void)snprintf(name, sizeof name, "P%s", vtkp_place_elements[place]);
    if (reader->form == VTKP_PARALLEL)
        return vtkp_child(reader->file->body, name);
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++)
        if (vtkp_piece_at(reader, i)->points > 0 || i + 1 == vtkp_piece_total(reader))
            return vtkp_child(vtkp_piece_at(reader, i)->node, vtkp_place_elements[place]);
    return NULL;
}

int vtkp_list_items(vtkp_reader *reader)
{
    const struct vtkp_xml_file *file = reader->file;
    for (int place = VTKP_POINT_DATA; reader->kind && place <= VTKP_CELL_DATA; place++)
        VTKP_TRY(add_named_items(reader, file, declaring_element(reader, place), place));
    VTKP_TRY(add_named_items(reader, file,
                             vtkp_child(reader->kind ? file->body : file->root, "FieldData"),
                             VTKP_FIELD_DATA));
    if (reader->form == VTKP_PARALLEL && vtkp_piece_total(reader) > 0) {
        file = vtkp_piece_at(reader, 0)->file;
        VTKP_TRY(
            add_named_items(reader, file, vtkp_child(file->body, "FieldData"), VTKP_FIELD_DATA));
    }
    return reader->kind ? add_geometry_items(reader) : VTKP_OK;
}

int64_t vtkp_find_array(vtkp_reader *reader, int place, const char *name)
{
    if (!reader)
        return -1;
    int64_t array = name ? find_item(reader, place, name) : -1;
    if (array < 0) {
        bool is_place = place >= 0 && place < VTKP_PLACES;
        vtkp_set_error(&reader->missing, VTKP_ERROR_ARGUMENT,
                       "%s '%.200s': there is no such array%s",
                       is_place ? vtkp_place_nouns[place] : "unknown place", name ? name : "",
                       reader->kind ? "" : "; open one of the file's parts");
        (void)vtkp_check_item(reader, array);
    }
    return array;
}

int vtkp_check_item(const vtkp_reader *reader, int64_t array)
{
    if (array == -1 && reader->missing.status != VTKP_OK)
        return VTKP_REFUSE(&reader->context->error, "%s: %s", reader->file->name,
                           reader->missing.message);
    if (array < 0 || array >= vtkp_item_total(reader))
        return VTKP_REFUSE(&reader->context->error, "%s: no array %" PRId64 " among %" PRId64,
                           reader->file->name, array, vtkp_item_total(reader));
    return VTKP_OK;
}

struct vtkp_rounding vtkp_recorded_loss(const vtkp_reader *reader, const struct vtkp_item *item)
{
    struct vtkp_rounding worst = { .mode = 0 };
    if (item->span == VTKP_OF_NOTHING)
        return vtkp_get_rounding(item->declared);
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++) {
        struct vtkp_rounding own =
            vtkp_get_rounding(vtkp_find_in_piece(reader, item, vtkp_piece_at(reader, i)));
        if (!worst.mode || vtkp_is_before(worst.max_error, own.max_error))
            worst = own;
    }
    return worst;
}
