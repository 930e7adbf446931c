#include "io/nfs.h"

#include <errno.h>

#ifdef __linux__
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

bool vtkp_may_be_on_nfs(int descriptor)
{
    struct statfs system;
    return fstatfs(descriptor, &system) != 0 || system.f_type == NFS_SUPER_MAGIC;
}

static int set_lock(int descriptor, short type, int64_t position, int64_t size)
{
    struct flock range = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = position, .l_len = size
    };
    while (fcntl(descriptor, F_SETLKW, &range) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

int vtkp_lock_range(int descriptor, int64_t position, int64_t size)
{
    return set_lock(descriptor, F_WRLCK, position, size);
}

/* A failure does no harm, as no other process wants the range, and closing frees it. */
void vtkp_unlock_range(int descriptor, int64_t position, int64_t size)
{
    (void)set_lock(descriptor, F_UNLCK, position, size);
}

int vtkp_open_synchronous(const char *path, int *descriptor)
{
    *descriptor = open(path, O_WRONLY | O_DSYNC | O_CLOEXEC | O_NOCTTY, 0);
    return *descriptor < 0 ? errno : 0;
}
#else
bool vtkp_may_be_on_nfs(int descriptor VTKP_UNUSED)
{
    return false;
}

int vtkp_lock_range(int descriptor VTKP_UNUSED, int64_t position VTKP_UNUSED,
                    int64_t size VTKP_UNUSED)
{
    return ENOSYS;
}

void vtkp_unlock_range(int descriptor VTKP_UNUSED, int64_t position VTKP_UNUSED,
                       int64_t size VTKP_UNUSED)
{
}

int vtkp_open_synchronous(const char *path VTKP_UNUSED, int *descriptor)
{
    *descriptor = -1;
    return ENOSYS;
}
#endif
