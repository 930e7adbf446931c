/* The right to be a file's only writer.
 *
 * The lock is on a hidden file beside it, so it survives when the file is replaced. The hidden file
 * goes with the lock. A kill frees the lock, and the next holder removes what is left. */
#ifndef VTKP_IO_LOCK_H
#define VTKP_IO_LOCK_H

#include "base/buffer.h"
#include "io/system.h"

/* It starts as zeros, except for the path's allocator, and is then not held. */
struct vtkp_file_lock {
    struct vtkp_buffer path; /* of the hidden file */
    long holder;             /* the process, or 0 */
    struct vtkp_os_lock system;
};

/* Names the hidden file, which is the same through any symbolic link to `path`. */
int vtkp_prepare_lock(struct vtkp_file_lock *lock, const char *path, struct vtkp_error *error);

/* Never waits. Returns 0, EBUSY if another holds it, ENOLCK if the file system has no locks, or the
 * errno value of a failure to create the hidden file. */
int vtkp_take_lock(struct vtkp_file_lock *lock);

/* A forked child does not hold its parent's lock. */
bool vtkp_holds_lock(const struct vtkp_file_lock *lock);

/* Releases the lock if this process holds it. */
void vtkp_free_lock(struct vtkp_file_lock *lock);

#endif
