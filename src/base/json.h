/* Printing JSON. */
#ifndef VTKP_BASE_JSON_H
#define VTKP_BASE_JSON_H

#include "base/buffer.h"

/* Prints UTF-8 text as a string, with its quotes. */
void vtkp_print_json_string(struct vtkp_buffer *json, const char *text);

#endif
