#ifndef VTKP_WRITE_WRITE_H
#define VTKP_WRITE_WRITE_H

#include "io/file.h"
#include "write/document.h"

/* After vtkp_take_turn(): vtkp_write() with a time that overrides the dataset's, unless it is NULL.
 */
int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       const char *path);

/* Likewise for a document that is laid out. It goes to the target if the path is NULL.
 * `staged` is as in a vtkp_delivery. */
int vtkp_dispatch(struct vtkp_document *document, const char *path, struct vtkp_target target,
                  struct vtkp_file *staged);

#endif
