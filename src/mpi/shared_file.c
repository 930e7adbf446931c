#include "mpi/shared_file.h"

#include <errno.h>

#include "io/system.h"

/* MPI counts in an int. */
enum { LARGEST_WRITE = 1 << 30 };

/* Its bytes follow it in the buffer. */
struct deferred_write {
    int64_t position;
    size_t size;
};

static int write_deferred(struct vtkp_task *task, const struct vtkp_call *call)
{
    const struct vtkp_shared_file *file = (struct vtkp_shared_file *)task;
    for (size_t at = 0; at < file->deferred.size;) {
        struct deferred_write write;
        memcpy(&write, file->deferred.bytes + at, sizeof write);
        const uint8_t *bytes = file->deferred.bytes + at + sizeof write;
        at += sizeof write + write.size;
        VTKP_TRY(vtkp_overwrite(vtkp_text_of(&file->name), bytes, write.size, write.position,
                                at == file->deferred.size && vtkp_wants_sync(call->options),
                                call->error));
    }
    return VTKP_OK;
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
        status = vtkp_file_begin_shared(&file->staged, path, &context->allocator, &context->error);
        file->is_staged = status == VTKP_OK;
    }
    if (file->is_staged)
        vtkp_append(&file->name, file->staged.temporary.bytes, file->staged.temporary.size);
    VTKP_TRY(vtkp_agree(group, status));
    VTKP_TRY(vtkp_broadcast_buffer(group, &file->name));
    if (file->defers)
        return VTKP_OK;
    /* Each rank opens it alone, since a collective open can hang when only some ranks fail. */
    status = vtkp_check_mpi(MPI_File_open(MPI_COMM_SELF, vtkp_text_of(&file->name), MPI_MODE_WRONLY,
                                          MPI_INFO_NULL, &file->handle),
                            "open the file that the first rank has created", &context->error);
    file->is_open = status == VTKP_OK;
    return vtkp_agree(group, status);
}

/* Open MPI tells of a failure only by the count. Its cause is still in errno. */
static int write_some(struct vtkp_shared_file *file, const void *bytes, int size, int64_t position,
                      int *written)
{
    struct vtkp_error *error = &file->context->error;
    MPI_Status outcome;
    errno = 0;
    int result = MPI_File_write_at(file->handle, position, bytes, size, MPI_BYTE, &outcome);
    int number = errno;
    if (result == MPI_SUCCESS && MPI_Get_count(&outcome, MPI_BYTE, written) == MPI_SUCCESS &&
        *written > 0 && *written <= size)
        return VTKP_OK;
    if (number == 0)
        VTKP_TRY(vtkp_check_mpi(result, "write", error));
    return VTKP_FAIL_SYSTEM(error, number ? number : EIO, "write");
}

int vtkp_shared_put(struct vtkp_shared_file *file, const void *bytes, size_t size, int64_t position)
{
    struct vtkp_error *error = &file->context->error;
    if (size > 0 && (int64_t)size > file->size_limit - position)
        return VTKP_FAIL_SYSTEM(error, EFBIG, "write");
    if (size > 0 && file->defers) {
        vtkp_append(&file->deferred, &(struct deferred_write){ position, size },
                    sizeof(struct deferred_write));
        vtkp_append(&file->deferred, bytes, size);
        return vtkp_buffer_status(&file->deferred, error);
    }
    for (size_t done = 0; done < size;) {
        int written = 0;
        VTKP_TRY(write_some(file, (const char *)bytes + done,
                            (int)VTKP_MIN(size - done, (size_t)LARGEST_WRITE),
                            position + (int64_t)done, &written));
        done += (size_t)written;
    }
    return VTKP_OK;
}

int vtkp_shared_close(struct vtkp_shared_file *file, int status)
{
    struct vtkp_error *error = &file->context->error;
    if (!file->is_open)
        return status;
    file->is_open = false;
    if (status == VTKP_OK && vtkp_wants_sync(&file->context->options))
        status = vtkp_check_mpi(MPI_File_sync(file->handle), "flush to the disk", error);
    int result = MPI_File_close(&file->handle);
    return status == VTKP_OK ? vtkp_check_mpi(result, "close the file", error) : status;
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
