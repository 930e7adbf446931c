#include "codec/delta/coder.h"

/* It covers the words that the coarse grids gain by rounding their lengths up, and the zeros after
 * the heads. */
enum { MARGIN = 1024 };

struct vtkp_field vtkp_field_of(int cpu, int word_size, const int64_t lengths[VTKP_CHUNK_AXES])
{
    struct vtkp_field field = { vtkp_word_kernels(cpu, word_size),
                                { 1, 1, 1 },
                                vtkp_box_tuples(lengths) };
    for (int axis = VTKP_CHUNK_AXES, next = axis; axis-- > 0;)
        if (lengths[axis] > 1)
            field.lengths[--next] = lengths[axis];
    return field;
}

static size_t buffer_size(int64_t tuples, int size)
{
    return (size_t)(tuples * size + MARGIN) / VTKP_CACHE_LINE * VTKP_CACHE_LINE;
}

bool vtkp_find_buffers(const struct vtkp_allocator *allocator, void **memory,
                       const struct vtkp_chunk *chunk, struct vtkp_delta_buffers *buffers)
{
    const int64_t tuples = vtkp_box_tuples(chunk->lengths);
    if ((uint64_t)tuples > SIZE_MAX / 128)
        return false;
    const size_t words = buffer_size(tuples, vtkp_word_size(chunk->type));
    const size_t bytes = buffer_size(tuples, 1);
    const size_t values = buffer_size(tuples, vtkp_type_size(chunk->type));
    const size_t group = vtkp_is_integer_type(chunk->type)
                             ? 0
                             : (size_t)VTKP_MIN(chunk->components, VTKP_COMPONENT_GROUP);
    /* The allocation starts with its own size. */
    const size_t size = sizeof size + VTKP_CACHE_LINE + values + (3 + group) * words + 2 * bytes;
    if (!*memory || *(size_t *)*memory < size) {
        vtkp_release(allocator, *memory);
        *memory = vtkp_allocate(allocator, size);
        if (!*memory)
            return false;
        *(size_t *)*memory = size;
    }
    buffers->values = vtkp_align_up((uint8_t *)*memory + sizeof size, VTKP_CACHE_LINE);
    buffers->words = buffers->values + values;
    buffers->residuals = buffers->words + words;
    buffers->spare = buffers->residuals + words;
    buffers->marks = buffers->spare + words;
    buffers->heads = buffers->marks + bytes;
    for (size_t i = 0; i < group; i++)
        buffers->waiting[i] = buffers->heads + bytes + i * words;
    return true;
}
