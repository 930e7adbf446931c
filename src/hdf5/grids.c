#include "hdf5/grids.h"

#include "array/axes.h"
#include "base/number.h"
#include "dataset/amr.h"
#include "dataset/coverage.h"

static bool has_array(const struct vtkp_h5_unit *unit, int place, const char *name)
{
    for (int64_t i = 0; i < unit->array_count; i++)
        if (unit->arrays[i].place == place && (!name || strcmp(unit->arrays[i].name, name) == 0))
            return true;
    return false;
}

static int check_pieces(struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit,
                        const struct vtkp_bundle *bundle)
{
    int64_t(*extents)[6] = vtkp_layout_take(layout, unit->piece_count, sizeof *extents), whole[6];
    VTKP_TRY(vtkp_layout_status(layout));
    for (int64_t i = 0; i < unit->piece_count; i++)
        memcpy(extents[i], unit->pieces[i].extent, sizeof *extents);
    VTKP_TRY(vtkp_check_coverage(extents[0], unit->piece_count, whole, layout->call.allocator,
                                 layout->call.error));
    /* The ghost layers of a second piece may well reach back to the start. */
    const bool has_ghosts = bundle->documents[unit->first_leaf].dataset->ghost_layers > 0 ||
                            has_array(unit, VTKP_POINT_DATA, VTKP_GHOST_NAME) ||
                            has_array(unit, VTKP_CELL_DATA, VTKP_GHOST_NAME);
    return has_ghosts ? VTKP_OK
                      : vtkp_check_placed(extents[0], unit->piece_count, whole, layout->call.error);
}

static void swap_words(void *list, size_t first, size_t second)
{
    uint8_t *a = (uint8_t *)list + first * sizeof(int64_t), word[sizeof(int64_t)];
    uint8_t *b = (uint8_t *)list + second * sizeof(int64_t);
    memcpy(word, a, sizeof word);
    memcpy(a, b, sizeof word);
    memcpy(b, word, sizeof word);
}

/* Exchanges a flat axis with the next. The points keep their order and their places, and the flat
 * axis is mirrored, so that the frame keeps its handedness. */
static void move_flat_axis(struct vtkp_h5_unit *unit, size_t axis)
{
    for (size_t bound = 2 * axis; bound < 2 * axis + 2; bound++) {
        swap_words(unit->whole, bound, bound + 2);
        for (int64_t i = 0; i < unit->piece_count; i++)
            swap_words(unit->pieces[i].extent, bound, bound + 2);
    }
    swap_words(unit->dims, axis, axis + 1);
    swap_words(unit->frame.spacing, axis, axis + 1);
    for (size_t at = axis; at < VTKP_COUNT_OF(unit->frame.direction); at += 3) {
        unit->frame.direction[at] = -unit->frame.direction[at];
        swap_words(unit->frame.direction, at, at + 1);
    }
}

/* Makes a share give each tuple twice along a flat axis. `dims` counts the points of its piece. */
static int repeat_along(struct vtkp_h5_layout *layout, struct vtkp_source *source,
                        const int64_t dims[3], size_t axis)
{
    const struct vtkp_view *given = vtkp_view_behind(source);
    struct vtkp_view *view = vtkp_layout_take(layout, 1, sizeof *view);
    VTKP_TRY(vtkp_layout_status(layout));
    *view = (struct vtkp_view){ given->array, 2 * given->tuples, .owned = given->owned };
    if (memcmp(given->array.extent, dims, sizeof given->array.extent) != 0 &&
        !vtkp_reshape(given, dims, &view->array))
        return VTKP_FAIL(layout->call.error, VTKP_ERROR_UNSUPPORTED,
                         "in a flat grid, its view must have one axis or those of the points");
    view->array.extent[axis] = 2;
    view->array.stride[axis] = 0;
    source->state = view;
    source->values *= 2;
    return VTKP_OK;
}

/* Makes a flat axis one cell thick. The cells keep their values, and the points have theirs on both
 * sides. */
static int thicken(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit, size_t axis)
{
    for (struct vtkp_h5_array *array = unit->arrays; array < unit->arrays + unit->array_count;
         array++) {
        const bool is_axis = array->purpose == VTKP_H5_COORDINATES && array->index == (int)axis;
        for (int64_t i = 0; (is_axis || array->place == VTKP_POINT_DATA) && i < array->share_count;
             i++) {
            const struct vtkp_h5_piece *piece = &unit->pieces[unit->first_own + i];
            int64_t dims[3];
            for (size_t along = 0; along < 3; along++)
                dims[along] =
                    is_axis ? 1 : piece->extent[2 * along + 1] - piece->extent[2 * along] + 1;
            if (piece->counts[VTKP_H5_POINTS] > 0)
                VTKP_TRY(vtkp_blame_h5_array(
                    layout,
                    repeat_along(layout, &array->shares[i].input.source, dims, is_axis ? 0 : axis),
                    array));
        }
    }
    for (struct vtkp_h5_piece *piece = unit->pieces; piece < unit->pieces + unit->piece_count;
         piece++) {
        piece->extent[2 * axis + 1] += piece->counts[VTKP_H5_POINTS] > 0;
        piece->counts[VTKP_H5_POINTS] *= 2;
    }
    unit->whole[2 * axis + 1]++;
    unit->dims[axis]++;
    return VTKP_OK;
}

/* VTK reads a flat grid only if its flat axes come last, or if x is flat and has no cell data. */
static bool is_misread(const struct vtkp_h5_unit *unit, size_t axis)
{
    return unit->dims[axis] == 1 && unit->dims[axis + 1] > 1 &&
           (axis == 1 || has_array(unit, VTKP_CELL_DATA, NULL));
}

/* Works around the flat axes that VTK misreads. Turning the grid is best, since it adds no points.
 * But a rectilinear grid has no direction to turn, and VTK 9.5 and 9.6 crash at the second step of
 * an image that has one, so those are thickened instead. */
static int mend_flat_axes(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit)
{
    const unsigned flags = unit->kind->flags;
    if (flags & VTKP_HAS_COORDINATES || (flags & VTKP_HAS_SPACING && layout->is_step)) {
        for (size_t axis = 2; axis-- > 0;)
            if (is_misread(unit, axis))
                VTKP_TRY(thicken(layout, unit, axis));
        return VTKP_OK;
    }
    const bool needs_turn = is_misread(unit, 0) || is_misread(unit, 1);
    for (int pass = 0; needs_turn && pass < 2; pass++)
        for (size_t axis = 0; axis < 2; axis++)
            if (unit->dims[axis] == 1 && unit->dims[axis + 1] != 1)
                move_flat_axis(unit, axis);
    return VTKP_OK;
}

int vtkp_thicken_boxes(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *level)
{
    const int axis = level->piece_count > 0 ? vtkp_flat_axis(level->pieces[0].extent) : -1;
    return axis < 0 ? VTKP_OK : thicken(layout, level, (size_t)axis);
}

int vtkp_join_grid(struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit,
                   const struct vtkp_bundle *bundle)
{
    if (unit->piece_count > 1 && unit->own_count > 0 && unit->first_own == 0)
        VTKP_TRY(check_pieces(layout, unit, bundle));
    memcpy(unit->whole, (const int64_t[]){ 0, -1, 0, -1, 0, -1 }, sizeof unit->whole);
    for (int64_t i = 0; i < unit->piece_count; i++)
        vtkp_enclose(unit->whole, unit->pieces[i].extent);
    for (size_t axis = 0; axis < 3; axis++)
        unit->dims[axis] = unit->whole[2 * axis + 1] - unit->whole[2 * axis] + 1;
    /* VTK indexes the datasets by the extent, so that must start at 0, and the origin moves
     * instead. */
    vtkp_move_origin(unit->frame.origin, unit->frame.spacing, unit->frame.direction, unit->whole);
    return mend_flat_axes(layout, unit);
}
