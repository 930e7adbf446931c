#include "mpi/shared_file.h"

#include <errno.h>

#include "io/folders.h"
#include "io/system.h"

/* A write that the background will do. In the buffer, its bytes follow it. */
struct deferred_write {
    int64_t position, size;
};

static int write_deferred(struct vtkp_task *task, const struct vtkp_call *call)
{
    const struct vtkp_shared_file *file = (struct vtkp_shared_file *)task;
    struct vtkp_range_writer writer;
    VTKP_TRY(vtkp_open_range_writer(&writer, vtkp_text_of(&file->name), call->error));
    int status = VTKP_OK;
    for (size_t at = 0; status == VTKP_OK && at < file->deferred.size;) {
        struct deferred_write write;
        memcpy(&write, file->deferred.bytes + at, sizeof write);
        at += sizeof write;
        status = vtkp_write_range(&writer, file->deferred.bytes + at, write.size, write.position);
        at += (size_t)write.size;
    }
    return vtkp_close_range_writer(&writer, status, vtkp_wants_sync(call->options));
}

struct vtkp_shared_file vtkp_new_shared_file(vtkp_context *context)
{
    return (struct vtkp_shared_file){ .task.run = write_deferred,
                                      .context = context,
                                      .name.allocator = &context->allocator,
                                      .deferred.allocator = &context->allocator };
}

void vtkp_free_shared_file(struct vtkp_shared_file *file)
{
    vtkp_buffer_free(&file->name);
    vtkp_buffer_free(&file->deferred);
}

int vtkp_shared_begin(const struct vtkp_group *group, struct vtkp_shared_file *file,
                      const char *path)
{
    vtkp_context *context = file->context;
    int status = VTKP_OK;
    vtkp_buffer_reuse(&file->name, 0);
    vtkp_buffer_reuse(&file->deferred, 0);
    file->size_limit = vtkp_os_size_limit();
    if (group->rank == 0) {
        status = vtkp_provide_folders(path, &context->options, &context->error);
        if (status == VTKP_OK)
            status =
                vtkp_file_begin_shared(&file->staged, path, &context->allocator, &context->error);
        file->is_staged = status == VTKP_OK;
    }
    if (file->is_staged)
        vtkp_append(&file->name, file->staged.temporary.bytes, file->staged.temporary.size);
    VTKP_TRY(vtkp_agree(group, status));
    VTKP_TRY(vtkp_broadcast_buffer(group, &file->name));
    if (file->defers)
        return VTKP_OK;
    return vtkp_agree(
        group, vtkp_open_range_writer(&file->writer, vtkp_text_of(&file->name), &context->error));
}

int vtkp_shared_put(struct vtkp_shared_file *file, const void *bytes, size_t size, int64_t position)
{
    struct vtkp_error *error = &file->context->error;
    const struct deferred_write write = { position, (int64_t)size };
    if (size == 0)
        return VTKP_OK;
    if (write.size > file->size_limit - position)
        return VTKP_FAIL_SYSTEM(error, EFBIG, "write");
    if (!file->defers)
        return vtkp_write_range(&file->writer, bytes, write.size, position);
    vtkp_append(&file->deferred, &write, sizeof write);
    vtkp_append(&file->deferred, bytes, size);
    return vtkp_buffer_status(&file->deferred, error);
}

int vtkp_shared_close(struct vtkp_shared_file *file, int status)
{
    return vtkp_close_range_writer(&file->writer, status, vtkp_wants_sync(&file->context->options));
}

int vtkp_shared_finish(const struct vtkp_group *group, struct vtkp_shared_file *file, int status)
{
    bool sync = vtkp_wants_sync(&file->context->options);
    if (status == VTKP_OK && file->is_staged)
        status = vtkp_file_complete(&file->staged, sync);
    status = vtkp_agree(group, status);
    if (file->is_staged)
        status = vtkp_file_finish(&file->staged, status, sync);
    file->is_staged = false;
    return vtkp_agree(group, status);
}
