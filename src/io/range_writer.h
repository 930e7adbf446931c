/* Writes ranges of an existing file while other processes, on any node, write other ranges. */
#ifndef VTKP_IO_RANGE_WRITER_H
#define VTKP_IO_RANGE_WRITER_H

#include "base/error.h"

/* With all zeros, it is closed. */
struct vtkp_range_writer {
    const char *path; /* It is NULL unless the file is open. */
    int descriptor;
    bool needs_locks;
    struct vtkp_error *error;
};

/* `path` and `error` must last until the writer is closed. */
int vtkp_open_range_writer(struct vtkp_range_writer *writer, const char *path,
                           struct vtkp_error *error);

/* `size` must not be 0. */
int vtkp_write_range(struct vtkp_range_writer *writer, const void *bytes, int64_t size,
                     int64_t position);

/* Takes the status so far, and returns the outcome. Only that tells whether the bytes are stored.
 * It does nothing to a closed writer. */
int vtkp_close_range_writer(struct vtkp_range_writer *writer, int status, bool sync);

#endif
