#include "io/range_writer.h"

#include "io/file.h"
#include "io/nfs.h"
#include "io/system.h"

#define OPENING "open the shared file"

int vtkp_open_range_writer(struct vtkp_range_writer *writer, const char *path,
                           struct vtkp_error *error)
{
    int descriptor;
    VTKP_TRY(vtkp_check_system(error, vtkp_os_open(path, VTKP_TO_UPDATE, &descriptor), OPENING));
    *writer = (struct vtkp_range_writer){ path, descriptor, vtkp_may_be_on_nfs(descriptor), error };
    return VTKP_OK;
}

static int do_without_locks(struct vtkp_range_writer *writer)
{
    const char *path = writer->path;
    VTKP_TRY(vtkp_close_range_writer(writer, VTKP_OK, false));
    VTKP_TRY(vtkp_check_system(writer->error, vtkp_open_synchronous(path, &writer->descriptor),
                               OPENING));
    writer->path = path;
    writer->needs_locks = false;
    return VTKP_OK;
}

int vtkp_write_range(struct vtkp_range_writer *writer, const void *bytes, int64_t size,
                     int64_t position)
{
    if (writer->needs_locks && vtkp_lock_range(writer->descriptor, position, size) != 0)
        VTKP_TRY(do_without_locks(writer));
    int number = vtkp_write_all(writer->descriptor, bytes, size, position);
    if (writer->needs_locks) {
        /* Unlocking would flush as well, but some kernels drop an error that they meet there. */
        if (number == 0)
            number = vtkp_os_flush(writer->descriptor);
        vtkp_unlock_range(writer->descriptor, position, size);
    }
    return vtkp_check_system(writer->error, number, "write");
}

int vtkp_close_range_writer(struct vtkp_range_writer *writer, int status, bool sync)
{
    if (!writer->path)
        return status;
    writer->path = NULL;
    return vtkp_close_written(writer->descriptor, status, sync, writer->error);
}
