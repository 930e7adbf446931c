/* Bytes that grow at the end. A failed allocation is remembered, so a run of appends needs one
 * check after it. */
#ifndef VTKP_BASE_BUFFER_H
#define VTKP_BASE_BUFFER_H

#include "base/error.h"
#include "base/memory.h"

struct vtkp_buffer {
    const struct vtkp_allocator *allocator;
    uint8_t *bytes;
    size_t size, capacity;
    bool has_failed;
};

/* Makes sure that `size` more bytes fit, and returns where they go, or NULL. The size stays. */
uint8_t *vtkp_buffer_reserve(struct vtkp_buffer *buffer, size_t size);

/* Empties the buffer, forgets any failure, and then does the same. */
uint8_t *vtkp_buffer_reuse(struct vtkp_buffer *buffer, size_t size);

void vtkp_append(struct vtkp_buffer *buffer, const void *bytes, size_t size);

/* These two are much quicker than vtkp_print(), but leave no NUL. */
VTKP_INLINE void vtkp_append_text(struct vtkp_buffer *buffer, const char *text)
{
    vtkp_append(buffer, text, strlen(text));
}

void vtkp_append_blanks(struct vtkp_buffer *buffer, size_t count);

/* Leaves a NUL after the end. Do not give it floating-point numbers, since printf formats those by
 * the locale. */
VTKP_PRINTF(2, 3) void vtkp_print(struct vtkp_buffer *buffer, const char *format, ...);

void vtkp_buffer_free(struct vtkp_buffer *buffer);

/* The buffer's text must end in a NUL. */
VTKP_INLINE const char *vtkp_text_of(const struct vtkp_buffer *buffer)
{
    return (const char *)buffer->bytes;
}

VTKP_INLINE int vtkp_buffer_status(const struct vtkp_buffer *buffer, struct vtkp_error *error)
{
    return buffer->has_failed ? VTKP_OUT_OF_MEMORY(error) : VTKP_OK;
}

#endif
