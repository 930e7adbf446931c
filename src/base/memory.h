/* Allocation through the user's hooks. */
#ifndef VTKP_BASE_MEMORY_H
#define VTKP_BASE_MEMORY_H

#include <vtkpress/vtkpress.h>

/* All NULL means malloc and free. */
struct vtkp_allocator {
    vtkp_allocate_fn allocate;
    vtkp_release_fn release;
    void *user;
};

/* NULL always means failure, also for 0 bytes. */
void *vtkp_allocate(const struct vtkp_allocator *allocator, size_t size);
void *vtkp_allocate_zeros(const struct vtkp_allocator *allocator, int64_t count, size_t size);
char *vtkp_copy_string(const struct vtkp_allocator *allocator, const char *string);

/* Keeps the first `used` bytes. On failure the old memory stays. */
void *vtkp_reallocate(const struct vtkp_allocator *allocator, void *memory, size_t used,
                      size_t size);

void vtkp_release(const struct vtkp_allocator *allocator, void *memory);

/* Announces that the calling thread is about to overwrite all of a range. If its pages are fresh,
 * the system supplies them in one step, which costs half as much as a fault for each. Nothing
 * changes that the writing itself would not change. */
void vtkp_prefault(void *memory, size_t size);

#endif
