/* The checks on a dataset's description, made as it is built and again when it is written. */
#ifndef VTKP_DATASET_VALIDATE_H
#define VTKP_DATASET_VALIDATE_H

#include "dataset/dataset.h"

/* Whether a view may be the points or coordinates at this index of the geometry. */
int vtkp_check_geometry_view(const vtkp_dataset *dataset, int64_t index,
                             const struct vtkp_view *view, struct vtkp_error *error);

int vtkp_check_length(const vtkp_dataset *dataset, int place, int64_t tuples,
                      struct vtkp_error *error);

/* VTK holds each bound of an extent in an int. */
int vtkp_check_extent(const int64_t first[3], const int64_t dims[3], struct vtkp_error *error);

int vtkp_check_finite(const char *what, const double *values, int count, struct vtkp_error *error);

/* Refuses a composite, for a call that cannot take one. */
int vtkp_check_plain(const vtkp_dataset *dataset, struct vtkp_error *error);

/* Fails with the message for a set of pieces that is empty, and so has no kind. */
int vtkp_refuse_no_pieces(struct vtkp_error *error);

/* Reports into the context whatever keeps a dataset, or NULL, from being written. The parts of a
 * composite are left to vtkp_make_outline(). */
int vtkp_check_writable(vtkp_context *context, const vtkp_dataset *dataset);

/* This is vtkp_check_shape() for the points, or a place's arrays, on a grid of `dims` points. */
int vtkp_check_grid_shape(const vtkp_array *array, const int64_t dims[3], int place,
                          struct vtkp_error *error);

/* Refuses an array whose axes show that it is not laid out as the caller thinks. */
int vtkp_check_layout(const vtkp_dataset *dataset, int place, const vtkp_array *array,
                      struct vtkp_error *error);

#endif
