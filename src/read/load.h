/* Loads a dataset whose point and cell arrays are read later, one at a time. */
#ifndef VTKP_READ_LOAD_H
#define VTKP_READ_LOAD_H

#include <vtkpress/vtkpress.h>

/* Raises `size` to that of the largest array that would be left for later. */
int vtkp_size_deferred(vtkp_reader *reader, int64_t *size);

/* Does what vtkp_read_dataset() does. But unless `memory` is NULL, the views of those arrays all
 * point to it, and vtkp_read_array() must fill it before one is used. */
int vtkp_read_dataset_deferring(vtkp_reader *reader, const void *memory, vtkp_dataset **dataset);

#endif
