#ifndef VTKP_READ_LOAD_H
#define VTKP_READ_LOAD_H

#include "read/reader.h"

/* Reads a mesh's cells, and fails with the first that is wrong. */
int vtkp_check_cells(vtkp_reader *reader);

#endif
