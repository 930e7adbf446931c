/* The kinds of dataset, their creation, and their place in space and time. */
#include "base/number.h"
#include "dataset/validate.h"

enum { IMAGE, RECTILINEAR, STRUCTURED, UNSTRUCTURED, POLYDATA };

static const struct vtkp_kind kinds[] = {
    [IMAGE] = { "ImageData", "vti", VTKP_HAS_EXTENT | VTKP_HAS_SPACING, 0, 0, { NULL } },
    [RECTILINEAR] = { "RectilinearGrid",
                      "vtr",
                      VTKP_HAS_EXTENT | VTKP_HAS_COORDINATES,
                      0,
                      0,
                      { NULL } },
    [STRUCTURED] = { "StructuredGrid", "vts", VTKP_HAS_EXTENT | VTKP_HAS_POINTS, 0, 0, { NULL } },
    [UNSTRUCTURED] = { "UnstructuredGrid",
                       "vtu",
                       VTKP_HAS_POINTS,
                       1,
                       VTKP_CELL_PARTS,
                       { "Cells" } },
    [POLYDATA] = { "PolyData",
                   "vtp",
                   VTKP_HAS_POINTS,
                   4,
                   VTKP_OFFSETS + 1,
                   { "Verts", "Lines", "Polys", "Strips" } },
};

const struct vtkp_kind *vtkp_find_kind(const char *name)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

struct description {
    int kind;
    const int64_t *dims;
    const double *origin, *spacing;
    const vtkp_array *arrays[3]; /* the points, or the coordinates */
};

static int add_geometry_view(vtkp_dataset *dataset, const char *name, const vtkp_array *array,
                             struct vtkp_error *error)
{
    struct vtkp_view view;
    int64_t index = vtkp_array_count(dataset, VTKP_GEOMETRY);
    VTKP_TRY(vtkp_view_init(&view, array, &dataset->allocator, error));
    VTKP_TRY(vtkp_append_array(dataset, VTKP_GEOMETRY, name, view, error));
    if (dataset->kind->flags & VTKP_HAS_COORDINATES)
        dataset->dims[index] = view.tuples;
    VTKP_TRY(vtkp_check_geometry_view(dataset, index,
                                      &vtkp_array_at(dataset, VTKP_GEOMETRY, index)->view, error));
    return vtkp_check_layout(dataset, VTKP_GEOMETRY, array, error);
}

static int add_coordinates(vtkp_dataset *dataset, const vtkp_array *const arrays[3],
                           struct vtkp_error *error)
{
    static const char *const names[] = { "x", "y", "z" };
    static const double zero = 0;
    const vtkp_array flat = vtkp_packed(VTKP_FLOAT64, &zero, 1, 1);
    for (int axis = 0; axis < 3; axis++) {
        int status =
            add_geometry_view(dataset, names[axis], arrays[axis] ? arrays[axis] : &flat, error);
        VTKP_TRY(vtkp_blame(error, status, "the %s coordinates", names[axis]));
    }
    return vtkp_check_extent(dataset->first, dataset->dims, error);
}

static int describe(vtkp_dataset *dataset, const void *description, struct vtkp_error *error)
{
    const struct description *given = description;
    const struct vtkp_kind *kind = dataset->kind;
    if (kind->flags & VTKP_HAS_COORDINATES)
        return add_coordinates(dataset, given->arrays, error);
    if (kind->flags & VTKP_HAS_EXTENT) {
        if (!given->dims)
            return VTKP_REFUSE(error, "the dimensions are NULL");
        memcpy(dataset->dims, given->dims, sizeof dataset->dims);
        VTKP_TRY(vtkp_check_extent(dataset->first, dataset->dims, error));
    }
    if (kind->flags & VTKP_HAS_POINTS)
        VTKP_TRY(vtkp_blame(error, add_geometry_view(dataset, "points", given->arrays[0], error),
                            "the points"));
    for (int part = 0; part < kind->cell_lists * kind->cell_parts; part++)
        VTKP_TRY(vtkp_append_array(dataset, VTKP_GEOMETRY, "cells",
                                   (struct vtkp_view){ .tuples = 0 }, error));

    if (given->origin)
        memcpy(dataset->origin, given->origin, sizeof dataset->origin);
    memcpy(dataset->spacing, given->spacing ? given->spacing : (const double[]){ 1, 1, 1 },
           sizeof dataset->spacing);
    VTKP_TRY(vtkp_check_finite("the origin", dataset->origin, 3, error));
    return vtkp_check_finite("the spacing", dataset->spacing, 3, error);
}

static int create(vtkp_context *context, struct description given, vtkp_dataset **dataset)
{
    return vtkp_create_dataset(context, &kinds[given.kind], 0, describe, &given, dataset);
}

int vtkp_image_create(vtkp_context *context, const int64_t dims[3], const double origin[3],
                      const double spacing[3], vtkp_dataset **dataset)
{
    return create(context, (struct description){ IMAGE, dims, origin, spacing, { NULL } }, dataset);
}

int vtkp_rectilinear_create(vtkp_context *context, const vtkp_array *x, const vtkp_array *y,
                            const vtkp_array *z, vtkp_dataset **dataset)
{
    return create(context, (struct description){ RECTILINEAR, .arrays = { x, y, z } }, dataset);
}

int vtkp_structured_create(vtkp_context *context, const int64_t dims[3], const vtkp_array *points,
                           vtkp_dataset **dataset)
{
    return create(context, (struct description){ STRUCTURED, dims, .arrays = { points } }, dataset);
}

int vtkp_unstructured_create(vtkp_context *context, const vtkp_array *points,
                             vtkp_dataset **dataset)
{
    return create(context, (struct description){ UNSTRUCTURED, .arrays = { points } }, dataset);
}

int vtkp_polydata_create(vtkp_context *context, const vtkp_array *points, vtkp_dataset **dataset)
{
    return create(context, (struct description){ POLYDATA, .arrays = { points } }, dataset);
}

static int check_applies(const vtkp_dataset *dataset, unsigned flag, const char *what,
                         const void *values, struct vtkp_error *error)
{
    if (!(dataset->kind->flags & flag))
        return VTKP_REFUSE(error, "%s has no %s", dataset->kind->name, what);
    return values ? VTKP_OK : VTKP_REFUSE(error, "the %s is NULL", what);
}

int vtkp_set_first_index(vtkp_dataset *dataset, const int64_t first[3])
{
    if (!dataset)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error error;
    VTKP_TRY(vtkp_keep_error(
        dataset, check_applies(dataset, VTKP_HAS_EXTENT, "first index", first, &error), &error));
    VTKP_TRY(vtkp_keep_error(dataset, vtkp_check_extent(first, dataset->dims, &error), &error));
    memcpy(dataset->first, first, sizeof dataset->first);
    return VTKP_OK;
}

int vtkp_set_direction(vtkp_dataset *dataset, const double direction[9])
{
    static const double identity[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };
    if (!dataset)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error error;
    VTKP_TRY(vtkp_keep_error(
        dataset, check_applies(dataset, VTKP_HAS_SPACING, "direction", direction, &error), &error));
    VTKP_TRY(
        vtkp_keep_error(dataset, vtkp_check_finite("the direction", direction, 9, &error), &error));
    memcpy(dataset->direction, direction, sizeof dataset->direction);
    dataset->has_direction = false;
    for (int i = 0; i < 9; i++)
        dataset->has_direction |=
            vtkp_is_before(direction[i], identity[i]) || vtkp_is_before(identity[i], direction[i]);
    return VTKP_OK;
}

void vtkp_move_origin(double origin[3], const double spacing[3], const double direction[9],
                      const int64_t extent[6])
{
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (size_t row = 0; row < 3; row++)
        for (size_t axis = 0; axis < 3; axis++) {
            /* It is volatile so that no compiler fuses the product with the sum. */
            volatile double shift =
                direction[3 * row + axis] * spacing[axis] * (double)extent[2 * axis];
            origin[row] += shift;
        }
    vtkp_leave_default_arithmetic(&host);
}

int vtkp_set_time(vtkp_dataset *dataset, double time)
{
    if (!dataset)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error error;
    VTKP_TRY(vtkp_keep_error(dataset, vtkp_check_finite("the time", &time, 1, &error), &error));
    dataset->time = time;
    dataset->has_time = true;
    return VTKP_OK;
}

int vtkp_set_ghost_layers(vtkp_dataset *dataset, int layers)
{
    if (!dataset)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error error;
    VTKP_TRY(vtkp_keep_error(dataset, vtkp_check_plain(dataset, &error), &error));
    if (layers < 0)
        return vtkp_keep_error(
            dataset, VTKP_REFUSE(&error, "the number of ghost layers is negative"), &error);
    dataset->ghost_layers = layers;
    return VTKP_OK;
}
