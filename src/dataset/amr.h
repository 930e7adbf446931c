/* Where the boxes of an AMR dataset lie on their levels. */
#ifndef VTKP_DATASET_AMR_H
#define VTKP_DATASET_AMR_H

#include "dataset/composite.h"

/* Fills in the levels from three spacings each, and refuses those that VTK cannot nest. */
int vtkp_set_levels(struct vtkp_composite *amr, const double *spacings, struct vtkp_error *error);

/* Gives the first and last index of a box's points along x, y and z on its level, counted from the
 * origin of `amr`. Both are 0 along the flat axis of a 2-D box. Fails if the box does not fit. */
int vtkp_place_box(const vtkp_dataset *amr, int level, const vtkp_dataset *box, int64_t extent[6],
                   struct vtkp_error *error);

/* Gives the place in space of a placed box's first point. */
void vtkp_corner_of_box(const vtkp_dataset *amr, int level, const int64_t extent[6],
                        double corner[3]);

/* Returns the flat axis of a placed box, or -1 if it has none. */
int vtkp_flat_axis(const int64_t extent[6]);

#endif
