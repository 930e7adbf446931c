#include "base/memory.h"

#include <stdlib.h>

#include "base/bits.h"

void *vtkp_allocate(const struct vtkp_allocator *allocator, size_t size)
{
    size = VTKP_MAX(size, (size_t)1);
    return allocator->allocate ? allocator->allocate(allocator->user, size) : malloc(size);
}

void *vtkp_allocate_zeros(const struct vtkp_allocator *allocator, int64_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    void *memory = vtkp_allocate(allocator, total);
    return memory ? memset(memory, 0, total) : NULL;
}

char *vtkp_copy_string(const struct vtkp_allocator *allocator, const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = vtkp_allocate(allocator, size);
    return copy ? memcpy(copy, string, size) : NULL;
}

void *vtkp_reallocate(const struct vtkp_allocator *allocator, void *memory, size_t used,
                      size_t size)
{
    if (!allocator->allocate && used > 0)
        return realloc(memory, size);
    void *moved = vtkp_allocate(allocator, size);
    if (!moved)
        return NULL;
    if (used > 0)
        memcpy(moved, memory, used);
    vtkp_release(allocator, memory);
    return moved;
}

void vtkp_release(const struct vtkp_allocator *allocator, void *memory)
{
    if (!allocator->release)
        free(memory);
    else if (memory)
        allocator->release(allocator->user, memory);
}
