#include "convert/file_source.h"

/* A source is not told which worker calls it, so each fetch borrows a workspace from a list. */
struct vtkp_fetch_scratch {
    struct vtkp_fetch_scratch *next;
    struct vtkp_workspace workspace;
};

static struct vtkp_fetch_scratch *take_scratch(struct vtkp_file_source *file)
{
    vtkp_lock(&file->monitor);
    struct vtkp_fetch_scratch *borrowed = file->idle_scratch;
    if (borrowed)
        file->idle_scratch = borrowed->next;
    vtkp_unlock(&file->monitor);
    return borrowed ? borrowed : vtkp_allocate_zeros(file->call->allocator, 1, sizeof *borrowed);
}

static int load(const struct vtkp_file_source *file, struct vtkp_fetch_scratch *borrowed,
                struct vtkp_interval range, uint8_t *to, struct vtkp_error *error)
{
    struct vtkp_call call = *file->call;
    call.error = error;
    call.workspace = &borrowed->workspace;
    call.threads = 1;
    call.is_concurrent = true;
    VTKP_TRY(vtkp_workspace_prepare(call.workspace, 1, 1, call.allocator, error));
    const uint8_t *values;
    VTKP_TRY(file->stored.load(&call, &file->stored, range, to, &values));
    if (values != to)
        memcpy(to, values, (size_t)(range.end - range.begin));
    return VTKP_OK;
}

static const uint8_t *fetch(const struct vtkp_source *source, int64_t first, int64_t count,
                            uint8_t *scratch)
{
    struct vtkp_file_source *file = (struct vtkp_file_source *)source->state;
    int64_t size = vtkp_type_size(source->type);
    const struct vtkp_interval range = { first * size, (first + count) * size };
    struct vtkp_error error;
    struct vtkp_fetch_scratch *borrowed = take_scratch(file);
    int status =
        borrowed ? load(file, borrowed, range, scratch, &error) : VTKP_OUT_OF_MEMORY(&error);
    vtkp_lock(&file->monitor);
    if (borrowed) {
        borrowed->next = file->idle_scratch;
        file->idle_scratch = borrowed;
    }
    if (status != VTKP_OK && file->failure.status == VTKP_OK)
        file->failure = error;
    vtkp_unlock(&file->monitor);
    return status == VTKP_OK ? scratch : NULL;
}

struct vtkp_source vtkp_source_from_file(struct vtkp_file_source *file, int components)
{
    int type = vtkp_unit_type(file->stored.type);
    return (struct vtkp_source){ type, components, file->stored.size / vtkp_type_size(type), file,
                                 .fetch = fetch };
}

int vtkp_file_source_status(const struct vtkp_file_source *file, int status)
{
    if (file->failure.status == VTKP_OK)
        return status;
    *file->call->error = file->failure;
    return file->failure.status;
}

void vtkp_close_file_source(struct vtkp_file_source *file)
{
    const struct vtkp_allocator *allocator = file->call->allocator;
    while (file->idle_scratch) {
        struct vtkp_fetch_scratch *borrowed = file->idle_scratch;
        file->idle_scratch = borrowed->next;
        vtkp_workspace_free(&borrowed->workspace, allocator);
        vtkp_release(allocator, borrowed);
    }
    vtkp_close_stored(file->call, &file->stored);
    vtkp_free_monitor(&file->monitor);
}
