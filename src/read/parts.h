/* The parts that a file lists: its pieces, blocks or steps. */
#ifndef VTKP_READ_PARTS_H
#define VTKP_READ_PARTS_H

#include "read/reader.h"

int vtkp_list_parts(vtkp_reader *reader);

#endif
