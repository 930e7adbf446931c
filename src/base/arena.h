/* Many small allocations that end together. */
#ifndef VTKP_BASE_ARENA_H
#define VTKP_BASE_ARENA_H

#include "base/memory.h"

/* An arena takes at least this much at a time. The XML of a usual file fits, and thousands of
 * pieces still take little. */
enum { VTKP_ARENA_CHUNK = 4096 };

struct vtkp_arena {
    const struct vtkp_allocator *allocator;
    struct vtkp_arena_chunk *latest;
    size_t used, capacity; /* of the latest chunk */
};

/* Zeroed and aligned for pointers and 64-bit numbers. All three give NULL on failure. */
void *vtkp_arena_take(struct vtkp_arena *arena, size_t size);
char *vtkp_arena_copy(struct vtkp_arena *arena, const char *text, size_t length);
char *vtkp_arena_string(struct vtkp_arena *arena, const char *text);

void vtkp_arena_free(struct vtkp_arena *arena);

#endif
