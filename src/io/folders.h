/* The folders on the way to a file that is to be written. */
#ifndef VTKP_IO_FOLDERS_H
#define VTKP_IO_FOLDERS_H

#include "base/options.h"

/* Makes those that are missing if option create-folders says so, and otherwise fails with a message
 * that names the option. Other processes may be making them at the same time, and may be using them
 * by the time that a write fails. So they are never removed. */
int vtkp_provide_folders(const char *file, const struct vtkp_options *options,
                         struct vtkp_error *error);

#endif
