/* The calls that only Linux has. Other systems do without them. */
#define _GNU_SOURCE /* O_TMPFILE and fallocate */
#include "io/system.h"

#include <errno.h>

#ifdef __linux__
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DESCRIPTOR_FOLDER "/proc/self/fd"

bool vtkp_os_open_unnamed(const char *folder, bool is_replacement, int *descriptor)
{
    *descriptor = access(DESCRIPTOR_FOLDER, X_OK) == 0
                      ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, is_replacement ? 0600 : 0666)
                      : -1;
    return *descriptor >= 0;
}

int vtkp_os_give_name(int descriptor, const char *path)
{
    char source[sizeof DESCRIPTOR_FOLDER + 16];
    (void)snprintf(source, sizeof source, DESCRIPTOR_FOLDER "/%d", descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

void vtkp_os_read_ahead(int descriptor, int64_t position, int64_t size)
{
    /* Linux cuts longer advice down to what the disk takes at once. */
    enum { LONGEST_ADVICE = 512 << 10 };
    for (int64_t done = 0; done < size; done += LONGEST_ADVICE)
        (void)posix_fadvise(descriptor, position + done, VTKP_MIN(size - done, LONGEST_ADVICE),
                            POSIX_FADV_WILLNEED);
}

/* ext4 writes faster into reserved space, and renames such a file over an old one without first
 * starting to flush it. Other file systems lose: tmpfs pays twice, btrfs stops compressing. */
bool vtkp_os_gains_from_reserving(int descriptor)
{
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == EXT4_SUPER_MAGIC;
}

bool vtkp_os_reserve(int descriptor, int64_t position, int64_t size)
{
    return fallocate(descriptor, FALLOC_FL_KEEP_SIZE, position, size) == 0;
}
#else
bool vtkp_os_open_unnamed(const char *folder VTKP_UNUSED, bool is_replacement VTKP_UNUSED,
                          int *descriptor)
{
    *descriptor = -1;
    return false;
}

int vtkp_os_give_name(int descriptor VTKP_UNUSED, const char *path VTKP_UNUSED)
{
    return ENOSYS;
}

#ifndef __APPLE__
void vtkp_os_read_ahead(int descriptor VTKP_UNUSED, int64_t position VTKP_UNUSED,
                        int64_t size VTKP_UNUSED)
{
}
#endif

bool vtkp_os_gains_from_reserving(int descriptor VTKP_UNUSED)
{
    return false;
}

bool vtkp_os_reserve(int descriptor VTKP_UNUSED, int64_t position VTKP_UNUSED,
                     int64_t size VTKP_UNUSED)
{
    return false;
}
#endif
