/* Loads a dataset whose point and cell arrays are read later, one at a time. */
#ifndef VTKP_READ_LOAD_H
#define VTKP_READ_LOAD_H

#include <vtkpress/vtkpress.h>

/* Raises `size` to that of the largest array that would be left for later. */
int vtkp_size_deferred(vtkp_reader *reader, int64_t *size);

/* Does what vtkp_read_dataset() does, if `memory` is NULL. Otherwise the point and cell arrays are
 * not read, and their views all point to `memory`. The caller then fills that with
 * vtkp_read_array() before it uses one of them. */
int vtkp_read_dataset_deferring(vtkp_reader *reader, const void *memory, vtkp_dataset **dataset);

#endif
