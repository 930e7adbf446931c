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
    struct vtkp_task task; /* writes what is deferred, without MPI */
    vtkp_context *context;
    struct vtkp_buffer name;         /* of the temporary */
    struct vtkp_file staged;         /* on the first rank */
    struct vtkp_range_writer writer; /* for what is not deferred */
    bool is_staged;
    bool defers; /* bytes are only collected, for the task */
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

/* The group may be larger than the file's. Its files are put in place only if all are complete. */
int vtkp_shared_finish(const struct vtkp_group *group, struct vtkp_shared_file *file, int status);

#endif
