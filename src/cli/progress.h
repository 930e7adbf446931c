/* One line on a terminal that says how far a long run is. Elsewhere these do nothing. */
#ifndef VTKP_CLI_PROGRESS_H
#define VTKP_CLI_PROGRESS_H

#include <vtkpress/vtkpress.h>

void start_progress(vtkp_context *context);

/* What the percentage is of, from now on. It is copied. */
void name_progress(const char *label);

/* From now on, what the library reports is this one of `count` equal parts of the run. */
void divide_progress(int64_t part, int64_t count);

/* Clears the line, before anything else is printed. */
void clear_progress(void);

#endif
