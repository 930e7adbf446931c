/* The sections that hold cells. The first two functions start after their keyword. */
#ifndef VTKP_READ_LEGACY_CELLS_H
#define VTKP_READ_LEGACY_CELLS_H

#include "read/legacy/parser.h"

/* Takes either layout, whatever version the file states. */
int vtkp_take_cells(struct vtkp_parser *parser, int list);
int vtkp_take_cell_types(struct vtkp_parser *parser, int list);

/* Checks the types of an unstructured grid against its cells, and unfolds its polyhedra. */
int vtkp_finish_cells(struct vtkp_parser *parser);

#endif
