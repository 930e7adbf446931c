#include "dataset/validate.h"

#include "base/number.h"
#include "dataset/composite.h"

int vtkp_check_geometry_view(const vtkp_dataset *dataset, int64_t index,
                             const struct vtkp_view *view, struct vtkp_error *error)
{
    unsigned flags = dataset->kind->flags;
    int most = flags & VTKP_HAS_COORDINATES ? 1 : 3;
    if (vtkp_width(&view->array) > most)
        return VTKP_REFUSE(error, "%d components; there may be at most %d",
                           vtkp_width(&view->array), most);
    if (flags & VTKP_HAS_COORDINATES && view->tuples != dataset->dims[index])
        return VTKP_REFUSE(error, "%" PRId64 " values, but the axis has %" PRId64 " points",
                           view->tuples, dataset->dims[index]);
    if (flags & VTKP_HAS_EXTENT && flags & VTKP_HAS_POINTS)
        return vtkp_check_length(dataset, VTKP_POINT_DATA, view->tuples, error);
    return VTKP_OK;
}

int vtkp_check_length(const vtkp_dataset *dataset, int place, int64_t tuples,
                      struct vtkp_error *error)
{
    if (place != VTKP_POINT_DATA && place != VTKP_CELL_DATA)
        return VTKP_OK;
    int64_t needed =
        place == VTKP_POINT_DATA ? vtkp_point_count(dataset) : vtkp_cell_count(dataset);
    if (tuples != needed)
        return VTKP_REFUSE(error, "%" PRId64 " tuples, but the dataset has %" PRId64 " %s", tuples,
                           needed, place == VTKP_POINT_DATA ? "points" : "cells");
    return VTKP_OK;
}

int vtkp_check_extent(const int64_t first[3], const int64_t dims[3], struct vtkp_error *error)
{
    int64_t points = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (dims[axis] < 0)
            return VTKP_REFUSE(error, "the number of points along %c is negative: %" PRId64,
                               "xyz"[axis], dims[axis]);
        if (dims[axis] > INT32_MAX || first[axis] <= INT32_MIN ||
            first[axis] > INT32_MAX - dims[axis])
            return VTKP_REFUSE(error,
                               "%" PRId64 " points along %c from index %" PRId64
                               " overflow VTK's 32-bit extents",
                               dims[axis], "xyz"[axis], first[axis]);
        if (!vtkp_multiply(points, dims[axis], &points))
            return VTKP_REFUSE(
                error, "the number of points overflows: %" PRId64 " x %" PRId64 " x %" PRId64,
                dims[0], dims[1], dims[2]);
    }
    return VTKP_OK;
}

int vtkp_check_finite(const char *what, const double *values, int count, struct vtkp_error *error)
{
    for (int i = 0; i < count; i++)
        if (!vtkp_is_finite(values[i]))
            return VTKP_REFUSE(error, "%s is not finite", what);
    return VTKP_OK;
}

int vtkp_check_plain(const vtkp_dataset *dataset, struct vtkp_error *error)
{
    return dataset && dataset->composite
               ? VTKP_REFUSE(error, "this call is not for %s; make it on one of its parts",
                             dataset->kind->name)
               : VTKP_OK;
}

int vtkp_refuse_no_pieces(struct vtkp_error *error)
{
    return VTKP_REFUSE(error, "there is no piece at all, so the kind and the arrays are unknown; "
                              "add an empty one");
}

int vtkp_check_writable(vtkp_context *context, const vtkp_dataset *dataset)
{
    const struct vtkp_error *earlier = dataset ? &dataset->error : &context->creation_error;
    if (earlier->status != VTKP_OK && dataset && dataset->composite &&
        dataset->composite->was_given_null && context->creation_error.status != VTKP_OK) {
        context->error = context->creation_error;
        return vtkp_blame(&context->error, context->error.status, "%s", earlier->message);
    }
    if (earlier->status != VTKP_OK) {
        context->error = *earlier;
        return earlier->status;
    }
    if (!dataset)
        return VTKP_REFUSE(&context->error, "the dataset is NULL");
    /* Points and cells may have been replaced since the arrays were added. */
    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++)
        for (int64_t i = 0; i < vtkp_array_count(dataset, place); i++) {
            const struct vtkp_named_array *array = vtkp_array_at(dataset, place, i);
            int status = vtkp_check_length(dataset, place,
                                           array->is_text ? array->strings : array->view.tuples,
                                           &context->error);
            VTKP_TRY(vtkp_blame(&context->error, status, "%s '%s'", vtkp_place_nouns[place],
                                array->name));
        }
    return VTKP_OK;
}

int vtkp_check_grid_shape(const vtkp_array *array, const int64_t dims[3], int place,
                          struct vtkp_error *error)
{
    int64_t grid[3];
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = vtkp_place_length(dims[axis], place);
    return place == VTKP_FIELD_DATA ? VTKP_OK : vtkp_check_shape(array, grid, error);
}

int vtkp_check_layout(const vtkp_dataset *dataset, int place, const vtkp_array *array,
                      struct vtkp_error *error)
{
    unsigned flags = dataset->kind->flags;
    if (place == VTKP_GEOMETRY && !(flags & VTKP_HAS_POINTS))
        return VTKP_OK;
    if (flags & VTKP_HAS_EXTENT)
        return vtkp_check_grid_shape(array, dataset->dims, place, error);
    if (place == VTKP_GEOMETRY && vtkp_is_table(array))
        return VTKP_REFUSE(error, "the view has several axes but 1 component, so all points would "
                                  "lie on the x axis; give its components");
    return VTKP_OK;
}
