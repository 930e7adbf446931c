/* The names of our hidden files beside NAME: .vtkpress-PROCESS-NUMBER-NAME.tmp while it is not yet
 * in place, and .vtkpress-NAME.lock while it has a sole writer. */
#ifndef VTKP_IO_TEMPORARY_H
#define VTKP_IO_TEMPORARY_H

#include "base/buffer.h"

/* Fills an empty buffer. */
void vtkp_name_lock_file(struct vtkp_buffer *lock_path, const char *path);

enum { VTKP_MOST_NAME_ATTEMPTS = 10000 };

/* Replaces the text of `temporary` by a path, which differs from attempt to attempt. */
void vtkp_name_temporary(struct vtkp_buffer *temporary, const char *path, uint32_t attempt);

/* If a folder's entry is a temporary, returns the NAME in it and sets its length; or else NULL. */
const char *vtkp_final_name(const char *entry, size_t *length);

#endif
