#include "hdf5/history.h"

struct memory {
    struct vtkp_buffer arguments;
    char path[];
};

static struct memory *memory_of(struct vtkp_h5_history *history, const char *path)
{
    struct memory *memory = vtkp_name_list_find(&history->memories, path);
    if (memory)
        return memory;
    memory = vtkp_allocate(history->allocator, sizeof *memory + strlen(path) + 1);
    if (!memory)
        return NULL;
    memory->arguments = (struct vtkp_buffer){ .allocator = history->allocator };
    memcpy(memory->path, path, strlen(path) + 1);
    if (vtkp_name_list_add(&history->memories, memory->path, memory, history->allocator))
        return memory;
    vtkp_release(history->allocator, memory);
    return NULL;
}

int vtkp_remember(struct vtkp_h5_history *history, struct vtkp_script_cursor script,
                  struct vtkp_error *error)
{
    for (struct vtkp_instruction next; vtkp_take_instruction(&script, &next);) {
        if (next.action != VTKP_H5_ARRAY && next.action != VTKP_H5_NOTE)
            continue;
        struct memory *memory = memory_of(history, next.path);
        if (!memory || !vtkp_buffer_reuse(&memory->arguments, next.arguments.size))
            return VTKP_OUT_OF_MEMORY(error);
        vtkp_append(&memory->arguments, next.arguments.bytes, next.arguments.size);
    }
    return VTKP_OK;
}

void vtkp_clear_history(struct vtkp_h5_history *history)
{
    for (size_t i = 0; i < history->memories.count; i++) {
        struct memory *memory = vtkp_name_list_at(&history->memories, i);
        vtkp_buffer_free(&memory->arguments);
        vtkp_release(history->allocator, memory);
    }
    vtkp_name_list_free(&history->memories, history->allocator);
    *history = (struct vtkp_h5_history){ .allocator = history->allocator };
}

struct vtkp_script_cursor vtkp_recall(const struct vtkp_h5_history *history, const char *path)
{
    const struct memory *memory = history ? vtkp_name_list_find(&history->memories, path) : NULL;
    return memory ? vtkp_cursor_over(&memory->arguments)
                  : (struct vtkp_script_cursor){ .is_bad = true };
}

bool vtkp_recall_words(const struct vtkp_h5_history *history, const char *path, void *words,
                       size_t size)
{
    struct vtkp_script_cursor cursor = vtkp_recall(history, path);
    vtkp_take_words(&cursor, words, size);
    return !cursor.is_bad;
}
