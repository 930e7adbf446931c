/* vtkp_convert() for a caller that has opened the input itself. */
#ifndef VTKP_CONVERT_CONVERT_H
#define VTKP_CONVERT_CONVERT_H

#include "read/reader.h"

/* Opens the input as a conversion to `out` needs it. With `are_steps`, the operands are the files
 * or folders of a series; otherwise there is one. */
int vtkp_open_for_converting(vtkp_context *context, const char *const *operands, int64_t count,
                             bool are_steps, const char *out, vtkp_reader **top);

/* Converts an open file. `top` comes from vtkp_open_for_converting(), or from vtkp_open_listing()
 * if `out` is XML. */
int vtkp_convert_open_file(vtkp_reader *top, const char *out);

#endif
