/* vtkp_convert() for a caller that has opened the input itself. */
#ifndef VTKP_CONVERT_CONVERT_H
#define VTKP_CONVERT_CONVERT_H

#include "read/reader.h"

/* `top` comes from vtkp_open_listing() or vtkp_open_steps(). */
int vtkp_convert_open_file(vtkp_reader *top, const char *out);

#endif
