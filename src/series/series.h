#ifndef VTKP_SERIES_SERIES_H
#define VTKP_SERIES_SERIES_H

#include "block/context.h"

/* Checks that such a step may come next, and gives its path, which lasts until the next call. */
int vtkp_name_step(vtkp_series *series, const char *extension, double time, const char **path);

#endif
