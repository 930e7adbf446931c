/* A file that appears whole or not at all. If it replaces another, it takes over who may use it. */
#ifndef VTKP_IO_FILE_H
#define VTKP_IO_FILE_H

#include "io/flusher.h"
#include "io/sink.h"

struct vtkp_file {
    int descriptor;
    enum { VTKP_WRITTEN_THROUGH, VTKP_UNNAMED, VTKP_NAMED } staging;
    struct vtkp_buffer path, temporary;
    uint32_t name_seed; /* It varies the temporary's name. */
    int64_t size, size_limit;
    int64_t size_bound; /* Disk space is reserved ahead up to this size. */
    bool reserves, flushes_early;
    int64_t reserved, flushed; /* How far each has been asked for. */
    struct vtkp_flusher flusher;
    struct vtkp_error *error;
};

/* `expected` is a rough upper bound of the size. On success, vtkp_file_finish() must follow. */
int vtkp_file_begin(struct vtkp_file *file, const char *path, int64_t expected,
                    const struct vtkp_allocator *allocator, struct vtkp_error *error);

/* The same for a file that other processes fill, under the name in `temporary`. That is new each
 * time, since another node's cache may still lead from an earlier name to the earlier file. */
int vtkp_file_begin_shared(struct vtkp_file *file, const char *path,
                           const struct vtkp_allocator *allocator, struct vtkp_error *error);

/* If the file will be finished with `sync`, flushing starts while it is being written. The file
 * must not be moved from then on. */
struct vtkp_target vtkp_file_target(struct vtkp_file *file, bool will_sync);

/* Gives back reserved space, flushes and closes. vtkp_file_finish() does so too; this is for a
 * caller who must know the outcome before the file is put in place. */
int vtkp_file_complete(struct vtkp_file *file, bool sync);

/* Puts the file in place if `status` is VTKP_OK, and discards it otherwise. Returns the outcome. */
int vtkp_file_finish(struct vtkp_file *file, int status, bool sync);

/* Replaces vtkp_file_finish() for a complete file, and leaves its temporary to the caller. */
void vtkp_file_abandon(struct vtkp_file *file);

/* Writes the text to a temporary file. On success, vtkp_file_finish() must follow. */
int vtkp_stage_text(struct vtkp_file *file, const char *path, const struct vtkp_buffer *text,
                    struct vtkp_error *error);
int vtkp_save_text(const char *path, const struct vtkp_buffer *text, bool sync,
                   struct vtkp_error *error);

/* Replaces bytes within an existing file, by one system call. */
int vtkp_overwrite(const char *path, const void *bytes, size_t size, int64_t position, bool sync,
                   struct vtkp_error *error);

/* Resumes a short or interrupted write. A negative position appends. Returns an errno value. */
int vtkp_write_all(int descriptor, const uint8_t *bytes, int64_t size, int64_t position);

/* Takes the status so far, and returns the outcome: network file systems report a full disk as late
 * as this. */
int vtkp_close_written(int descriptor, int status, bool sync, struct vtkp_error *error);

#endif
