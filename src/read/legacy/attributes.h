/* The sections that hold point, cell and field data. Each function starts after its keyword. */
#ifndef VTKP_READ_LEGACY_ATTRIBUTES_H
#define VTKP_READ_LEGACY_ATTRIBUTES_H

#include "read/legacy/parser.h"

/* These take the role of the array, or VTKP_ROLES for none. */
int vtkp_take_scalars(struct vtkp_parser *parser, int role);
int vtkp_take_colours(struct vtkp_parser *parser, int role);
int vtkp_take_attribute(struct vtkp_parser *parser, int role);
int vtkp_take_symmetric_tensors(struct vtkp_parser *parser, int role);
int vtkp_take_field_data(struct vtkp_parser *parser, int role);
int vtkp_pass_lookup_table(struct vtkp_parser *parser, int role);

#endif
