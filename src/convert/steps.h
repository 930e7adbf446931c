/* Takes files, or the files of a folder, for the steps of a series. */
#ifndef VTKP_CONVERT_STEPS_H
#define VTKP_CONVERT_STEPS_H

#include "read/reader.h"

/* Gives the reader of a collection that lists them in order, with their times. */
int vtkp_open_steps(vtkp_context *context, const char *const *operands, int64_t count,
                    vtkp_reader **reader);

#endif
