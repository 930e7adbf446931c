#ifndef VTKP_WRITE_WRITE_H
#define VTKP_WRITE_WRITE_H

#include "write/document.h"
#include "write/request.h"

/* Both write now or in the background, as the mode says, and follow vtkp_begin_write(). */

/* This is vtkp_write() with a time that overrides the dataset's, unless it is NULL. */
int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       struct vtkp_write_destination destination);

/* The document must be prepared. */
int vtkp_write_document(struct vtkp_document *document, struct vtkp_write_destination destination);

#endif
