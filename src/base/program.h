/* What only a program may do to its process. The command links this; the library does not. */
#ifndef VTKP_BASE_PROGRAM_H
#define VTKP_BASE_PROGRAM_H

#include <stdbool.h>

/* Makes a closed pipe or a size limit an error that can be reported, and the standard streams
 * binary. Returns the arguments in UTF-8, or NULL if memory is lacking. */
char **vtkp_start_program(char **argv);

bool vtkp_errors_go_to_terminal(void);

/* Becomes the program of that name in this one's folder. Returns only if it cannot. */
void vtkp_become_sibling(const char *name, char **argv);

#endif
