#include "convert/leftovers.h"

#include "io/temporary.h"

enum { FOLDER, TARGET };

struct search {
    struct vtkp_arena arena;
    struct vtkp_map paths; /* It has each folder, and each target as its temporaries name it. */
    const char *folder;
};

/* Gives the path that a temporary in the folder was to become. Returns false if the entry is no
 * temporary. */
static bool name_target(const char *folder, const char *entry, char target[VTKP_LONGEST_PATH])
{
    size_t length;
    const char *name = vtkp_final_name(entry, &length);
    return name && snprintf(target, VTKP_LONGEST_PATH, "%s%.*s", folder, (int)length, name) <
                       VTKP_LONGEST_PATH;
}

static bool add_target(struct search *search, const char *real, struct vtkp_buffer *temporary)
{
    char folder[VTKP_LONGEST_PATH], target[VTKP_LONGEST_PATH];
    size_t length = vtkp_folder_length(real);
    (void)snprintf(folder, sizeof folder, "%.*s", (int)length, real);
    vtkp_name_temporary(temporary, real, 0);
    if (temporary->has_failed)
        return false;
    return !name_target(folder, vtkp_text_of(temporary) + length, target) ||
           (vtkp_map_add_copy(&search->paths, &search->arena, FOLDER, folder) &&
            vtkp_map_add_copy(&search->paths, &search->arena, TARGET, target));
}

static void visit(void *user, const char *entry)
{
    const struct search *search = user;
    char path[VTKP_LONGEST_PATH];
    if (name_target(search->folder, entry, path) && vtkp_map_find(&search->paths, TARGET, path) &&
        snprintf(path, sizeof path, "%s%s", search->folder, entry) < (int)sizeof path)
        vtkp_os_remove_file(path);
}

int vtkp_remove_leftovers(const struct vtkp_plan *plan)
{
    vtkp_context *context = plan->survey->context;
    struct search search = { .arena.allocator = &context->allocator };
    struct vtkp_buffer temporary = { .allocator = &context->allocator };
    bool has_all = true;
    for (int64_t i = 0; has_all && i < vtkp_output_total(plan); i++)
        has_all = add_target(&search, vtkp_output_at(plan, i)->real, &temporary);
    for (const struct vtkp_map_entry *at = search.paths.first; at; at = at->next) {
        search.folder = at->name;
        if (at->number == FOLDER)
            vtkp_os_list_folder(at->name, visit, &search);
    }
    vtkp_buffer_free(&temporary);
    vtkp_arena_free(&search.arena);
    return has_all ? VTKP_OK : VTKP_OUT_OF_MEMORY(&context->error);
}
