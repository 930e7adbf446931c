#define _GNU_SOURCE /* F_OFD_SETLK, MADV_DONTFORK and flock */
#include "io/system.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* An attempt is repeated only when it clears a stale file, or when another writer comes or goes. */
enum { MOST_ATTEMPTS = 100 };

/* The lock belongs to the open file and not to the process, so it also keeps out this process, and
 * outlasts the closing of another descriptor. Where there is a choice, fcntl() is used, since some
 * cluster file systems confine flock() to one node. Returns EBUSY or ENOLCK on failure. */
static int lock_open_file(int descriptor, bool is_writable)
{
#ifdef F_OFD_SETLK
    struct flock whole = { .l_type = is_writable ? F_WRLCK : F_RDLCK, .l_whence = SEEK_SET };
    int result = fcntl(descriptor, F_OFD_SETLK, &whole);
#else
    int result = flock(descriptor, (is_writable ? LOCK_EX : LOCK_SH) | LOCK_NB);
#endif
    return result == 0 ? 0 : errno == EAGAIN || errno == EACCES ? EBUSY : ENOLCK;
}

static bool is_at(struct vtkp_identity file, const char *path)
{
    struct vtkp_file_facts facts;
    return vtkp_os_examine(path, &facts) == 0 && facts.identity.inode == file.inode &&
           facts.identity.device == file.device;
}

/* A forked child would share the descriptor, and so keep the lock after its parent is killed. A
 * mapping holds the open file just as well, and can be withheld from children. */
static void withhold_from_children(struct vtkp_os_lock *lock)
{
#ifdef MADV_DONTFORK
    void *mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, lock->descriptor, 0);
    if (mapping == MAP_FAILED)
        return;
    (void)madvise(mapping, 1, MADV_DONTFORK);
    (void)close(lock->descriptor);
    lock->descriptor = -1;
    lock->mapping = mapping;
#else
    (void)lock;
#endif
}

/* Returns EAGAIN if it should be called again. */
static int try_to_lock(const char *path, struct vtkp_os_lock *lock)
{
    const int flags = O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK;
    int descriptor = open(path, flags | O_RDWR | O_CREAT | O_EXCL, 0644);
    bool is_new = descriptor >= 0, is_writable = true;
    if (!is_new && errno != EEXIST)
        return errno;
    /* The file is empty, and any user who may continue the work must be able to test its lock. */
    if (is_new)
        (void)fchmod(descriptor, 0644);
    else
        descriptor = open(path, flags | O_RDWR, 0);
    if (descriptor < 0 && errno == EACCES) {
        is_writable = false;
        descriptor = open(path, flags | O_RDONLY, 0);
    }
    if (descriptor < 0)
        return errno == ENOENT ? EAGAIN : errno;

    struct vtkp_file_facts facts;
    int number = vtkp_os_examine_open(descriptor, &facts);
    if (number == 0)
        number = lock_open_file(descriptor, is_writable);
    /* A holder removes the file before it lets go. The file of one that was killed is replaced, as
     * it may be another user's, or have a hard link in a copy of the folder. */
    if (number == 0 && (!is_at(facts.identity, path) || (!is_new && unlink(path) == 0)))
        number = EAGAIN;
    if (number == 0)
        *lock = (struct vtkp_os_lock){ descriptor, NULL, facts.identity };
    else
        (void)close(descriptor);
    if (number == ENOLCK && is_new)
        (void)unlink(path);
    return number;
}

int vtkp_os_lock(const char *path, struct vtkp_os_lock *lock)
{
    int number = EAGAIN;
    for (int attempt = 0; number == EAGAIN && attempt < MOST_ATTEMPTS; attempt++)
        number = try_to_lock(path, lock);
    if (number == 0)
        withhold_from_children(lock);
    return number == EAGAIN ? EBUSY : number;
}

void vtkp_os_unlock(const char *path, const struct vtkp_os_lock *lock)
{
    if (is_at(lock->file, path))
        (void)unlink(path);
    if (lock->mapping)
        (void)munmap(lock->mapping, 1);
    else
        (void)close(lock->descriptor);
}
#endif
