/* A file, or memory, that many threads read at any position. */
#ifndef VTKP_IO_INPUT_H
#define VTKP_IO_INPUT_H

#include "base/buffer.h"
#include "io/system.h"

struct vtkp_input {
    const uint8_t *memory; /* or NULL */
    int64_t size;
    int descriptor; /* -1 while closed */
    struct vtkp_identity identity;
    int64_t modified;
};

/* What the reading calls give besides 0 and an errno value. */
enum { VTKP_PAST_THE_END = -1 };

struct vtkp_input vtkp_memory_input(const void *bytes, int64_t size);
int vtkp_open_input(struct vtkp_input *input, const char *path, struct vtkp_error *error);
void vtkp_close_input(struct vtkp_input *input);

/* Closes a file that is to be opened again, once any change to it will give it a later time. */
void vtkp_set_input_aside(struct vtkp_input *input);

/* Opens a closed file again, and fails if it is no longer what it was. */
int vtkp_reopen_input(struct vtkp_input *input, const char *path, struct vtkp_error *error);

int vtkp_read_at_least(int descriptor, int64_t position, size_t needed, size_t capacity,
                       uint8_t *to);
int vtkp_read_input(const struct vtkp_input *input, int64_t position, size_t size, void *to);

/* Points `bytes` at the range: where it lies, or in `scratch`. */
int vtkp_fetch_input(const struct vtkp_input *input, int64_t position, size_t size,
                     struct vtkp_buffer *scratch, const uint8_t **bytes);

/* Turns a result of those two into a status. */
int vtkp_input_status(int result, struct vtkp_error *error);

/* Has the system start reading a range, and returns at once. */
void vtkp_read_ahead(const struct vtkp_input *input, int64_t position, int64_t size);

#endif
