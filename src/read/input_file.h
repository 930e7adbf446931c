/* Opens one file, picks the back end for its format, and has that describe it. The caller closes
 * the file whatever the status. */
#ifndef VTKP_READ_INPUT_FILE_H
#define VTKP_READ_INPUT_FILE_H

#include "context/context.h"
#include "read/backend.h"

/* Opens the file at `path`, or `memory` if that is NULL, without describing it yet. */
int vtkp_open_input_file(const struct vtkp_call *call, const char *name, const char *path,
                         struct vtkp_input memory, struct vtkp_input_file **result);

/* `index` is the file that lists this one, or NULL. */
int vtkp_describe_input_file(const struct vtkp_call *call, const vtkp_context *context,
                             const struct vtkp_input_file *index, struct vtkp_input_file *file);

/* The file may be NULL. */
void vtkp_close_input_file(struct vtkp_input_file *file);

/* Fills two empty buffers with the name for messages and the absolute path of a listed file. */
int vtkp_find_listed(const struct vtkp_input_file *index, const char *listed,
                     struct vtkp_buffer *name, struct vtkp_buffer *path, struct vtkp_error *error);

/* Opens and describes a file that an index lists, and checks that it may be a part of that index. A
 * failure names the file. */
int vtkp_open_listed_file(const struct vtkp_call *call, const vtkp_context *context,
                          const struct vtkp_input_file *index, const char *listed,
                          struct vtkp_input_file **file);

/* Opens and describes a step or a block that lies within the file of its index. A failure names the
 * part. */
int vtkp_open_inner_file(const struct vtkp_call *call, const struct vtkp_input_file *index,
                         int64_t part, struct vtkp_input_file **file);

#endif
