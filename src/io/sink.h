/* Takes a file's bytes in order, and later corrections to them.
 *
 * One buffer does three jobs: it joins writes into large or aligned ones, it holds back what a
 * target that cannot seek may still need corrected, and with no target at all it is the file. */
#ifndef VTKP_IO_SINK_H
#define VTKP_IO_SINK_H

#include "base/buffer.h"

struct vtkp_target {
    vtkp_write_fn write;       /* NULL keeps everything in the buffer */
    vtkp_write_at_fn write_at; /* may be NULL */
    void *user;
    /* Only a regular file has this. It appends two runs at once, either of which may be empty. */
    int (*write_two)(void *user, const void *first, size_t first_size, const void *second,
                     size_t second_size);
};

struct vtkp_sink {
    struct vtkp_target target;
    struct vtkp_buffer *waiting; /* starts empty */
    struct vtkp_error *error;
    int64_t sent; /* the position of the first waiting byte */
    int holds;
};

VTKP_INLINE int64_t vtkp_sink_position(const struct vtkp_sink *sink)
{
    return sink->sent + (int64_t)sink->waiting->size;
}

int vtkp_sink_write(struct vtkp_sink *sink, const void *bytes, size_t size);
int vtkp_sink_text(struct vtkp_sink *sink, const char *text);
int vtkp_sink_flush(struct vtkp_sink *sink);

/* What is written between these two calls may be corrected before the second. They nest. */
void vtkp_sink_hold(struct vtkp_sink *sink);
void vtkp_sink_let_go(struct vtkp_sink *sink);
int vtkp_sink_correct(struct vtkp_sink *sink, const void *bytes, size_t size, int64_t position);

#endif
