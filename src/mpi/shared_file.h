/* A file that several ranks fill, and that appears whole or not at all.
 *
 * Each rank writes through a descriptor of its own, at once or in the background. MPI-IO would add
 * nothing to such independent writes, and Open MPI's drops the error of closing a file. */
#ifndef VTKP_MPI_SHARED_FILE_H
#define VTKP_MPI_SHARED_FILE_H

#include "context/background.h"
#include "io/file.h"
#include "io/range_writer.h"
#include "mpi/group.h"

struct vtkp_shared_file {
    struct vtkp_task task; /* It does the deferred writes, and calls no MPI. */
    vtkp_context *context;
    struct vtkp_buffer name;         /* It is the path that all ranks write to. */
    struct vtkp_file staged;         /* Only the first rank has it. */
    struct vtkp_range_writer writer; /* It does the writes that are not deferred. */
    bool is_staged;
    bool defers; /* Writes are only collected in `deferred`, for the task. */
    struct vtkp_buffer deferred;
    int64_t size_limit;
};

/* It can be begun and finished many times. */
struct vtkp_shared_file vtkp_new_shared_file(vtkp_context *context);
void vtkp_free_shared_file(struct vtkp_shared_file *file);

/* `path` is absolute. Whatever the status, close and finish the file. */
int vtkp_shared_begin(const struct vtkp_group *group, struct vtkp_shared_file *file,
                      const char *path);

/* Neither is collective. The second takes the status so far, and returns the outcome. */
int vtkp_shared_put(struct vtkp_shared_file *file, const void *bytes, size_t size,
                    int64_t position);
int vtkp_shared_close(struct vtkp_shared_file *file, int status);

/* Puts the file in place, but only if the status is good on all ranks of the group. */
int vtkp_shared_finish(const struct vtkp_group *group, struct vtkp_shared_file *file, int status);

#endif
