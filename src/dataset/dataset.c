#include "dataset/dataset.h"

const char *const vtkp_place_nouns[VTKP_PLACES] = { "point array", "cell array", "field array",
                                                    "geometry array" };

const char *const vtkp_place_elements[VTKP_PLACES] = { "PointData", "CellData", "FieldData" };

const char *const vtkp_role_names[VTKP_ROLES] = {
    "Scalars", "Vectors",   "Normals",     "Tangents",        "Tensors",
    "TCoords", "GlobalIds", "PedigreeIds", "RationalWeights", "HigherOrderDegrees",
};

const char *const vtkp_cell_part_names[VTKP_CELL_PARTS] = { "connectivity", "offsets", "types",
                                                            "faces", "faceoffsets" };
const char *const vtkp_cell_part_nouns[VTKP_FACES + 1] = { "the connectivity", "the offsets",
                                                           "the cell types", "the faces" };

struct vtkp_named_array *vtkp_array_called(const vtkp_dataset *dataset, int place, const char *name)
{
    return vtkp_name_list_find(&dataset->arrays[place], name);
}

struct vtkp_named_array *vtkp_active_array(const vtkp_dataset *dataset, int place, int role)
{
    return dataset->active[place][role];
}

int64_t vtkp_point_count(const vtkp_dataset *dataset)
{
    if (dataset->kind->flags & VTKP_HAS_EXTENT)
        return dataset->dims[0] * dataset->dims[1] * dataset->dims[2];
    return vtkp_array_at(dataset, VTKP_GEOMETRY, 0)->view.tuples;
}

int64_t vtkp_cells_in_list(const vtkp_dataset *dataset, int list)
{
    const struct vtkp_cell_list *cells = &dataset->cell_lists[list];
    return cells->is_one_per_point ? vtkp_point_count(dataset) : cells->count;
}

int64_t vtkp_cell_count(const vtkp_dataset *dataset)
{
    int64_t count = 0;
    for (int list = 0; list < dataset->kind->cell_lists; list++)
        count += vtkp_cells_in_list(dataset, list);
    if (dataset->kind->flags & VTKP_HAS_EXTENT) {
        count = vtkp_point_count(dataset) > 0;
        for (int axis = 0; axis < 3; axis++) /* a flat axis counts as one layer */
            count *= VTKP_MAX(dataset->dims[axis] - 1, 1);
    }
    return count;
}

void vtkp_extent_of(const vtkp_dataset *dataset, int64_t extent[6])
{
    for (size_t axis = 0; axis < 3; axis++) {
        extent[2 * axis] = dataset->first[axis];
        extent[2 * axis + 1] = dataset->first[axis] + dataset->dims[axis] - 1;
    }
}

bool vtkp_has_ghosts(const vtkp_dataset *dataset)
{
    return dataset->ghost_layers > 0 ||
           vtkp_array_called(dataset, VTKP_CELL_DATA, VTKP_GHOST_NAME) ||
           vtkp_array_called(dataset, VTKP_POINT_DATA, VTKP_GHOST_NAME);
}

static int type_to_store(const struct vtkp_named_array *array, int place, int64_t store)
{
    if (array->options.is_given[VTKP_OPT_STORE] || place > VTKP_CELL_DATA)
        store = vtkp_option(&array->options, VTKP_OPT_STORE);
    return vtkp_stored_type(array->view.array.type, store);
}

const char *vtkp_geometry_element(const vtkp_dataset *dataset, int *arrays)
{
    unsigned flags = dataset->kind->flags;
    *arrays = flags & VTKP_HAS_COORDINATES ? 3 : 1;
    if (flags & VTKP_HAS_COORDINATES)
        return "Coordinates";
    return flags & VTKP_HAS_POINTS ? "Points" : NULL;
}

struct vtkp_source vtkp_source_of(const vtkp_dataset *dataset, int place,
                                  const struct vtkp_named_array *array, int64_t store)
{
    bool is_points = place == VTKP_GEOMETRY && dataset->kind->flags & VTKP_HAS_POINTS;
    return vtkp_view_source(&array->view, type_to_store(array, place, store),
                            is_points ? 3 : vtkp_width(&array->view.array));
}

struct vtkp_rounding vtkp_rounding_of(const struct vtkp_named_array *array, int place,
                                      const struct vtkp_options *context, int cpu)
{
    bool is_covered = place <= VTKP_CELL_DATA && array->roles >> VTKP_FIRST_EXACT_ROLE == 0;
    return vtkp_is_integer_type(array->view.array.type)
               ? (struct vtkp_rounding){ .mode = 0 }
               : vtkp_rounding_from(&array->options, is_covered ? context : NULL, cpu);
}

int vtkp_append_array(vtkp_dataset *dataset, int place, const char *name, struct vtkp_view view,
                      struct vtkp_error *error)
{
    size_t name_size = strlen(name) + 1;
    struct vtkp_named_array *array = vtkp_allocate(&dataset->allocator, sizeof *array + name_size);
    if (array) {
        *array = (struct vtkp_named_array){ memcpy(array + 1, name, name_size), view,
                                            .cache = vtkp_empty_cache(&dataset->allocator) };
        if (vtkp_name_list_add(&dataset->arrays[place], array->name, array, &dataset->allocator))
            return VTKP_OK;
    }
    vtkp_release(&dataset->allocator, array);
    vtkp_view_free(&view, &dataset->allocator);
    return VTKP_OUT_OF_MEMORY(error);
}

static void let_shared_values_go(struct vtkp_named_array *array)
{
    if (array->shared)
        array->shared->let_go(array->shared, &array->cache);
    array->shared = NULL;
}

void vtkp_forget_blocks(struct vtkp_named_array *array)
{
    /* The values of a generated array change too, so its later cache must not be handed on. */
    if (array->view.tuples == 0)
        let_shared_values_go(array);
    array->encoded = NULL;
    vtkp_clear_cache(&array->cache);
}

void vtkp_replace_view(vtkp_dataset *dataset, struct vtkp_named_array *array, struct vtkp_view view)
{
    const int components = vtkp_width(&array->view.array);
    if (array->component_names && vtkp_width(&view.array) != components) {
        for (int c = 0; c < components; c++)
            vtkp_release(&dataset->allocator, array->component_names[c]);
        vtkp_release(&dataset->allocator, array->component_names);
        array->component_names = NULL;
    }
    let_shared_values_go(array);
    vtkp_forget_blocks(array);
    vtkp_view_free(&array->view, &dataset->allocator);
    array->view = view;
    array->earlier_loss = (struct vtkp_rounding){ .mode = 0 };
}

static void free_array(vtkp_dataset *dataset, struct vtkp_named_array *array)
{
    vtkp_replace_view(dataset, array, (struct vtkp_view){ .tuples = 0 });
    vtkp_release(&dataset->allocator, array);
}

void vtkp_delete_array(vtkp_dataset *dataset, int place, struct vtkp_named_array *array)
{
    for (int role = 0; role < VTKP_ROLES; role++)
        if (dataset->active[place][role] == array)
            dataset->active[place][role] = NULL;
    vtkp_name_list_remove(&dataset->arrays[place], array->name);
    free_array(dataset, array);
}

void vtkp_free_dataset(vtkp_dataset *dataset)
{
    for (int place = 0; place < VTKP_PLACES; place++) {
        for (int64_t i = 0; i < vtkp_array_count(dataset, place); i++)
            free_array(dataset, vtkp_array_at(dataset, place, i));
        vtkp_name_list_free(&dataset->arrays[place], &dataset->allocator);
    }
    const struct vtkp_allocator allocator = dataset->allocator;
    vtkp_release(&allocator, dataset);
}

int vtkp_create_dataset(vtkp_context *context, const struct vtkp_kind *kind, size_t extra,
                        vtkp_describe_fn *describe, const void *given, vtkp_dataset **dataset)
{
    if (dataset)
        *dataset = NULL;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error *error = &context->error;
    vtkp_dataset *made =
        dataset ? vtkp_allocate_zeros(&context->allocator, 1, sizeof *made + extra) : NULL;
    int status;
    if (made) {
        made->allocator = context->allocator;
        made->kind = kind;
        status = describe(made, given, error);
        if (status == VTKP_OK) {
            *dataset = made;
            return VTKP_OK;
        }
        vtkp_free_dataset(made);
    } else {
        status = dataset ? VTKP_OUT_OF_MEMORY(error)
                         : VTKP_REFUSE(error, "the place for the dataset is NULL");
    }
    vtkp_blame(error, status, "%s", kind->name);
    context->creation_error = *error;
    return status;
}

int vtkp_keep_error(vtkp_dataset *dataset, int status, const struct vtkp_error *error)
{
    if (status != VTKP_OK && dataset->error.status == VTKP_OK)
        dataset->error = *error;
    return status;
}

const char *vtkp_dataset_message(const vtkp_dataset *dataset)
{
    return dataset ? dataset->error.message : "the dataset is NULL";
}

void vtkp_dataset_clear_error(vtkp_dataset *dataset)
{
    if (dataset)
        dataset->error = (struct vtkp_error){ .status = VTKP_OK };
}
