/* Whether the boxes of an AMR dataset, perhaps on many ranks, fit together. */
#ifndef VTKP_DATASET_NESTING_H
#define VTKP_DATASET_NESTING_H

#include "dataset/outline.h"

/* The surveys of several ranks are joined by taking the minimum of each bound, and the sum of each
 * count. */
struct vtkp_level_survey {
    struct {
        int64_t lows[3], negated_highs[3];
    } bounds[VTKP_MOST_LEVELS];
    int64_t boxes_at_origin[VTKP_MOST_LEVELS];
};

enum { VTKP_BOUNDS_OF_ALL_LEVELS = 6 * VTKP_MOST_LEVELS };

/* Both take the outline of an AMR dataset. The second refuses the first of its boxes that does not
 * fit those of the survey. */
void vtkp_survey_levels(const struct vtkp_outline *outline, struct vtkp_level_survey *survey);
int vtkp_check_nesting(const struct vtkp_outline *outline, const struct vtkp_level_survey *survey,
                       struct vtkp_error *error);

#endif
