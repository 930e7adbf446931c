/* A structured dataset is one piece. Its arrays have the axes (step, z, y, x, component), of which
 * the first, the last and any flat one may be missing. */
#include <math.h>

#include "hdf5/names.h"
#include "hdf5/read/groups.h"
#include "hdf5/read/kinds.h"
#include "read/pieces.h"

struct shape {
    const int64_t *extent;
    int64_t dims[3];
};

/* Matches the dataset's axes to those of the grid, and returns whether they fit. VTK uses the
 * extent as indices into the dataset, so the dataset may be larger than the grid. */
static bool fit_axes(const struct shape *shape, bool has_step_axis, bool may_be_larger,
                     struct vtkp_h5_slab *slab)
{
    const struct vtkp_h5_dataset *dataset = slab->dataset;
    int next = has_step_axis;
    for (int64_t axis = 2; axis >= 0; axis--) {
        const int64_t wanted = shape->dims[axis], first = shape->extent[2 * axis];
        const int64_t length = next < dataset->axes ? dataset->lengths[next] : VTKP_UNKNOWN;
        const bool is_within =
            may_be_larger && wanted > 1 && first >= 0 && first + wanted <= length;
        if (length != wanted && !is_within && wanted != 1)
            return false;
        slab->high[VTKP_H5_X + axis] = wanted;
        if (length == wanted || is_within) {
            slab->origin[next] = length == wanted ? 0 : first;
            slab->axis[VTKP_H5_X + axis] = next++;
        }
    }
    if (next < dataset->axes) {
        slab->axis[VTKP_H5_COMPONENT] = next;
        slab->high[VTKP_H5_COMPONENT] = dataset->lengths[next++];
    }
    return next == dataset->axes;
}

static const char *describe_misfit(const struct vtkp_h5_leaf *leaf,
                                   const struct vtkp_h5_dataset *dataset, const int64_t dims[3])
{
    struct vtkp_h5_session *session = leaf->session;
    const char *text = "its shape (";
    for (int axis = 0; axis < dataset->axes; axis++)
        text = vtkp_h5_print(session, "%s%s%" PRId64, text, axis > 0 ? ", " : "",
                             dataset->lengths[axis]);
    text = vtkp_h5_print(
        session, "%s) does not fit the grid, which is (%" PRId64 ", %" PRId64 ", %" PRId64 ")",
        text, dims[2], dims[1], dims[0]);
    return vtkp_h5_need(session, vtkp_arena_string(&leaf->file->arena, text));
}

/* Declares an array of a grid, whose `next_row` is its index along the axis of steps. The dataset's
 * shape decides whether it has that axis. If it fits either way, `expects_step_axis` decides. */
static void declare_on_grid(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                            struct vtkp_h5_leaf_array array, bool expects_step_axis)
{
    if (!array.dataset)
        return;
    struct shape shape = { part->extent, .dims = { 0 } };
    for (int axis = 0; axis < 3; axis++) {
        const int64_t points = vtkp_points_along(part->extent, axis);
        shape.dims[axis] = vtkp_place_length(points, array.place);
    }
    const struct vtkp_h5_slab unfitted = { array.dataset,
                                           { VTKP_H5_NO_AXIS, VTKP_H5_NO_AXIS, VTKP_H5_NO_AXIS,
                                             VTKP_H5_NO_AXIS },
                                           .high = { 1, 1, 1, 1 } };
    for (int attempt = 0; attempt < 4; attempt++) {
        const bool has_step_axis = expects_step_axis != attempt % 2;
        struct vtkp_h5_slab slab = unfitted;
        slab.origin[0] = has_step_axis ? array.next_row : 0;
        if ((has_step_axis && leaf->step_count == 0) ||
            !fit_axes(&shape, has_step_axis, attempt >= 2, &slab))
            continue;
        array.is_repeated |= !has_step_axis && array.follows_step;
        vtkp_h5_declare(leaf, part, &array, &slab);
        return;
    }
    struct vtkp_h5_share *share = vtkp_h5_declare(leaf, part, &array, &unfitted);
    if (share)
        share->fault = describe_misfit(leaf, array.dataset, shape.dims);
}

static void read_extent(const struct vtkp_h5_leaf *leaf, int64_t extent[6])
{
    struct vtkp_h5_session *session = leaf->session;
    struct vtkp_input_file *file = leaf->file;
    const hid_t id = session->file->id;
    if (file->kind->flags & VTKP_HAS_SPACING) {
        vtkp_h5_get_integers(session, leaf->group, "WholeExtent", extent, 6);
        vtkp_h5_get_numbers(session, id, leaf->group, "Origin", file->origin, 3);
        vtkp_h5_get_numbers(session, id, leaf->group, "Spacing", file->spacing, 3);
        vtkp_h5_get_numbers(session, id, leaf->group, "Direction", file->direction, 9);
        return;
    }
    int64_t dims[3];
    vtkp_h5_get_integers(session, leaf->group, "Dimensions", dims, 3);
    for (int64_t axis = 0; axis < 3; axis++)
        extent[2 * axis + 1] = dims[axis] - 1;
}

static void declare_coordinates(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part)
{
    static const char *const names[] = { "x", "y", "z" };
    for (int axis = 0; axis < 3; axis++) {
        struct vtkp_h5_leaf_array array = vtkp_h5_geometry(
            leaf, leaf->group, vtkp_h5_coordinate_names[axis], VTKP_GEOMETRY, names[axis],
            vtkp_h5_step_entry(leaf, vtkp_h5_coordinate_offset_names[axis], 0, 0));
        vtkp_h5_declare_rows(leaf, part, &array, vtkp_points_along(part->extent, axis));
    }
}

void vtkp_h5_describe_grid(const struct vtkp_h5_leaf *leaf)
{
    struct vtkp_part part = { .time = (double)NAN, .has_extent = true };
    const bool has_steps = leaf->step_count > 1;
    read_extent(leaf, part.extent);
    if (leaf->file->kind->flags & VTKP_HAS_COORDINATES)
        declare_coordinates(leaf, &part);
    if (leaf->file->kind->flags & VTKP_HAS_POINTS) {
        const int64_t offset = vtkp_h5_step_entry(leaf, "PointOffsets", 0, VTKP_UNKNOWN);
        declare_on_grid(leaf, &part,
                        vtkp_h5_geometry(leaf, leaf->group, "Points", VTKP_GEOMETRY, "points",
                                         offset == VTKP_UNKNOWN ? VTKP_MAX(leaf->step, 0) : offset),
                        has_steps && offset != VTKP_UNKNOWN);
    }
    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++) {
        const struct vtkp_h5_leaf_array *array =
            vtkp_h5_list_arrays(leaf, leaf->group, place, leaf->steps ? leaf->step : 0);
        for (; array && array->dataset; array++)
            declare_on_grid(leaf, &part, *array, has_steps);
    }
    vtkp_h5_add_part(leaf->session, leaf->file, &part);
}
