/* The values of a reader's array as XML stores them. */
#ifndef VTKP_CONVERT_ITEMS_H
#define VTKP_CONVERT_ITEMS_H

#include "read/reader.h"

/* The cells get integers of the widths that all readers take. */
int vtkp_type_in_xml(const struct vtkp_item *item);

/* These two fill an empty buffer, and report no progress. */
int vtkp_read_item(vtkp_reader *reader, struct vtkp_item *item, struct vtkp_buffer *values);

/* Gives where the faces of each cell end as an Int64, or -1 if it is no polyhedron. */
int vtkp_read_face_ends(vtkp_reader *reader, struct vtkp_buffer *ends);

/* Returns NULL if the dataset lacks that array. */
struct vtkp_item *vtkp_item_called(const vtkp_reader *reader, int place, const char *name);

#endif
