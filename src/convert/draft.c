#include "convert/draft.h"

#include <stdio.h>

#include "base/number.h"
#include "convert/items.h"
#include "read/assemble.h"
#include "read/catalog.h"
#include "read/pieces.h"

/* Every node of a draft that is made is the start of this struct, so the node of an array leads to
 * its values. */
struct element {
    struct vtkp_node node;
    struct vtkp_node *last_child;
    int64_t children;       /* Only a block counts them. */
    struct vtkp_item *item; /* It is NULL for an empty array. */
    bool has_face_ends;
    int type;
};

/* ---- Building. After a failure these do nothing, and take NULL for an element. ---- */

static void *checked(struct vtkp_draft *draft, void *memory)
{
    draft->has_failed |= !memory;
    return memory;
}

static void complete_element(struct vtkp_draft *draft)
{
    const size_t size = draft->attributes.size;
    void *list = checked(draft, vtkp_arena_take(&draft->arena, size + sizeof(char *)));
    if (list && size > 0)
        memcpy(list, draft->attributes.bytes, size);
    if (draft->latest)
        draft->latest->attributes = list;
    draft->attributes.size = 0;
}

/* A NULL parent means the top of the file. */
static struct element *add_element(struct vtkp_draft *draft, struct element *parent,
                                   const char *name)
{
    complete_element(draft);
    struct element *element = checked(draft, vtkp_arena_take(&draft->arena, sizeof *element));
    if (draft->has_failed)
        return NULL;
    struct vtkp_node *node = draft->latest = &element->node;
    node->text = name;
    node->parent = parent ? &parent->node : &draft->made.tree.top;
    *(parent && parent->last_child ? &parent->last_child->next : &node->parent->child) = node;
    if (parent)
        parent->last_child = node;
    return element;
}

/* Like the functions below, this adds an attribute to the latest element. It borrows both texts,
 * and does nothing if the value is NULL. */
static void add_text(struct vtkp_draft *draft, const char *name, const char *value)
{
    if (value)
        vtkp_append(&draft->attributes, (const char *const[]){ name, value }, 2 * sizeof name);
}

static const char *copy_text(struct vtkp_draft *draft, const char *text)
{
    return checked(draft, vtkp_arena_string(&draft->arena, text));
}

static void add_integers(struct vtkp_draft *draft, const char *name, const int64_t *values,
                         int count)
{
    char text[6 * VTKP_NUMBER_CAPACITY], *end = text;
    for (int i = 0; i < count; i++)
        end += snprintf(end, VTKP_NUMBER_CAPACITY, " %" PRId64, values[i]);
    add_text(draft, name, copy_text(draft, text + 1));
}

static void add_integer(struct vtkp_draft *draft, const char *name, int64_t value)
{
    add_integers(draft, name, &value, 1);
}

static void add_reals(struct vtkp_draft *draft, const char *name, const double *values, int count)
{
    char text[9 * VTKP_NUMBER_CAPACITY], *end = text;
    for (int i = 0; i < count; i++) {
        *end++ = ' ';
        end += vtkp_format_real(end, values[i], false);
    }
    add_text(draft, name, copy_text(draft, text + 1));
}

/* ---- Datasets ---- */

static struct element *add_array(struct vtkp_draft *draft, struct element *parent, const char *name,
                                 int type, int components)
{
    struct element *array = add_element(draft, parent, "DataArray");
    add_text(draft, "type", vtkp_type_name(type));
    add_text(draft, "Name", name);
    if (components > 1)
        add_integer(draft, "NumberOfComponents", components);
    if (array) {
        array->node.is_array = true;
        array->type = type;
    }
    return array;
}

static void add_item(struct vtkp_draft *draft, struct element *parent, struct vtkp_item *item)
{
    /* Without points, the reader knows nothing of their components. */
    const bool are_points = item->place == VTKP_GEOMETRY && item->domain == VTKP_OF_POINTS;
    struct element *array =
        add_array(draft, parent, item->place == VTKP_GEOMETRY ? item->stored_name : item->name,
                  vtkp_type_in_xml(item), are_points && item->tuples == 0 ? 3 : item->components);
    if (array)
        array->item = item;
    for (const struct vtkp_map_entry *at = item->declared->component_names.first; at;
         at = at->next) {
        char name[sizeof "ComponentName" + VTKP_NUMBER_CAPACITY];
        (void)snprintf(name, sizeof name, "ComponentName%d", at->number);
        add_text(draft, copy_text(draft, name), at->value);
    }
    if (item->place == VTKP_FIELD_DATA)
        add_integer(draft, "NumberOfTuples", item->tuples);
    const struct vtkp_rounding loss = vtkp_recorded_loss(item);
    if (!loss.mode)
        return;
    add_text(draft, VTKP_MODE_ATTRIBUTE, vtkp_option_info(loss.mode, VTKP_OPTION_NAME));
    add_reals(draft, VTKP_BOUND_ATTRIBUTE, &loss.bound, 1);
    if (loss.mode != VTKP_OPT_KEEP_BITS)
        add_reals(draft, VTKP_MAX_ERROR_ATTRIBUTE, &loss.max_error, 1);
}

static bool belongs_to(const struct vtkp_item *item, int place)
{
    return item->place == place && item->domain < VTKP_OF_IDS;
}

/* Adds an element with the arrays of a place, unless there are none. For VTKP_GEOMETRY, those are
 * the points or the coordinates, and not the cells. */
static void add_place(struct vtkp_draft *draft, struct element *parent, int place, const char *name)
{
    const vtkp_reader *reader = draft->reader;
    const char *active[VTKP_ROLES] = { NULL };
    bool is_empty = true;
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        const struct vtkp_item *item = vtkp_item_at(reader, i);
        is_empty &= !belongs_to(item, place);
        for (int role = 0; belongs_to(item, place) && role < VTKP_ROLES; role++)
            active[role] = item->declared->roles >> role & 1 ? item->name : active[role];
    }
    struct element *element = is_empty ? NULL : add_element(draft, parent, name);
    for (int role = 0; role < VTKP_ROLES; role++)
        add_text(draft, vtkp_role_names[role], active[role]);
    for (int64_t i = 0; i < vtkp_item_total(reader); i++)
        if (belongs_to(vtkp_item_at(reader, i), place))
            add_item(draft, element, vtkp_item_at(reader, i));
}

static void add_cells(struct vtkp_draft *draft, struct element *piece, int list)
{
    const vtkp_reader *reader = draft->reader;
    struct element *cells = add_element(draft, piece, reader->kind->list_names[list]);
    if (reader->list_cells[list] == 0) {
        add_array(draft, cells, "connectivity", VTKP_INT64, 1);
        add_array(draft, cells, "offsets", VTKP_INT64, 1);
        if (reader->kind->cell_lists == 1)
            add_array(draft, cells, "types", VTKP_UINT8, 1);
    }
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        struct vtkp_item *item = vtkp_item_at(reader, i);
        if (item->domain >= VTKP_OF_IDS && item->list == list)
            add_item(draft, cells, item);
        struct element *ends = item->domain == VTKP_OF_FACES
                                   ? add_array(draft, cells, "faceoffsets", VTKP_INT64, 1)
                                   : NULL;
        if (ends)
            ends->has_face_ends = true;
    }
}

static void add_dataset(struct vtkp_draft *draft, struct element *body)
{
    const vtkp_reader *reader = draft->reader;
    const struct vtkp_input_file *file = reader->file;
    const struct vtkp_kind *kind = reader->kind;
    bool is_turned = false;
    for (int i = 0; i < 9; i++)
        is_turned |= file->direction[i] != (i % 4 == 0);
    if (kind->flags & VTKP_HAS_EXTENT)
        add_integers(draft, "WholeExtent", reader->whole, 6);
    if (kind->flags & VTKP_HAS_SPACING) {
        add_reals(draft, "Origin", file->origin, 3);
        add_reals(draft, "Spacing", file->spacing, 3);
    }
    if (is_turned)
        add_reals(draft, "Direction", file->direction, 9);
    add_place(draft, body, VTKP_FIELD_DATA, "FieldData");

    struct element *piece = add_element(draft, body, "Piece");
    if (kind->flags & VTKP_HAS_EXTENT)
        add_integers(draft, "Extent", reader->whole, 6);
    else
        add_integer(draft, "NumberOfPoints", reader->points);
    for (int list = 0; list < kind->cell_lists; list++) {
        char name[32];
        (void)snprintf(name, sizeof name, "NumberOf%s", kind->list_names[list]);
        add_integer(draft, copy_text(draft, name), reader->list_cells[list]);
    }
    add_place(draft, piece, VTKP_POINT_DATA, "PointData");
    add_place(draft, piece, VTKP_CELL_DATA, "CellData");
    add_place(draft, piece, VTKP_GEOMETRY,
              kind->flags & VTKP_HAS_COORDINATES ? "Coordinates" : "Points");
    for (int list = 0; list < kind->cell_lists; list++)
        add_cells(draft, piece, list);
}

/* meshio reads only up to version 1.0. But there, VTK gives higher-order hexahedra another order of
 * nodes, and takes an array called vtkGhostLevels for ghost flags. */
static int choose_version(vtkp_reader *reader, const char **version)
{
    struct vtkp_item *item = vtkp_item_called(reader, VTKP_GEOMETRY, "types");
    struct vtkp_buffer types = { .allocator = &reader->context->allocator };
    if (item)
        VTKP_TRY(vtkp_read_item(reader, item, &types));
    const bool is_new = vtkp_item_called(reader, VTKP_POINT_DATA, "vtkGhostLevels") ||
                        vtkp_item_called(reader, VTKP_CELL_DATA, "vtkGhostLevels") ||
                        (item && (memchr(types.bytes, VTKP_LAGRANGE_HEXAHEDRON, types.size) ||
                                  memchr(types.bytes, VTKP_BEZIER_HEXAHEDRON, types.size)));
    vtkp_buffer_free(&types);
    *version = is_new ? "2.2" : "1.0";
    return VTKP_OK;
}

/* ---- Indexes ---- */

static void add_steps(struct vtkp_draft *draft, struct element *body, const char *const *paths)
{
    const vtkp_reader *reader = draft->reader;
    for (int64_t i = 0; i < reader->part_count; i++) {
        if (!paths[i])
            continue;
        add_element(draft, body, "DataSet");
        if (vtkp_is_finite(reader->parts[i].time))
            add_reals(draft, "timestep", &reader->parts[i].time, 1);
        add_text(draft, "part", "0");
        add_text(draft, "file", paths[i]);
    }
}

static void add_blocks(struct vtkp_draft *draft, struct element *body, const char *const *paths)
{
    const vtkp_reader *reader = draft->reader;
    struct element *parent = body;
    for (int64_t i = 0, depth = 0; parent && i < reader->part_count; i++) {
        const struct vtkp_part *part = reader->parts + i;
        for (; depth > part->depth; depth--)
            parent = (struct element *)parent->node.parent;
        const bool has_children = i + 1 < reader->part_count && part[1].depth > part->depth;
        struct element *element = add_element(draft, parent, has_children ? "Block" : "DataSet");
        add_integer(draft, "index", parent->children++);
        add_text(draft, "name", part->name);
        add_text(draft, "file", paths[i]);
        parent = has_children ? element : parent;
        depth += has_children;
    }
}

/* Adds the entry of an AMR box, and that of its level if it is the first there. Along a flat axis,
 * VTK wants the cells to run from 0 to -1. */
static int add_box(struct vtkp_draft *draft, struct element *body, struct element **level,
                   int64_t number, const char *path)
{
    static const char *const planes[] = { "YZ", "XZ", "XY", "XYZ" };
    vtkp_reader *box;
    VTKP_TRY(vtkp_open_inner_part(draft->reader, number, &box));
    int64_t cells[6];
    int flat_axis = 0;
    for (int bound = 0; bound < 6; bound++)
        cells[bound] = box->whole[bound] - bound % 2;
    while (flat_axis < 3 && vtkp_points_along(box->whole, flat_axis) > 1)
        flat_axis++;
    if (!body->node.child) {
        add_reals(draft, "origin", box->file->origin, 3);
        add_text(draft, "grid_description", planes[flat_axis]);
    }
    if (!*level) {
        *level = add_element(draft, body, "Block");
        add_integer(draft, "level", body->children - 1);
        add_reals(draft, "spacing", box->file->spacing, 3);
    }
    vtkp_reader_close(box);
    add_element(draft, *level, "DataSet");
    add_integer(draft, "index", *level ? (*level)->children++ : 0);
    add_integers(draft, "amr_box", cells, 6);
    add_text(draft, "file", path);
    return VTKP_OK;
}

/* Only its boxes tell a level's spacing, so a level without any is left out. */
static int add_levels(struct vtkp_draft *draft, struct element *body, const char *const *paths)
{
    struct element *level = NULL;
    for (int64_t i = 0; body && i < draft->reader->part_count; i++) {
        if (draft->reader->parts[i].depth == 0) {
            level = NULL;
            body->children++;
        } else if (paths[i]) {
            VTKP_TRY(add_box(draft, body, &level, i, paths[i]));
        }
    }
    return VTKP_OK;
}

static int add_index(struct vtkp_draft *draft, struct element *body, const char *const *paths)
{
    if (vtkp_is_amr_file(draft->reader))
        return add_levels(draft, body, paths);
    (draft->reader->form == VTKP_MULTIBLOCK ? add_blocks : add_steps)(draft, body, paths);
    return VTKP_OK;
}

int vtkp_open_inner_part(vtkp_reader *index, int64_t number, vtkp_reader **part)
{
    /* A part that counts as opened before gets a budget of its own. It needs one, since steps may
     * share a mesh that is read again for each of their copies. */
    index->parts[number].was_opened = true;
    return vtkp_reader_open_part(index, number, part);
}

int vtkp_make_draft(struct vtkp_draft *draft, vtkp_reader *reader, const char *const *part_paths)
{
    const struct vtkp_allocator *allocator = &reader->context->allocator;
    *draft = (struct vtkp_draft){ reader, &draft->made, .arena.allocator = allocator,
                                  .attributes.allocator = allocator };
    if (vtkp_is_xml(reader)) {
        draft->xml = vtkp_xml_of(reader->file);
        return VTKP_OK;
    }
    const char *version, *type = reader->file->type_name;
    /* vtkp_open_listing() has not listed the field data of an index. */
    if (!reader->kind && vtkp_item_total(reader) == 0)
        VTKP_TRY(vtkp_list_items(reader));
    VTKP_TRY(choose_version(reader, &version));
    for (int64_t i = 0; i < vtkp_item_total(reader); i++)
        if (vtkp_item_at(reader, i)->place == VTKP_FIELD_DATA)
            VTKP_TRY(vtkp_count_tuples(reader, vtkp_item_at(reader, i)));
    draft->made.tree.top.text = "";
    struct element *root = add_element(draft, NULL, "VTKFile");
    add_text(draft, "type", type);
    add_text(draft, "version", vtkp_is_amr_file(reader) ? "1.1" : version);
    struct element *body = add_element(draft, root, type);
    if (reader->kind) {
        add_dataset(draft, body);
    } else {
        VTKP_TRY(add_index(draft, body, part_paths));
        add_place(draft, root, VTKP_FIELD_DATA, "FieldData");
    }
    complete_element(draft);
    if (draft->has_failed || draft->attributes.has_failed)
        return VTKP_OUT_OF_MEMORY(&reader->context->error);
    draft->made.root = &root->node;
    draft->made.body = &body->node;
    return VTKP_OK;
}

void vtkp_free_draft(struct vtkp_draft *draft)
{
    vtkp_arena_free(&draft->arena);
    vtkp_buffer_free(&draft->attributes);
}

int vtkp_open_drafted(const struct vtkp_call *call, const struct vtkp_draft *draft,
                      const struct vtkp_node *array, struct vtkp_stored *stored)
{
    if (vtkp_is_xml(draft->reader))
        return vtkp_open_array(call, draft->reader->file, array, false, stored);
    const struct element *element = (const struct element *)array;
    struct vtkp_buffer values = { .allocator = call->allocator };
    int status = element->has_face_ends ? vtkp_read_face_ends(draft->reader, &values)
                 : element->item        ? vtkp_read_item(draft->reader, element->item, &values)
                                        : VTKP_OK;
    vtkp_buffer_reserve(&values, 0);
    if (status == VTKP_OK)
        status = vtkp_replace_stored(call, stored, element->type, &values);
    stored->length = stored->size;
    vtkp_buffer_free(&values);
    return status;
}
