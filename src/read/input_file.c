#include "read/input_file.h"

#include "io/path.h"
#include "read/hdf5_file.h"
#include "read/legacy/file.h"
#include "read/series/file.h"
#include "read/xml/file.h"

/* The first back end whose signature fits reads a file. XML has none, so it comes last. */
static const struct vtkp_backend *const backends[] = { &vtkp_legacy_backend, &vtkp_series_backend,
                                                       &vtkp_xml_backend };

enum { LONGEST_SIGNATURE = 32 };

static int open_input(const struct vtkp_call *call, const char *path, struct vtkp_input_file *file)
{
    VTKP_TRY(vtkp_open_input(&file->input, path, call->error));
    struct vtkp_buffer absolute = { .allocator = call->allocator };
    if (vtkp_absolute_path(path, &absolute, call->error) == VTKP_OK)
        file->absolute = vtkp_arena_string(&file->arena, vtkp_text_of(&absolute));
    vtkp_buffer_free(&absolute);
    return file->absolute ? VTKP_OK : VTKP_OUT_OF_MEMORY(call->error);
}

int vtkp_open_input_file(const struct vtkp_call *call, const char *name, const char *path,
                         struct vtkp_input memory, struct vtkp_input_file **result)
{
    struct vtkp_input_file *file = *result = vtkp_allocate(call->allocator, sizeof *file);
    if (!file)
        return VTKP_OUT_OF_MEMORY(call->error);
    *file = (struct vtkp_input_file){ .arena.allocator = call->allocator,
                                      .input = memory,
                                      .parts.allocator = call->allocator,
                                      .spacing = { 1, 1, 1 },
                                      .direction = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };
    file->name = vtkp_arena_string(&file->arena, name);
    if (!file->name)
        return VTKP_OUT_OF_MEMORY(call->error);
    return path ? open_input(call, path, file) : VTKP_OK;
}

int vtkp_describe_input_file(const struct vtkp_call *call, const vtkp_context *context,
                             const struct vtkp_input_file *index, struct vtkp_input_file *file)
{
    char head[LONGEST_SIGNATURE + 1] = "";
    size_t size = (size_t)VTKP_MIN(file->input.size, LONGEST_SIGNATURE);
    VTKP_TRY(vtkp_input_status(vtkp_read_input(&file->input, 0, size, head), call->error));
    /* An editor may put a byte-order mark before the text, and Fortran a blank. */
    const char *start = head + strspn(head, "\xEF\xBB\xBF" VTKP_BLANKS);
    for (size_t i = VTKP_COUNT_OF(backends); i-- > 0;)
        if (vtkp_starts_with(start, backends[i]->signature))
            file->backend = backends[i];
    /* HDF5's signature may lie far into a file, where the values of VTK's own may look like it. */
    bool is_vtk = *start == '<';
    if (file->backend == &vtkp_legacy_backend)
        VTKP_TRY(vtkp_find_legacy_header(call, &file->input, &is_vtk));
    if (!is_vtk)
        VTKP_TRY(vtkp_notice_hdf5(call, context->hdf5 ? context->hdf5->backend : NULL, file));
    if (index && index->kind && file->backend->needs_calling_thread)
        return VTKP_DAMAGED(call, "an HDF5 file cannot be part of a %.40s", index->type_name);
    return file->backend->describe(call, file);
}

void vtkp_close_input_file(struct vtkp_input_file *file)
{
    if (!file)
        return;
    if (file->backend && file->backend->close)
        file->backend->close(file);
    vtkp_close_input(&file->input);
    vtkp_buffer_free(&file->parts);
    vtkp_arena_free(&file->arena);
    vtkp_release(file->arena.allocator, file);
}

static void join_path(struct vtkp_buffer *joined, const char *index, const char *path,
                      bool turns_backslashes)
{
    vtkp_buffer_reuse(joined, 0);
    vtkp_print(joined, "%.*s", (int)vtkp_base_length(index, path), index);
    size_t own = joined->size;
    vtkp_print(joined, "%s", path);
    for (size_t at = own; turns_backslashes && at < joined->size; at++)
        joined->bytes[at] = joined->bytes[at] == '\\' ? '/' : joined->bytes[at];
}

int vtkp_find_listed(const struct vtkp_input_file *index, const char *listed,
                     struct vtkp_buffer *name, struct vtkp_buffer *path, struct vtkp_error *error)
{
    join_path(path, index->absolute, listed, false);
    VTKP_TRY(vtkp_buffer_status(path, error));
    /* An index from Windows may have backslashes. They are literal only if such a file exists. */
    bool is_from_windows = strchr(listed, '\\') && vtkp_identify(vtkp_text_of(path)).inode == 0;
    join_path(path, index->absolute, listed, is_from_windows);
    join_path(name, index->name, listed, is_from_windows);
    return name->has_failed || path->has_failed ? VTKP_OUT_OF_MEMORY(error) : VTKP_OK;
}

static int check_listed(const struct vtkp_call *call, const struct vtkp_input_file *index,
                        const struct vtkp_input_file *file)
{
    if (vtkp_is_same_file(file->input.identity, index->input.identity))
        return VTKP_DAMAGED(call, "the index includes itself");
    if (file->form >= index->form || (index->kind && file->kind != index->kind))
        return VTKP_DAMAGED(call, "a %.40s cannot be part of a %.40s", file->type_name,
                            index->type_name);
    return VTKP_OK;
}

int vtkp_open_listed_file(const struct vtkp_call *call, const vtkp_context *context,
                          const struct vtkp_input_file *index, const char *listed,
                          struct vtkp_input_file **file)
{
    if (!index->absolute)
        return VTKP_REFUSE(call->error, "an index in memory has no folder in which to find %s",
                           listed);
    struct vtkp_buffer name = { .allocator = call->allocator }, path = name;
    int status = vtkp_find_listed(index, listed, &name, &path, call->error);
    if (status == VTKP_OK)
        status = vtkp_open_input_file(call, vtkp_text_of(&name), vtkp_text_of(&path),
                                      vtkp_memory_input(NULL, 0), file);
    if (status == VTKP_OK)
        status = vtkp_describe_input_file(call, context, index, *file);
    status = vtkp_blame(call->error, status == VTKP_OK ? check_listed(call, index, *file) : status,
                        "%s", name.has_failed || !name.bytes ? listed : vtkp_text_of(&name));
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    return status;
}

int vtkp_open_inner_file(const struct vtkp_call *call, const struct vtkp_input_file *index,
                         int64_t part, struct vtkp_input_file **file)
{
    struct vtkp_buffer name = { .allocator = call->allocator };
    vtkp_print(&name, "%s: part %" PRId64, index->name, part);
    int status = vtkp_buffer_status(&name, call->error);
    if (status == VTKP_OK)
        status =
            vtkp_open_input_file(call, vtkp_text_of(&name), index->absolute,
                                 vtkp_memory_input(index->input.memory, index->input.size), file);
    vtkp_buffer_free(&name);
    VTKP_TRY(status);
    (*file)->backend = index->backend;
    const struct vtkp_part *parts = (const void *)index->parts.bytes;
    return vtkp_blame(call->error, index->backend->describe_part(call, index, parts + part, *file),
                      "part %" PRId64, part);
}
