/* The values of a reader's array as XML stores them. */
#ifndef VTKP_CONVERT_ITEMS_H
#define VTKP_CONVERT_ITEMS_H

#include "read/reader.h"

/* Gives the type in which the array is written. Cells get integers of widths that all readers
 * take. */
int vtkp_type_in_xml(const struct vtkp_item *item);

/* These two fill an empty buffer, and report no progress. */
int vtkp_read_item(vtkp_reader *reader, struct vtkp_item *item, struct vtkp_buffer *values);

/* Gives an Int64 for each cell: the end of its faces, or -1 if it is no polyhedron. */
int vtkp_read_face_ends(vtkp_reader *reader, struct vtkp_buffer *ends);

#endif
