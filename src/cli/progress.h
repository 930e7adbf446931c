/* One line that says how far a long run is. Nothing is shown unless stderr is a terminal. */
#ifndef VTKP_CLI_PROGRESS_H
#define VTKP_CLI_PROGRESS_H

#include <vtkpress/vtkpress.h>

void start_progress(vtkp_context *context);

/* Sets the text that follows the percentage. It is copied. */
void name_progress(const char *label);

/* Divides the run into `count` equal parts, and counts what the library reports towards `part`. */
void divide_progress(int64_t part, int64_t count);

/* Clears the line, before anything else is printed. */
void clear_progress(void);

#endif
