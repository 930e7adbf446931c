#include "parallel/workspace.h"

/* The blocks of arrays up to 2 GiB fit, also as base64. Larger arrays are slow enough to write
 * that fresh buffers do not show. */
enum { LARGEST_KEPT_BUFFER = 3 << 20 };

int vtkp_workspace_prepare(struct vtkp_workspace *workspace, int workers, int slots,
                           const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    if (workers > workspace->worker_count) {
        struct vtkp_worker *more = vtkp_reallocate(allocator, workspace->workers,
                                                   (size_t)workspace->worker_count * sizeof *more,
                                                   (size_t)workers * sizeof *more);
        if (!more)
            return VTKP_OUT_OF_MEMORY(error);
        workspace->workers = more;
        while (workspace->worker_count < workers)
            more[workspace->worker_count++] =
                (struct vtkp_worker){ .compressor.allocator = allocator,
                                      .expander.allocator = allocator,
                                      .gathered.allocator = allocator,
                                      .shuffled.allocator = allocator };
    }
    if (slots > workspace->slot_count) {
        struct vtkp_slot *more = vtkp_reallocate(allocator, workspace->slots,
                                                 (size_t)workspace->slot_count * sizeof *more,
                                                 (size_t)slots * sizeof *more);
        if (!more)
            return VTKP_OUT_OF_MEMORY(error);
        workspace->slots = more;
        while (workspace->slot_count < slots)
            more[workspace->slot_count++] =
                (struct vtkp_slot){ .binary.allocator = allocator, .text.allocator = allocator };
    }
    return VTKP_OK;
}

void vtkp_trim_buffer(struct vtkp_buffer *buffer)
{
    if (buffer->capacity > LARGEST_KEPT_BUFFER)
        vtkp_buffer_free(buffer);
}

static void visit_buffers(struct vtkp_workspace *workspace, void (*visit)(struct vtkp_buffer *))
{
    for (int i = 0; i < workspace->worker_count; i++) {
        visit(&workspace->workers[i].gathered);
        visit(&workspace->workers[i].shuffled);
    }
    for (int i = 0; i < workspace->slot_count; i++) {
        visit(&workspace->slots[i].binary);
        visit(&workspace->slots[i].text);
    }
}

void vtkp_workspace_trim(struct vtkp_workspace *workspace)
{
    visit_buffers(workspace, vtkp_trim_buffer);
}

void vtkp_workspace_free(struct vtkp_workspace *workspace, const struct vtkp_allocator *allocator)
{
    visit_buffers(workspace, vtkp_buffer_free);
    vtkp_buffer_free(&workspace->sink_buffer);
    for (int i = 0; i < workspace->worker_count; i++) {
        vtkp_compressor_free(&workspace->workers[i].compressor);
        vtkp_expander_free(&workspace->workers[i].expander);
    }
    vtkp_release(allocator, workspace->workers);
    vtkp_release(allocator, workspace->slots);
}
