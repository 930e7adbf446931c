/* Text from files and paths must not be able to steer a terminal, or to break JSON. */
#ifndef VTKP_CLI_ESCAPE_H
#define VTKP_CLI_ESCAPE_H

#include <stdio.h>

/* Prints the text with its control characters escaped. Returns the number of characters printed. */
int print_for_terminal(FILE *out, const char *text);

/* Prints the text in quotes, or null if it is NULL. */
void print_json_string(FILE *out, const char *text);

#endif
