/* Turns an open file into a dataset that the writers take. */
#include "read/load.h"

#include "read/assemble.h"
#include "read/catalog.h"
#include "read/faces.h"
#include "read/pieces.h"

struct loader {
    struct vtkp_call call;
    vtkp_reader *reader;
    vtkp_dataset *dataset;
    const void *deferred; /* If not NULL, the arrays that are left for later point here. */
};

/* The degrees of higher-order cells are never deferred, since checking the cells needs them. */
static bool may_be_deferred(const struct vtkp_item *item)
{
    return item->place <= VTKP_CELL_DATA && vtkp_is_type(item->type) &&
           !(item->declared->roles >> VTKP_ROLE_HIGHER_ORDER_DEGREES & 1);
}

int vtkp_size_deferred(vtkp_reader *reader, int64_t *size)
{
    for (int64_t i = 0; reader->kind && i < vtkp_item_total(reader); i++) {
        struct vtkp_item *item = vtkp_item_at(reader, i);
        if (!may_be_deferred(item))
            continue;
        VTKP_TRY(vtkp_validate_sizes(reader, item));
        *size = VTKP_MAX(*size, item->tuples * item->components * vtkp_type_size(item->type));
    }
    return VTKP_OK;
}

static int dataset_status(const struct loader *loader)
{
    vtkp_context *context = loader->reader->context;
    if (loader->dataset->error.status != VTKP_OK)
        context->error = loader->dataset->error;
    return vtkp_blame(&context->error, loader->dataset->error.status, "%s",
                      loader->reader->file->name);
}

/* Creates a dataset of the right shape, whose arrays are filled in afterwards. */
static int create_dataset(struct loader *loader)
{
    static const float nothing = 0;
    vtkp_reader *reader = loader->reader;
    vtkp_context *context = reader->context;
    unsigned flags = reader->kind->flags;
    int64_t dims[3], first[3];
    vtkp_array axes[3], points = vtkp_member(VTKP_FLOAT32, &nothing, reader->points, 1, 0);
    for (int64_t axis = 0; axis < 3; axis++) {
        dims[axis] = vtkp_points_along(reader->whole, axis);
        first[axis] = reader->whole[2 * axis];
        axes[axis] = vtkp_member(VTKP_FLOAT32, &nothing, dims[axis], 1, 0);
    }
    int status =
        flags & VTKP_HAS_SPACING ? vtkp_image_create(context, dims, reader->file->origin,
                                                     reader->file->spacing, &loader->dataset)
        : flags & VTKP_HAS_COORDINATES
            ? vtkp_rectilinear_create(context, axes, axes + 1, axes + 2, &loader->dataset)
        : flags & VTKP_HAS_EXTENT ? vtkp_structured_create(context, dims, &points, &loader->dataset)
        : reader->kind->cell_lists == 1
            ? vtkp_unstructured_create(context, &points, &loader->dataset)
            : vtkp_polydata_create(context, &points, &loader->dataset);
    VTKP_TRY(vtkp_blame(&context->error, status, "%s", reader->file->name));
    if (flags & VTKP_HAS_EXTENT)
        vtkp_set_first_index(loader->dataset, first);
    if (flags & VTKP_HAS_SPACING)
        vtkp_set_direction(loader->dataset, reader->file->direction);
    return dataset_status(loader);
}

static void recall_loss(const struct vtkp_item *item, struct vtkp_named_array *array)
{
    if (!vtkp_is_integer_type(array->view.array.type))
        array->earlier_loss = vtkp_recorded_loss(item);
}

/* A writer would blame its own caller for faces that the file lacks. */
static int check_polyhedra(const vtkp_reader *reader, const struct vtkp_view *types)
{
    bool has_faces = vtkp_item_called(reader, VTKP_GEOMETRY, "faces");
    for (int64_t cell = 0; !has_faces && cell < types->tuples; cell++)
        if (vtkp_load_integer(types->array.type,
                              (const uint8_t *)types->array.data + cell * types->array.stride[0]) ==
            VTKP_POLYHEDRON)
            return VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA,
                             "%s: cell %" PRId64 ": " VTKP_LACKS_FACES, reader->file->name, cell);
    return VTKP_OK;
}

static int load_geometry(const struct loader *loader, struct vtkp_item *item)
{
    static const int list_types[] = { VTKP_POLY_VERTEX, VTKP_POLY_LINE, VTKP_POLYGON,
                                      VTKP_TRIANGLE_STRIP };
    static const int parts[] = {
        [VTKP_OF_IDS] = VTKP_CONNECTIVITY, VTKP_OFFSETS, VTKP_TYPES, VTKP_FACES
    };
    vtkp_dataset *dataset = loader->dataset;
    bool is_of_cells = item->domain >= VTKP_OF_IDS;
    /* Cells take integers, and their ids those of 32 or 64 bits. */
    bool widens =
        is_of_cells && (!vtkp_is_integer_type(item->type) ||
                        (item->domain != VTKP_OF_TYPES && vtkp_type_size(item->type) < 4));
    struct vtkp_view view;
    VTKP_TRY(vtkp_read_whole(&loader->call, loader->reader, item, widens ? VTKP_INT64 : item->type,
                             &view));
    struct vtkp_named_array *array = is_of_cells
                                         ? vtkp_cell_part(dataset, item->list, parts[item->domain])
                                         : vtkp_array_at(dataset, VTKP_GEOMETRY, item->list);
    vtkp_replace_view(dataset, array, view);
    if (item->domain == VTKP_OF_TYPES)
        VTKP_TRY(check_polyhedra(loader->reader, &view));
    recall_loss(item, array);
    if (item->domain == VTKP_OF_OFFSETS)
        dataset->cell_lists[item->list] = (struct vtkp_cell_list){
            .type = dataset->kind->cell_lists == 1 ? VTKP_MIXED_CELLS : list_types[item->list],
            .count = item->tuples,
            .has_offsets = true,
            .allows_short_cells = true
        };
    return VTKP_OK;
}

/* Gives an array its roles and the names of its components. Like VTK, it ignores any that do not
 * fit. */
static int decorate(const struct loader *loader, const struct vtkp_item *item)
{
    vtkp_dataset *dataset = loader->dataset;
    for (int role = 0; role < VTKP_ROLES && item->place != VTKP_FIELD_DATA; role++)
        if (item->declared->roles >> role & 1 &&
            vtkp_set_role(dataset, item->place, item->name, role) != VTKP_OK)
            vtkp_dataset_clear_error(dataset);
    for (const struct vtkp_map_entry *name = item->declared->component_names.first;
         name && item->tuples > 0; name = name->next) {
        if (vtkp_set_component_name(dataset, item->place, item->name, name->number, name->value) ==
            VTKP_ERROR_MEMORY)
            return dataset_status(loader);
        vtkp_dataset_clear_error(dataset);
    }
    return VTKP_OK;
}

static int load_named(const struct loader *loader, struct vtkp_item *item)
{
    vtkp_dataset *dataset = loader->dataset;
    struct vtkp_error *error = &loader->reader->context->error;
    bool is_text = item->type == VTKP_STRING;
    if (is_text && item->components > 1 && item->place != VTKP_FIELD_DATA)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "%s: '%s': a dataset holds one string per point or cell, not %d",
                         loader->reader->file->name, item->name, item->components);
    struct vtkp_view view;
    if (loader->deferred && may_be_deferred(item))
        view = vtkp_packed_view(item->type, loader->deferred, item->tuples, item->components);
    else
        VTKP_TRY(vtkp_read_whole(&loader->call, loader->reader, item, item->type, &view));
    VTKP_TRY(vtkp_append_array(dataset, item->place, item->name, view, error));
    struct vtkp_named_array *array =
        vtkp_array_at(dataset, item->place, vtkp_array_count(dataset, item->place) - 1);
    array->is_text = is_text;
    array->strings = item->tuples * item->components;
    recall_loss(item, array);
    return decorate(loader, item);
}

static int fill(struct loader *loader)
{
    vtkp_reader *reader = loader->reader;
    if (!reader->kind)
        return VTKP_REFUSE(&reader->context->error,
                           "%s: it lists several datasets; load one of its parts",
                           reader->file->name);
    VTKP_TRY(create_dataset(loader));
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        struct vtkp_item *item = vtkp_item_at(reader, i);
        VTKP_TRY(item->place == VTKP_GEOMETRY ? load_geometry(loader, item)
                                              : load_named(loader, item));
    }
    return VTKP_OK;
}

int vtkp_read_dataset_deferring(vtkp_reader *reader, const void *memory, vtkp_dataset **dataset)
{
    if (dataset)
        *dataset = NULL;
    if (!reader)
        return VTKP_ERROR_ARGUMENT;
    if (!dataset)
        return VTKP_REFUSE(&reader->context->error, "the place for the dataset is NULL");
    struct loader loader = { vtkp_call_of(reader->context), reader, NULL, memory };
    int status = fill(&loader);
    if (status == VTKP_OK) {
        *dataset = loader.dataset;
    } else {
        reader->context->creation_error = reader->context->error;
        vtkp_dataset_destroy(loader.dataset);
    }
    return status;
}

int vtkp_read_dataset(vtkp_reader *reader, vtkp_dataset **dataset)
{
    return vtkp_read_dataset_deferring(reader, NULL, dataset);
}
