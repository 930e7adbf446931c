/* Finds what is wrong with a dataset, without holding its arrays. What a step repeats of the one
 * before is taken to have been checked there. */
#ifndef VTKP_READ_CHECK_H
#define VTKP_READ_CHECK_H

#include "read/reader.h"

/* Fails if a piece's share of the array is damaged, or is not of the type and width that the whole
 * declares. The arrays of cells are left to the next function. */
int vtkp_check_array(vtkp_reader *reader, int64_t array);

/* Fails with the first cell that is wrong. */
int vtkp_check_cells(vtkp_reader *reader);

#endif
