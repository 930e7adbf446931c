#include "dataset/amr.h"

#include <float.h>
#include <math.h>

#include "base/number.h"
#include "dataset/validate.h"

/* Spacings may differ by this fraction, which lets a solver compute them in single precision. */
#define SPACING_TOLERANCE 1e-6
/* A corner may miss a point of the level by this fraction of a cell, which no picture shows. */
#define CORNER_TOLERANCE 1e-2

static int set_level(struct vtkp_level *level, const double spacing[3], const double *coarser,
                     struct vtkp_error *error)
{
    bool is_finer = !coarser;
    for (int axis = 0; axis < 3; axis++) {
        if (!vtkp_is_finite(spacing[axis]) || !(spacing[axis] >= DBL_MIN))
            return VTKP_REFUSE(error, "the spacing along %c must be positive and finite",
                               "xyz"[axis]);
        double ratio = coarser ? coarser[axis] / spacing[axis] : 1, whole = round(ratio);
        if (!(whole >= 1 && whole <= INT32_MAX &&
              fabs(ratio - whole) <= 2 * SPACING_TOLERANCE * whole))
            return VTKP_REFUSE(error,
                               "the spacing along %c must be that of the level before, divided by "
                               "a whole number",
                               "xyz"[axis]);
        level->spacing[axis] = spacing[axis];
        level->ratios[axis] = (int64_t)whole;
        is_finer |= whole > 1;
    }
    return is_finer ? VTKP_OK : VTKP_REFUSE(error, "it is no finer than the level before");
}

int vtkp_set_levels(struct vtkp_composite *amr, const double *spacings, struct vtkp_error *error)
{
    if (!spacings)
        return VTKP_REFUSE(error, "the spacings are NULL");
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    int status = VTKP_OK;
    for (int level = 0; level < amr->level_count && status == VTKP_OK; level++, spacings += 3) {
        status = set_level(&amr->levels[level], spacings, level ? spacings - 3 : NULL, error);
        vtkp_blame(error, status, "level %d", level);
    }
    vtkp_leave_default_arithmetic(&host);
    return status;
}

/* VTK knows one ratio for each level, and would hide the wrong coarse cells. */
static int check_ratios(const int64_t ratios[3], const int64_t dims[3], struct vtkp_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        if (dims[axis] > 1 && dims[next] > 1 && ratios[axis] != ratios[next])
            return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                             "the level refines by %" PRId64 " along %c and by %" PRId64
                             " along %c, but VTK needs one ratio",
                             ratios[axis], "xyz"[axis], ratios[next], "xyz"[next]);
    }
    return VTKP_OK;
}

static int refuse_misfit(struct vtkp_error *error, const char *what, int axis, double own,
                         const char *relation, double wanted)
{
    char first[VTKP_NUMBER_CAPACITY], second[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(first, own, false);
    vtkp_format_real(second, wanted, false);
    return VTKP_REFUSE(error, "its %s along %c is %s, but %s %s", what, "xyz"[axis], first,
                       relation, second);
}

static int place_along(const vtkp_dataset *amr, int level, const vtkp_dataset *box, int axis,
                       int64_t *first, struct vtkp_error *error)
{
    const double spacing = amr->composite->levels[level].spacing[axis];
    const bool is_flat = box->dims[axis] == 1;
    if (!is_flat && !(fabs(box->spacing[axis] - spacing) <= SPACING_TOLERANCE * spacing))
        return refuse_misfit(error, "spacing", axis, box->spacing[axis], "the level has", spacing);
    const double corner = box->origin[axis] + (double)box->first[axis] * box->spacing[axis];
    const double index = (corner - amr->origin[axis]) / spacing;
    const double nearest = is_flat ? 0 : round(index);
    if (!(fabs(nearest) < INT32_MAX))
        return VTKP_REFUSE(error, "along %c, it lies beyond VTK's 32-bit extents", "xyz"[axis]);
    if (!(fabs(index - nearest) <= CORNER_TOLERANCE))
        return refuse_misfit(error, "corner", axis, corner,
                             is_flat ? "the plane of the origin is at"
                                     : "the level's nearest point is at",
                             amr->origin[axis] + nearest * spacing);
    *first = (int64_t)nearest;
    return VTKP_OK;
}

int vtkp_place_box(const vtkp_dataset *amr, int level, const vtkp_dataset *box, int64_t extent[6],
                   struct vtkp_error *error)
{
    const int64_t *dims = box->dims;
    if (!(box->kind->flags & VTKP_HAS_SPACING))
        return VTKP_REFUSE(error, "it must be ImageData, not %s", box->kind->name);
    if (box->has_direction)
        return VTKP_REFUSE(error, "it has a direction, but levels follow the axes of space");
    if (vtkp_point_count(box) == 0 || (dims[0] == 1) + (dims[1] == 1) + (dims[2] == 1) > 1)
        return VTKP_REFUSE(error,
                           "it has %" PRId64 " x %" PRId64 " x %" PRId64
                           " points, but needs cells along two or three axes",
                           dims[0], dims[1], dims[2]);
    VTKP_TRY(check_ratios(amr->composite->levels[level].ratios, dims, error));
    int64_t first[3] = { 0 };
    int status = VTKP_OK;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (int axis = 0; axis < 3 && status == VTKP_OK; axis++)
        status = place_along(amr, level, box, axis, &first[axis], error);
    vtkp_leave_default_arithmetic(&host);
    VTKP_TRY(status);
    for (size_t axis = 0; axis < 3; axis++) {
        extent[2 * axis] = first[axis];
        extent[2 * axis + 1] = first[axis] + dims[axis] - 1;
    }
    return vtkp_check_extent(first, dims, error);
}

void vtkp_corner_of_box(const vtkp_dataset *amr, int level, const int64_t extent[6],
                        double corner[3])
{
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (size_t axis = 0; axis < 3; axis++)
        corner[axis] = amr->origin[axis] +
                       (double)extent[2 * axis] * amr->composite->levels[level].spacing[axis];
    vtkp_leave_default_arithmetic(&host);
}

int vtkp_flat_axis(const int64_t extent[6])
{
    for (size_t axis = 0; axis < 3; axis++)
        if (extent[2 * axis] == extent[2 * axis + 1])
            return (int)axis;
    return -1;
}
