/* Writes a dataset in the format that the extension names. */
#ifndef VTKP_CLI_OUTPUT_H
#define VTKP_CLI_OUTPUT_H

#include <stdbool.h>
#include <vtkpress/vtkpress.h>

bool is_vtkhdf(const char *path);

/* Loading HDF5 takes as long as writing 25 MB, so only a second build of the command,
 * vtkpress-hdf5, links it. If an argument names a VTKHDF file, or a folder that has one, this
 * replaces the process by that program. It returns if that is not needed or not possible. */
void hand_over_for_vtkhdf(char **argv, bool takes_folders);

/* In vtkpress-hdf5, lets the context read VTKHDF and convert to it. Otherwise it does nothing. */
void enable_vtkhdf(vtkp_context *context);

/* Complains if the path names VTKHDF, but this program cannot write it. Returns the exit status. */
int check_format(const char *path);

/* Returns the exit status. */
int write_output(vtkp_context *context, const vtkp_dataset *dataset, const char *path);

#endif
