#ifndef VTKP_WRITE_WRITE_H
#define VTKP_WRITE_WRITE_H

#include "dataset/dataset.h"
#include "write/request.h"

/* This is vtkp_write() with a time that overrides the dataset's, unless it is NULL. It follows
 * vtkp_begin_write(), and in a background mode it submits one task. */
int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       struct vtkp_write_destination destination);

#endif
