#include "base/arena.h"

#include "base/bits.h"

struct vtkp_arena_chunk {
    struct vtkp_arena_chunk *earlier;
    uint64_t words[];
};

void *vtkp_arena_take(struct vtkp_arena *arena, size_t size)
{
    size_t words = size / sizeof(uint64_t) + 1;
    if (words > arena->capacity - arena->used) {
        size_t capacity = VTKP_MAX(words, VTKP_ARENA_CHUNK / sizeof(uint64_t));
        struct vtkp_arena_chunk *chunk =
            vtkp_allocate_zeros(arena->allocator, (int64_t)capacity + 1, sizeof(uint64_t));
        if (!chunk)
            return NULL;
        chunk->earlier = arena->latest;
        *arena = (struct vtkp_arena){ arena->allocator, chunk, 0, capacity };
    }
    arena->used += words;
    return arena->latest->words + arena->used - words;
}

char *vtkp_arena_copy(struct vtkp_arena *arena, const char *text, size_t length)
{
    char *copy = vtkp_arena_take(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *vtkp_arena_string(struct vtkp_arena *arena, const char *text)
{
    return vtkp_arena_copy(arena, text, strlen(text));
}

void vtkp_arena_free(struct vtkp_arena *arena)
{
    while (arena->latest) {
        struct vtkp_arena_chunk *chunk = arena->latest;
        arena->latest = chunk->earlier;
        vtkp_release(arena->allocator, chunk);
    }
    arena->used = arena->capacity = 0;
}
