/* The calls that macOS has in a form of its own. */
#include "io/attributes.h"
#include "io/system.h"

#ifdef __APPLE__
#include <fcntl.h>
#include <sys/acl.h>
#include <unistd.h>

/* Network file systems, pipes and devices each have their own way to say that they lack a call. */
static bool means_unsupported(int number)
{
    return number == ENOTSUP || number == EINVAL || number == ENOTTY || number == ENODEV;
}

/* This only hands the bytes to the drive, which may keep them in its cache. */
int vtkp_os_flush_data(int descriptor)
{
    return fsync(descriptor) != 0 && !means_unsupported(errno) ? errno : 0;
}

/* A pipe answers F_FULLFSYNC with EBADF. If the descriptor is really bad, fsync() says so again. */
int vtkp_os_flush(int descriptor)
{
    if (fcntl(descriptor, F_FULLFSYNC) != -1)
        return 0;
    return means_unsupported(errno) || errno == EBADF ? vtkp_os_flush_data(descriptor) : errno;
}

void vtkp_os_read_ahead(int descriptor, int64_t position, int64_t size)
{
    struct radvisory advice = { position, (int)VTKP_MIN(size, (int64_t)VTKP_LARGEST_TRANSFER) };
    (void)fcntl(descriptor, F_RDADVISE, &advice);
}

/* Passes on what a query gave. NULL means that there is no ACL, or else clears `is_known`. */
static acl_t checked_acl(acl_t acl, bool *is_known)
{
    *is_known &= acl || errno == ENOENT || means_unsupported(errno);
    return acl;
}

/* An ACL names its users and groups itself, so it means the same under another owning group. The
 * new file may have inherited entries from its folder, which must go if the model has none.
 * Extended attributes are not copied. */
int vtkp_copy_attributes(int descriptor, const char *model, bool has_same_group VTKP_UNUSED,
                         const struct vtkp_allocator *allocator VTKP_UNUSED, bool *may_set_mode)
{
    *may_set_mode = true;
    acl_t inherited = checked_acl(acl_get_fd_np(descriptor, ACL_TYPE_EXTENDED), may_set_mode);
    acl_t wanted = checked_acl(acl_get_file(model, ACL_TYPE_EXTENDED), may_set_mode);
    if (inherited && !wanted)
        wanted = acl_init(1);
    if (inherited || wanted)
        *may_set_mode &= wanted && acl_set_fd_np(descriptor, wanted, ACL_TYPE_EXTENDED) == 0;
    if (inherited)
        (void)acl_free(inherited);
    if (wanted)
        (void)acl_free(wanted);
    return 0;
}
#endif
