#ifndef VTKP_SERIES_SERIES_H
#define VTKP_SERIES_SERIES_H

#include "context/context.h"

/* Checks that such a step may come next, and gives its path, which lasts until the next call. */
int vtkp_name_step(vtkp_series *series, const char *extension, double time, const char **path);

/* This is vtkp_series_add() in the mode of the given call. */
int vtkp_add_step(const struct vtkp_call *call, vtkp_series *series, const char *file, double time);

/* Fails if another writer has changed the index, and so may own the file that a step would replace.
 * It runs on the thread that lists the steps. */
int vtkp_check_sole_writer(vtkp_series *series, struct vtkp_error *error);

#endif
