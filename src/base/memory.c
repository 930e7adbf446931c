#define _GNU_SOURCE /* madvise and mincore */
#include "base/memory.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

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

/* Advice to use huge pages would save more, but it cannot be taken back, and so would outlast the
 * call in memory that belongs to the host or its allocator. */
void vtkp_prefault(void *memory VTKP_UNUSED, size_t size VTKP_UNUSED)
{
#ifdef MADV_POPULATE_WRITE
    /* Fewer pages do not repay the two calls. */
    enum { LEAST_PAGES = 16 };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (0 - (uintptr_t)memory) % page;
    if (size < lead + LEAST_PAGES * page)
        return;
    char *first = (char *)memory + lead;
    const size_t length = (size - lead) / page * page;
    /* The advice takes time even for pages that are present, so one page is tested for all. Linux
     * before 5.14 refuses the advice, and then the pages come one by one. */
    unsigned char residence;
    if (mincore(first + length - page, page, &residence) == 0 && !(residence & 1))
        (void)madvise(first, length, MADV_POPULATE_WRITE);
#endif
}
