#include "dataset/nesting.h"

/* A box that was never placed starts at index 0. One with ghost layers may do so on purpose. */
static bool lies_at_origin(const struct vtkp_leaf *box)
{
    return !box->extent[0] && !box->extent[2] && !box->extent[4] && !vtkp_has_ghosts(box->dataset);
}

void vtkp_survey_levels(const struct vtkp_outline *outline, struct vtkp_level_survey *survey)
{
    for (int level = 0; level < VTKP_MOST_LEVELS; level++) {
        survey->boxes_at_origin[level] = 0;
        for (int axis = 0; axis < 3; axis++)
            survey->bounds[level].lows[axis] = survey->bounds[level].negated_highs[axis] =
                INT64_MAX;
    }
    for (int64_t i = 0; i < outline->leaf_count; i++) {
        const struct vtkp_leaf *box = &outline->leaves[i];
        int64_t *lows = survey->bounds[box->level].lows;
        int64_t *negated_highs = survey->bounds[box->level].negated_highs;
        survey->boxes_at_origin[box->level] += lies_at_origin(box);
        for (size_t axis = 0; axis < 3; axis++) {
            lows[axis] = VTKP_MIN(lows[axis], box->extent[2 * axis]);
            negated_highs[axis] = VTKP_MIN(negated_highs[axis], -box->extent[2 * axis + 1]);
        }
    }
}

/* Up to 9.6, VTK crashes on a box outside the bounds of the coarser level, or above an empty one.
 */
static int check_box(const vtkp_dataset *amr, const struct vtkp_leaf *box,
                     const struct vtkp_level_survey *survey, struct vtkp_error *error)
{
    if (lies_at_origin(box) && survey->boxes_at_origin[box->level] > 1)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "another box starts at index 0 0 0 too, so one would hide the other; "
                         "place each with vtkp_set_first_index()");
    const int coarser = box->level - 1;
    if (coarser >= 0 && survey->bounds[coarser].lows[0] == INT64_MAX)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "level %d has no box for it to refine", coarser);
    for (size_t axis = 0; coarser >= 0 && axis < 3; axis++) {
        const int64_t ratio = amr->composite->levels[box->level].ratios[axis];
        const int64_t low = survey->bounds[coarser].lows[axis] * ratio;
        const int64_t high = -survey->bounds[coarser].negated_highs[axis] * ratio;
        const int64_t *own = box->extent + 2 * axis;
        if (own[0] < low || own[1] > high)
            return VTKP_FAIL(error, VTKP_ERROR_DATA,
                             "along %c it runs from index %" PRId64 " to %" PRId64
                             ", but the boxes of level %d only from %" PRId64 " to %" PRId64,
                             "xyz"[axis], own[0], own[1], coarser, low, high);
    }
    return VTKP_OK;
}

int vtkp_check_nesting(const struct vtkp_outline *outline, const struct vtkp_level_survey *survey,
                       struct vtkp_error *error)
{
    for (int64_t i = 0; i < outline->leaf_count; i++) {
        int status = check_box(outline->nodes->dataset, &outline->leaves[i], survey, error);
        VTKP_TRY(vtkp_blame_leaf(error, status, outline, i));
    }
    return VTKP_OK;
}
