/* The text between an array's tags. */
#ifndef VTKP_READ_XML_TEXT_H
#define VTKP_READ_XML_TEXT_H

#include "read/xml/tree.h"

/* Appends the text without white space and comments. */
int vtkp_join_text(const struct vtkp_input *input, const struct vtkp_node *array,
                   struct vtkp_buffer *joined, struct vtkp_error *error);

/* Appends its values as a binary array has them: bits packed, strings as bytes. */
int vtkp_parse_text(const struct vtkp_input *input, const struct vtkp_node *array, int type,
                    struct vtkp_buffer *values, int64_t *count, struct vtkp_error *error);

#endif
