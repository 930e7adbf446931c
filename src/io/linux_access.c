/* Who may use a file, as Linux keeps it in extended attributes. */
#include "io/attributes.h"

#include <errno.h>

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>

#include "base/words.h"
#include "io/system.h"

#define POSIX_ACL "system.posix_acl_access"
#define NFS4_ACL "system.nfs4_acl"
/* The first grants privileges, like the set-user-ID bit. The others vouch for the old contents. */
#define NEVER_COPIED "security.capability|security.ima|security.evm"

/* The kernel returns nothing larger. This is too much for the stack of a host's thread. */
struct scratch {
    char names[XATTR_LIST_MAX];
    uint8_t value[XATTR_SIZE_MAX];
};

/* The other namespaces describe how a file system lays out this one file. */
static bool is_copied(const char *name)
{
    return (vtkp_starts_with(name, "user.") || vtkp_starts_with(name, "trusted.") ||
            vtkp_starts_with(name, "security.")) &&
           vtkp_find_word(NEVER_COPIED, name, strlen(name)) < 0;
}

/* A refusal means that the process may not keep something. A failing disk is an error. */
static int unless_refused(int number)
{
    return vtkp_is_disk_full(number) || number == EIO || number == ENOMEM ? number : 0;
}

/* The members of the new group were others or in a named group, and those of the old group become
 * others. So both classes get only what all of those had. */
static void narrow_for_another_group(uint8_t *acl, size_t size)
{
    /* After a header, each entry has a little-endian tag and permissions of 16 bits, and an id. */
    enum { HEADER = 4, ENTRY = 8, PERMISSIONS = 2 };
    enum { OWNING_GROUP = 0x04, NAMED_GROUP = 0x08, MASK = 0x10, OTHERS = 0x20 };
    uint8_t common = 07;
    for (size_t at = HEADER; at + ENTRY <= size; at += ENTRY)
        if (acl[at] & (OWNING_GROUP | NAMED_GROUP | MASK | OTHERS))
            common &= acl[at + PERMISSIONS];
    for (size_t at = HEADER; at + ENTRY <= size; at += ENTRY)
        if (acl[at] & (OWNING_GROUP | OTHERS))
            acl[at + PERMISSIONS] = common;
}

static int copy_attribute(int descriptor, const char *model, const char *name, bool narrows,
                          uint8_t value[XATTR_SIZE_MAX])
{
    ssize_t size = getxattr(model, name, value, XATTR_SIZE_MAX);
    if (size >= 0 && narrows)
        narrow_for_another_group(value, (size_t)size);
    return size >= 0 && fsetxattr(descriptor, name, value, (size_t)size, 0) == 0 ? 0 : errno;
}

static int copy_all(int descriptor, const char *model, bool has_same_group, struct scratch *scratch,
                    bool *has_acl)
{
    ssize_t size = listxattr(model, scratch->names, sizeof scratch->names);
    if (size < 0)
        return unless_refused(errno);
    const char *acl = NULL;
    for (const char *name = scratch->names; name < scratch->names + size;
         name += strlen(name) + 1) {
        if (vtkp_find_word(POSIX_ACL "|" NFS4_ACL, name, strlen(name)) >= 0)
            acl = name;
        int number =
            is_copied(name) ? copy_attribute(descriptor, model, name, false, scratch->value) : 0;
        if (unless_refused(number) != 0)
            return number;
    }
    /* The ACL comes last, as it may take away the right to set the others. One of NFS 4 can deny
     * the owning group anything, so it is not applied to another group. */
    *has_acl = acl != NULL;
    if (!acl || (!has_same_group && strcmp(acl, NFS4_ACL) == 0))
        return 0;
    return unless_refused(copy_attribute(descriptor, model, acl, !has_same_group, scratch->value));
}

int vtkp_copy_attributes(int descriptor, const char *model, bool has_same_group,
                         const struct vtkp_allocator *allocator, bool *may_set_mode)
{
    /* A mode would bring to life the entries that the file has from its folder's default ACL. */
    bool is_plain =
        fgetxattr(descriptor, POSIX_ACL, NULL, 0) <= 0 || fremovexattr(descriptor, POSIX_ACL) == 0;
    ssize_t size = listxattr(model, NULL, 0);
    int number = size < 0 ? errno : 0;
    bool may_have_acl = size > 0 || (size < 0 && number != ENOTSUP);
    if (size > 0) {
        struct scratch *scratch = vtkp_allocate(allocator, sizeof *scratch);
        number =
            scratch ? copy_all(descriptor, model, has_same_group, scratch, &may_have_acl) : ENOMEM;
        vtkp_release(allocator, scratch);
    }
    *may_set_mode = is_plain && !may_have_acl;
    return unless_refused(number);
}
#elif !defined(__APPLE__)
int vtkp_copy_attributes(int descriptor VTKP_UNUSED, const char *model VTKP_UNUSED,
                         bool has_same_group VTKP_UNUSED,
                         const struct vtkp_allocator *allocator VTKP_UNUSED, bool *may_set_mode)
{
    *may_set_mode = true;
    return 0;
}
#endif
