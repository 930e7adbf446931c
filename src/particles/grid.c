#include "particles/grid.h"

#include "particles/elementary.h"
#include "particles/kernels.h"

static int make_axis(const vtkp_dataset *image, const struct vtkp_view *positions, int axis,
                     struct vtkp_grid_axis *made, struct vtkp_error *error)
{
    const int64_t cells = image->dims[axis] - 1;
    const double origin = image->origin[axis], spacing = image->spacing[axis];
    const double first = (double)image->first[axis];
    const double low = origin + first * spacing, high = origin + (first + (double)cells) * spacing;
    const char name = "xyz"[axis];
    if (cells < 0)
        return VTKP_REFUSE(error, "it has no points along %c", name);
    if (cells > 0 && axis >= vtkp_width(&positions->array))
        return VTKP_REFUSE(error, "it has cells along %c, but the positions have no %c", name,
                           name);
    if (cells > 0 && !(spacing > 0 && isfinite(high - low)))
        return VTKP_REFUSE(error, "its spacing along %c must be above 0, and its length finite",
                           name);
    /* A box of length L in n cells need not end at exactly n * (L / n). */
    const double slack =
        2 * vtkp_epsilon_of(positions) * VTKP_MAX(fabs(origin), VTKP_MAX(fabs(low), fabs(high)));
    *made = (struct vtkp_grid_axis){
        origin,      spacing,      first, VTKP_MAX(cells, 1), cells > 0 ? spacing : 0,
        low - slack, high + slack,
    };
    return VTKP_OK;
}

int vtkp_make_particle_grid(const vtkp_dataset *image, const struct vtkp_view *positions,
                            struct vtkp_particle_grid *grid, struct vtkp_error *error)
{
    if (!(image->kind->flags & VTKP_HAS_SPACING))
        return VTKP_REFUSE(error, "it must be an image, not %s", image->kind->name);
    if (image->has_direction)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "it has a direction, but cells must lie along the axes of space");
    grid->axes = vtkp_width(&positions->array);
    grid->cells = vtkp_cell_count(image);
    for (int axis = 0; axis < 3; axis++)
        VTKP_TRY(make_axis(image, positions, axis, &grid->along[axis], error));
    return VTKP_OK;
}

bool vtkp_locate_particles(const struct vtkp_particle_grid *grid, const struct vtkp_view *positions,
                           int64_t first, int count, int64_t *cells)
{
    double x[VTKP_BATCH];
    uint64_t doubts = 0;
    memset(cells, 0, (size_t)count * sizeof *cells);
    for (int axis = grid->axes - 1; axis >= 0; axis--) {
        const struct vtkp_grid_axis along = grid->along[axis];
        const double last = (double)(along.cells - 1);
        vtkp_load_column(positions, axis, first, count, x);
        for (int i = 0; i < count; i++)
            doubts |= vtkp_negative_or_not_finite(x[i] - along.low) |
                      vtkp_negative_or_not_finite(along.high - x[i]);
        for (int i = 0; along.cells > 1 && i < count; i++) {
            /* All pieces of a grid compute the same quotient, and so agree on the cell. */
            double index = (x[i] - along.origin) / along.spacing;
            index = index > along.first ? index : along.first;
            index = index < along.first + last ? index : along.first + last;
            const double whole = (double)(int32_t)index;
            x[i] = whole - (whole > index ? 1.0 : 0.0) - along.first;
        }
        for (int i = 0; along.cells > 1 && i < count; i++)
            cells[i] = cells[i] * along.cells + (int64_t)x[i];
    }
    return doubts >> 63 == 0;
}

void vtkp_cell_centre(const struct vtkp_particle_grid *grid, int64_t cell, double centre[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const struct vtkp_grid_axis *along = &grid->along[axis];
        const double index = along->first + (double)(cell % along->cells);
        centre[axis] = along->origin + (along->size > 0 ? index + 0.5 : index) * along->spacing;
        cell /= along->cells;
    }
}
