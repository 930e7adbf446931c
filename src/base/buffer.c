#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

/* Enough for nearly every line of XML, so that it is formatted only once. */
enum { USUAL_LINE = 256 };

uint8_t *vtkp_buffer_reserve(struct vtkp_buffer *buffer, size_t size)
{
    if (buffer->has_failed || size > SIZE_MAX / 2 - buffer->size) {
        buffer->has_failed = true;
        return NULL;
    }
    if (!buffer->bytes || buffer->size + size > buffer->capacity) {
        size_t capacity = buffer->size + VTKP_MAX(size, buffer->size / 2);
        uint8_t *bytes = vtkp_reallocate(buffer->allocator, buffer->bytes, buffer->size, capacity);
        buffer->has_failed = !bytes;
        if (!bytes)
            return NULL;
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->size;
}

uint8_t *vtkp_buffer_reuse(struct vtkp_buffer *buffer, size_t size)
{
    buffer->size = 0;
    buffer->has_failed = false;
    return vtkp_buffer_reserve(buffer, size);
}

void vtkp_append(struct vtkp_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *end = size > 0 ? vtkp_buffer_reserve(buffer, size) : NULL;
    if (end) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

void vtkp_append_blanks(struct vtkp_buffer *buffer, size_t count)
{
    uint8_t *end = count > 0 ? vtkp_buffer_reserve(buffer, count) : NULL;
    if (end) {
        memset(end, ' ', count);
        buffer->size += count;
    }
}

void vtkp_print(struct vtkp_buffer *buffer, const char *format, ...)
{
    for (size_t size = USUAL_LINE;;) {
        char *end = (char *)vtkp_buffer_reserve(buffer, size);
        if (!end)
            return;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(end, size, format, arguments);
        va_end(arguments);
        if (length >= 0 && (size_t)length < size) {
            buffer->size += (size_t)length;
            return;
        }
        size = length < 0 ? SIZE_MAX : (size_t)length + 1;
    }
}

void vtkp_buffer_free(struct vtkp_buffer *buffer)
{
    if (buffer->bytes)
        vtkp_release(buffer->allocator, buffer->bytes);
    *buffer = (struct vtkp_buffer){ .allocator = buffer->allocator };
}
