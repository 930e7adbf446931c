/* Text from files and paths must not be able to steer a terminal, or to break JSON. */
#ifndef VTKP_CLI_ESCAPE_H
#define VTKP_CLI_ESCAPE_H

#include <stdio.h>

/* Returns the number of characters printed. */
int print_for_terminal(FILE *out, const char *text);

/* With its quotes; NULL becomes null. */
void print_json_string(FILE *out, const char *text);

#endif
