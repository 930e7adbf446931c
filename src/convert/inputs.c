#include "convert/inputs.h"

#include <stdlib.h>

#include "io/path.h"

struct search {
    struct vtkp_inputs *inputs;
    const char *folder;
    bool only_datasets;
    struct vtkp_buffer path;
};

static void add_path(struct vtkp_inputs *inputs, const char *path)
{
    const char *copy = path ? vtkp_arena_string(&inputs->arena, path) : NULL;
    inputs->paths.has_failed |= !copy;
    vtkp_append(&inputs->paths, &copy, sizeof copy);
}

static void visit(void *user, const char *name)
{
    struct search *search = user;
    if (*name == '.' ||
        !(vtkp_has_extension(name, "vtk|vtkhdf|" VTKP_XML_EXTENSIONS) ||
          (!search->only_datasets && vtkp_has_extension(name, VTKP_SERIES_EXTENSIONS))))
        return;
    const bool has_slash = vtkp_folder_length(search->folder) == strlen(search->folder);
    search->path.size = 0;
    vtkp_print(&search->path, "%s%s%s", search->folder, has_slash ? "" : "/", name);
    const char *path = search->path.has_failed ? NULL : vtkp_text_of(&search->path);
    if (!vtkp_is_folder(path))
        add_path(search->inputs, path);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int add_folder(struct vtkp_inputs *inputs, const char *folder, bool only_datasets,
                      struct vtkp_error *error)
{
    struct search search = { inputs, folder, only_datasets,
                             .path.allocator = inputs->arena.allocator };
    const int64_t first = vtkp_input_total(inputs);
    vtkp_os_list_folder(folder, visit, &search);
    vtkp_buffer_free(&search.path);
    VTKP_TRY(vtkp_buffer_status(&inputs->paths, error));
    if (vtkp_input_total(inputs) == first)
        return VTKP_FAIL(error, VTKP_ERROR_IO, "%s: the folder has no VTK files, or cannot be read",
                         folder);
    qsort(vtkp_input_paths(inputs) + first, (size_t)(vtkp_input_total(inputs) - first),
          sizeof(char *), compare_paths);
    inputs->has_folder = true;
    return VTKP_OK;
}

static int note_listed(vtkp_context *context, const char *path, struct vtkp_file_set *listed)
{
    vtkp_reader *index;
    int status = vtkp_open_listing(context, path, &index);
    /* Converting the index will say what is wrong with it. */
    if (status != VTKP_OK)
        return status == VTKP_ERROR_MEMORY ? status : VTKP_OK;
    struct vtkp_buffer name = { .allocator = &context->allocator }, found = name;
    for (int64_t i = 0; status == VTKP_OK && i < index->part_count; i++) {
        if (!index->parts[i].path)
            continue;
        status =
            vtkp_find_listed(index->file, index->parts[i].path, &name, &found, &context->error);
        if (status != VTKP_OK)
            break;
        const struct vtkp_identity part = vtkp_identify(vtkp_text_of(&found));
        if (!vtkp_is_same_file(part, index->file->input.identity) && !vtkp_set_has(listed, part))
            status = vtkp_set_add(listed, part, &context->error);
    }
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&found);
    vtkp_reader_close(index);
    return status;
}

static int drop_listed(vtkp_context *context, struct vtkp_inputs *inputs)
{
    struct vtkp_file_set listed = { .allocator = &context->allocator };
    const char **paths = vtkp_input_paths(inputs);
    const int64_t count = vtkp_input_total(inputs);
    int status = VTKP_OK;
    for (int64_t i = 0; status == VTKP_OK && i < count; i++)
        if (vtkp_has_extension(paths[i], VTKP_INDEX_EXTENSIONS "|" VTKP_SERIES_EXTENSIONS))
            status = note_listed(context, paths[i], &listed);
    size_t unlisted = 0;
    for (int64_t i = 0; i < count; i++)
        if (!vtkp_set_has(&listed, vtkp_identify(paths[i])))
            paths[unlisted++] = paths[i];
    /* If indexes list each other, nothing would be left. All stay then, so that converting them
     * reports the cycle. */
    if (unlisted > 0)
        inputs->paths.size = unlisted * sizeof *paths;
    vtkp_set_free(&listed);
    return status;
}

int vtkp_gather_inputs(vtkp_context *context, const char *const *operands, int64_t count,
                       bool only_datasets, struct vtkp_inputs *inputs)
{
    *inputs = (struct vtkp_inputs){ .arena.allocator = &context->allocator,
                                    .paths.allocator = &context->allocator };
    for (int64_t i = 0; i < count; i++)
        if (vtkp_is_folder(operands[i]))
            VTKP_TRY(add_folder(inputs, operands[i], only_datasets, &context->error));
        else
            add_path(inputs, operands[i]);
    VTKP_TRY(vtkp_buffer_status(&inputs->paths, &context->error));
    return drop_listed(context, inputs);
}

void vtkp_free_inputs(struct vtkp_inputs *inputs)
{
    vtkp_arena_free(&inputs->arena);
    vtkp_buffer_free(&inputs->paths);
}
