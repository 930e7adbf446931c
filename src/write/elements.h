/* The pieces of XML that a dataset's file and the indexes have in common. */
#ifndef VTKP_WRITE_ELEMENTS_H
#define VTKP_WRITE_ELEMENTS_H

#include "dataset/dataset.h"
#include "xml/markup.h"

/* The attributes of the dataset's element: WholeExtent unless it is NULL, Origin, Spacing and
 * Direction. */
void vtkp_print_frame(struct vtkp_buffer *xml, const vtkp_dataset *dataset, const int64_t whole[6]);

void vtkp_print_roles(struct vtkp_buffer *xml, const vtkp_dataset *dataset, int place);

/* type, Name, and the number and names of the components. */
void vtkp_print_array_attributes(struct vtkp_buffer *xml, const char *name,
                                 const struct vtkp_named_array *array,
                                 const struct vtkp_source *source);

/* The mode and the bound, if there is one. */
void vtkp_print_rounding(struct vtkp_buffer *xml, const struct vtkp_rounding *rounding);

/* A whole DataArray line, for within FieldData. */
void vtkp_print_time(struct vtkp_buffer *xml, double time);

/* Prints the attribute by which an index names a file, unless that is NULL, and marks it. */
void vtkp_print_file_attribute(struct vtkp_xml *index, const char *name, const char *file);

/* Prints what follows the main element of a .vtm or .vthb. `time` may be NULL. */
void vtkp_end_composite_index(struct vtkp_buffer *xml, const double *time);

/* Refuses no path, and one whose extension would make ParaView pick the wrong reader. `prefix` is
 * "p" for a parallel index, or else "". The second also names the path. */
int vtkp_check_extension(const char *path, const char *prefix, const char *extension,
                         struct vtkp_error *error);
int vtkp_check_path(const char *path, const char *prefix, const char *extension,
                    struct vtkp_error *error);

#endif
