#include "hdf5/history.h"

struct entry {
    struct vtkp_buffer arguments;
    char path[];
};

static struct entry *entry_for(struct vtkp_h5_history *history, const char *path)
{
    struct entry *entry = vtkp_name_list_find(&history->entries, path);
    if (entry)
        return entry;
    entry = vtkp_allocate(history->allocator, sizeof *entry + strlen(path) + 1);
    if (!entry)
        return NULL;
    entry->arguments = (struct vtkp_buffer){ .allocator = history->allocator };
    memcpy(entry->path, path, strlen(path) + 1);
    if (vtkp_name_list_add(&history->entries, entry->path, entry, history->allocator))
        return entry;
    vtkp_release(history->allocator, entry);
    return NULL;
}

int vtkp_remember(struct vtkp_h5_history *history, struct vtkp_script_cursor script,
                  struct vtkp_error *error)
{
    for (struct vtkp_instruction next; vtkp_take_instruction(&script, &next);) {
        if (next.action != VTKP_H5_ARRAY && next.action != VTKP_H5_NOTE)
            continue;
        struct entry *entry = entry_for(history, next.path);
        if (!entry || !vtkp_buffer_reuse(&entry->arguments, next.arguments.size))
            return VTKP_OUT_OF_MEMORY(error);
        vtkp_append(&entry->arguments, next.arguments.bytes, next.arguments.size);
    }
    return VTKP_OK;
}

void vtkp_clear_history(struct vtkp_h5_history *history)
{
    for (size_t i = 0; i < history->entries.count; i++) {
        struct entry *entry = vtkp_name_list_at(&history->entries, i);
        vtkp_buffer_free(&entry->arguments);
        vtkp_release(history->allocator, entry);
    }
    vtkp_name_list_free(&history->entries, history->allocator);
    *history = (struct vtkp_h5_history){ .allocator = history->allocator };
}

struct vtkp_script_cursor vtkp_recall(const struct vtkp_h5_history *history, const char *path)
{
    const struct entry *entry = history ? vtkp_name_list_find(&history->entries, path) : NULL;
    return entry ? vtkp_cursor_over(&entry->arguments)
                 : (struct vtkp_script_cursor){ .is_bad = true };
}

bool vtkp_recall_words(const struct vtkp_h5_history *history, const char *path, void *words,
                       size_t size)
{
    struct vtkp_script_cursor cursor = vtkp_recall(history, path);
    vtkp_take_words(&cursor, words, size);
    return !cursor.is_bad;
}
