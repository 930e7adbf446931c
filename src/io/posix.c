#define _XOPEN_SOURCE 700 /* realpath */
#include "io/system.h"

#ifndef _WIN32
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "io/attributes.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static int outcome(int result)
{
    return result < 0 ? errno : 0;
}

/* Times are only compared for equality, so one beyond the year 2262 may wrap. */
static int64_t nanoseconds_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

int64_t vtkp_os_file_time(void)
{
    struct timespec now = { 0 };
#ifdef CLOCK_REALTIME_COARSE
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
#else
    clock_gettime(CLOCK_REALTIME, &now);
#endif
    return nanoseconds_of(now);
}

static int take_facts(int result, const struct stat *status, struct vtkp_file_facts *facts)
{
    *facts = (struct vtkp_file_facts){ .size = 0 };
    if (result < 0)
        return errno;
    *facts = (struct vtkp_file_facts){ S_ISREG(status->st_mode)   ? VTKP_REGULAR_FILE
                                       : S_ISDIR(status->st_mode) ? VTKP_FOLDER
                                                                  : VTKP_STREAM,
                                       { (uint64_t)status->st_dev, status->st_ino },
                                       status->st_size,
                                       nanoseconds_of(status->st_mtim),
                                       status->st_mode & 0777,
                                       status->st_uid,
                                       status->st_gid,
                                       (int64_t)status->st_nlink };
    return 0;
}

int vtkp_os_examine(const char *path, struct vtkp_file_facts *facts)
{
    struct stat status;
    return take_facts(stat(path, &status), &status, facts);
}

int vtkp_os_examine_open(int descriptor, struct vtkp_file_facts *facts)
{
    struct stat status;
    return take_facts(fstat(descriptor, &status), &status, facts);
}

int vtkp_os_check_writable(const char *path)
{
    return outcome(faccessat(AT_FDCWD, path, W_OK, AT_EACCESS));
}

bool vtkp_os_real_path(const char *path, char real[VTKP_LONGEST_PATH])
{
    return realpath(path, real) != NULL;
}

bool vtkp_os_link_target(const char *path, char target[VTKP_LONGEST_PATH])
{
    ssize_t length = readlink(path, target, VTKP_LONGEST_PATH - 1);
    target[VTKP_MAX(length, 0)] = '\0';
    return length > 0;
}

bool vtkp_os_working_folder(char folder[VTKP_LONGEST_PATH])
{
    return getcwd(folder, VTKP_LONGEST_PATH) != NULL;
}

int vtkp_os_rename(const char *from, const char *to)
{
    return outcome(rename(from, to));
}

void vtkp_os_remove_file(const char *path)
{
    (void)unlink(path);
}

int vtkp_os_hard_link(const char *from, const char *to)
{
    return outcome(linkat(AT_FDCWD, from, AT_FDCWD, to, 0));
}

int vtkp_os_make_folder(const char *path)
{
    return outcome(mkdir(path, 0777));
}

void vtkp_os_remove_empty_folder(const char *path)
{
    (void)rmdir(path);
}

int vtkp_os_flush_folder(const char *path)
{
    int folder, number = vtkp_os_open(path, VTKP_TO_READ, &folder);
    if (number != 0)
        return number;
    number = vtkp_os_flush(folder);
    int closing = vtkp_os_close(folder);
    return number != 0 ? number : closing;
}

void vtkp_os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        visit(user, entry->d_name);
    (void)closedir(folder);
}

FILE *vtkp_os_read_stream(const char *path)
{
    return fopen(path, "rb");
}

int vtkp_os_open(const char *path, enum vtkp_opening opening, int *descriptor)
{
    static const int flags[] = { [VTKP_TO_READ] = O_RDONLY | O_NONBLOCK,
                                 [VTKP_TO_UPDATE] = O_WRONLY,
                                 [VTKP_TO_TRUNCATE] = O_WRONLY | O_TRUNC,
                                 [VTKP_TO_CREATE] = O_WRONLY | O_CREAT | O_EXCL };
    *descriptor = open(path, flags[opening] | O_CLOEXEC | O_NOCTTY, 0666);
    return outcome(*descriptor);
}

int vtkp_os_create_replacement(const char *path, const char *model VTKP_UNUSED, int *descriptor)
{
    *descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return outcome(*descriptor);
}

/* The members of the new group were others, and those of the old group become others. So both
 * classes get only what both had. */
static mode_t mode_for_another_group(mode_t mode)
{
    mode_t common = mode >> 3 & mode & S_IRWXO;
    return (mode_t)((mode & S_IRWXU) | common << 3 | common);
}

/* The group comes first, so that its rights never go to another. The owner comes last, as only the
 * owner may set the rest. Not every file system has modes, so a failure to set one is no error. */
int vtkp_os_copy_access(int descriptor, const char *model, const struct vtkp_file_facts *facts,
                        const struct vtkp_allocator *allocator)
{
    struct stat made;
    if (fstat(descriptor, &made) != 0)
        return errno;
    bool has_same_group =
        made.st_gid == facts->group || fchown(descriptor, (uid_t)-1, facts->group) == 0;
    bool may_set_mode;
    int number = vtkp_copy_attributes(descriptor, model, has_same_group, allocator, &may_set_mode);
    if (number != 0)
        return number;
    mode_t mode = (mode_t)facts->permissions;
    if (may_set_mode)
        (void)fchmod(descriptor, has_same_group ? mode : mode_for_another_group(mode));
    bool has_same_owner =
        made.st_uid == facts->owner || fchown(descriptor, facts->owner, (gid_t)-1) == 0;
    /* This user could write the old file, and must not lose that right by becoming the owner. */
    if (!has_same_owner && !(mode & S_IWUSR) && fstat(descriptor, &made) == 0)
        (void)fchmod(descriptor, (made.st_mode & 0777) | S_IWUSR);
    return 0;
}

bool vtkp_os_can_seek(int descriptor)
{
#ifdef __APPLE__
    /* There /dev/stdout opens as a duplicate, which may append to what the file has already. */
    if (fcntl(descriptor, F_GETFL) & O_APPEND)
        return false;
#endif
    return lseek(descriptor, 0, SEEK_CUR) == 0;
}

static int count_moved(ssize_t count, size_t *done)
{
    *done = count < 0 ? 0 : (size_t)count;
    return count < 0 ? errno : 0;
}

int vtkp_os_read(int descriptor, void *bytes, size_t size, int64_t position, size_t *done)
{
    return count_moved(pread(descriptor, bytes, size, position), done);
}

int vtkp_os_write(int descriptor, const void *bytes, size_t size, int64_t position, size_t *done)
{
    return count_moved(position < 0 ? write(descriptor, bytes, size)
                                    : pwrite(descriptor, bytes, size, position),
                       done);
}

int vtkp_os_append_two(int descriptor, const void *first, size_t first_size, const void *second,
                       size_t second_size, size_t *done)
{
    const struct iovec runs[] = { { (void *)first, first_size }, { (void *)second, second_size } };
    return count_moved(writev(descriptor, runs, VTKP_COUNT_OF(runs)), done);
}

int vtkp_os_truncate(int descriptor, int64_t size)
{
    return outcome(ftruncate(descriptor, size));
}

#ifndef __APPLE__
/* EINVAL comes from what cannot be flushed, such as a FIFO. */
int vtkp_os_flush(int descriptor)
{
    return fsync(descriptor) != 0 && errno != EINVAL ? errno : 0;
}

int vtkp_os_flush_data(int descriptor)
{
#if defined(_POSIX_SYNCHRONIZED_IO) && _POSIX_SYNCHRONIZED_IO > 0
    return fdatasync(descriptor) != 0 && errno != EINVAL ? errno : 0;
#else
    return vtkp_os_flush(descriptor);
#endif
}
#endif

int vtkp_os_close(int descriptor)
{
    return close(descriptor) != 0 && errno != EINTR ? errno : 0;
}

void *vtkp_os_map(FILE *file, size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void vtkp_os_unmap(void *bytes, size_t size)
{
    (void)munmap(bytes, size);
}

int64_t vtkp_os_size_limit(void)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)INT64_MAX;
    return is_limited ? (int64_t)limit.rlim_cur : INT64_MAX;
}

#endif
