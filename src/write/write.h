#ifndef VTKP_WRITE_WRITE_H
#define VTKP_WRITE_WRITE_H

#include <vtkpress/vtkpress.h>

/* vtkp_write() with a time that overrides the dataset's, unless it is NULL. */
int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       const char *path);

#endif
