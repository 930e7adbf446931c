/* Keeps users' text as text in XML. */
#ifndef VTKP_BASE_XML_H
#define VTKP_BASE_XML_H

#include "base/buffer.h"

#define VTKP_XML_DECLARATION "<?xml version=\"1.0\"?>\n"

bool vtkp_is_xml_character(uint32_t character);

/* Refuses NULL, "", and whatever XML cannot carry. `what` is the subject of the message. */
int vtkp_check_name(const char *name, const char *what, struct vtkp_error *error);

/* Each appends a space and then name="value". */
void vtkp_text_attribute(struct vtkp_buffer *xml, const char *name, const char *value);
void vtkp_integers_attribute(struct vtkp_buffer *xml, const char *name, const int64_t *values,
                             int count);
void vtkp_reals_attribute(struct vtkp_buffer *xml, const char *name, const double *values,
                          int count);

/* Returns the character's length in bytes, or 0 if it is not well-formed UTF-8. */
int vtkp_decode_character(const uint8_t *text, uint32_t *character);

void vtkp_print_escaped(struct vtkp_buffer *xml, const char *value);

#endif
