/* A legacy file lists a polyhedron's faces in place of its points. */
#ifndef VTKP_READ_LEGACY_POLYHEDRA_H
#define VTKP_READ_LEGACY_POLYHEDRA_H

#include "read/legacy/parser.h"

/* Replaces the piece's connectivity and offsets, and adds its faces as XML has them. All four stay
 * in the file's arena. */
int vtkp_unfold_polyhedra(struct vtkp_parser *parser);

#endif
