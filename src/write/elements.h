/* The pieces of XML that a dataset's file and the indexes have in common. */
#ifndef VTKP_WRITE_ELEMENTS_H
#define VTKP_WRITE_ELEMENTS_H

#include "dataset/dataset.h"
#include "xml/markup.h"

/* Prints the attributes of the dataset's element: Origin, Spacing, Direction, and WholeExtent
 * unless `whole` is NULL. */
void vtkp_print_frame(struct vtkp_buffer *xml, const vtkp_dataset *dataset, const int64_t whole[6]);

void vtkp_print_roles(struct vtkp_buffer *xml, const vtkp_dataset *dataset, int place);

/* Prints an array's type and name, and the number and names of its components. */
void vtkp_print_array_attributes(struct vtkp_buffer *xml, const char *name,
                                 const struct vtkp_named_array *array,
                                 const struct vtkp_source *source);

/* Prints the attributes of an error bound, if there is one. */
void vtkp_print_rounding(struct vtkp_buffer *xml, const struct vtkp_rounding *rounding);

/* Prints the time as a whole DataArray element, which belongs within FieldData. */
void vtkp_print_time(struct vtkp_buffer *xml, double time);

/* Prints the attribute by which an index names a file, unless that is NULL, and marks it. */
void vtkp_print_file_attribute(struct vtkp_xml *index, const char *name, const char *file);

/* Prints what follows the main element of a .vtm or .vthb. `time` may be NULL. */
void vtkp_end_composite_index(struct vtkp_buffer *xml, const double *time);

#endif
