/* One line on a terminal that says how far a long run is. Elsewhere these do nothing. */
#ifndef VTKP_CLI_PROGRESS_H
#define VTKP_CLI_PROGRESS_H

#include <vtkpress/vtkpress.h>

void start_progress(vtkp_context *context);

/* What the percentage is of, from now on. It is copied. */
void name_progress(const char *label);

/* Clears the line, before anything else is printed. */
void clear_progress(void);

#endif
