/* Writes a dataset in the format that the extension names. */
#ifndef VTKP_CLI_OUTPUT_H
#define VTKP_CLI_OUTPUT_H

#include <stdbool.h>
#include <vtkpress/vtkpress.h>

bool is_vtkhdf(const char *path);

/* Loading HDF5 takes as long as writing 25 MB, so only a twin of the command links it. If a word
 * names a .vtkhdf file, this becomes that twin where it can. */
void hand_over_for_vtkhdf(char **argv);

/* Lets the twin read VTKHDF. */
void enable_vtkhdf(vtkp_context *context);

/* Both return the exit status. */
int write_output(vtkp_context *context, const vtkp_dataset *dataset, const char *path);
int convert_to_vtkhdf(vtkp_context *context, vtkp_reader *reader, const char *path);

#endif
