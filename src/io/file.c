#define _GNU_SOURCE /* O_TMPFILE and fallocate, where they exist */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include "io/path.h"

enum {
    LONGEST_PATH = 4096,
    MOST_LINKS = 40, /* as in Linux */
    MOST_NAME_ATTEMPTS = 10000,
    /* Some systems refuse a single write of 2 GiB. */
    LARGEST_WRITE = 1 << 30,
    /* Smaller files gain less from reserving space than the three calls cost. */
    LEAST_RESERVED = 1 << 20,
    /* Few calls, yet little is taken from a nearly full disk for a file that compresses well. */
    RESERVE_STEP = 64 << 20,
};

static char *text_of(const struct vtkp_buffer *buffer)
{
    return (char *)buffer->bytes;
}

/* Renaming must replace what a link points to, and not the link. */
static int follow_links(struct vtkp_file *file, const char *path)
{
    vtkp_print(&file->path, "%s", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        VTKP_TRY(vtkp_buffer_status(&file->path, file->error));
        char target[LONGEST_PATH];
        ssize_t length = readlink(text_of(&file->path), target, sizeof target);
        if (length <= 0)
            return VTKP_OK;
        file->path.size = target[0] == '/' ? 0 : vtkp_folder_length(text_of(&file->path));
        vtkp_print(&file->path, "%.*s", (int)length, target);
    }
    return VTKP_FAIL_SYSTEM(file->error, ELOOP, "create the file");
}

static int open_folder(const struct vtkp_file *file, int flags)
{
    char folder[LONGEST_PATH + 2];
    size_t length = VTKP_MIN(vtkp_folder_length(text_of(&file->path)), (size_t)LONGEST_PATH);
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)length, text_of(&file->path));
    return open(folder, flags | O_CLOEXEC, 0666);
}

#define DESCRIPTOR_FOLDER "/proc/self/fd"

/* A file without a name leaves nothing behind even if the process is killed. */
static bool open_unnamed(struct vtkp_file *file)
{
#ifdef O_TMPFILE
    if (access(DESCRIPTOR_FOLDER, X_OK) == 0)
        file->descriptor = open_folder(file, O_TMPFILE | O_WRONLY);
#endif
    return file->descriptor >= 0;
}

static bool claim_name(struct vtkp_file *file)
{
    const char *name = text_of(&file->temporary);
    if (file->staging != VTKP_UNNAMED) {
        file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        return file->descriptor >= 0;
    }
    char source[sizeof DESCRIPTOR_FOLDER + 16];
    (void)snprintf(source, sizeof source, DESCRIPTOR_FOLDER "/%d", file->descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Creates, or links the unnamed file as, a temporary beside the final path. */
static int name_temporary(struct vtkp_file *file)
{
    /* Ranks on different nodes may share a process id, but not the name that they are writing. */
    uint32_t hash = 0;
    for (size_t i = 0; i < file->path.size; i++)
        hash = hash * 31 + file->path.bytes[i];
    for (uint32_t attempt = 0;; attempt++) {
        file->temporary.size = 0;
        vtkp_append(&file->temporary, file->path.bytes, vtkp_folder_length(text_of(&file->path)));
        vtkp_print(&file->temporary, ".vtkpress-%ld-%" PRIx32 ".tmp", (long)getpid(),
                   hash + attempt);
        VTKP_TRY(vtkp_buffer_status(&file->temporary, file->error));
        if (claim_name(file))
            break;
        if (errno != EEXIST || attempt == MOST_NAME_ATTEMPTS)
            return VTKP_FAIL_SYSTEM(file->error, errno, "create the file");
    }
    file->staging = VTKP_NAMED;
    return VTKP_OK;
}

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
           status.st_ino == other->st_ino;
}

static int open_file(struct vtkp_file *file, const char *path, bool is_shared)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return VTKP_FAIL_SYSTEM(file->error, errno, "create the file");
    VTKP_TRY(follow_links(file, path));
    if (exists && !(S_ISREG(old.st_mode) && is_same_file(text_of(&file->path), &old))) {
        if (is_shared && !S_ISDIR(old.st_mode))
            return VTKP_FAIL(file->error, VTKP_ERROR_UNSUPPORTED,
                             "ranks can share only a regular file");
        file->descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
        return file->descriptor >= 0 ? VTKP_OK
                                     : VTKP_FAIL_SYSTEM(file->error, errno, "open the file");
    }
    /* Renaming would pass over a file's write protection. */
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return VTKP_FAIL_SYSTEM(file->error, errno, "replace the file");
    if (!is_shared && open_unnamed(file))
        file->staging = VTKP_UNNAMED;
    else
        VTKP_TRY(name_temporary(file));
    if (exists) /* not every file system has modes, so a failure does not count */
        (void)fchmod(file->descriptor, old.st_mode & 0777);
    return VTKP_OK;
}

/* ext4 writes faster into reserved space, and renames such a file over an old one without first
 * starting to flush it. Other file systems lose: tmpfs pays twice, btrfs stops compressing. */
static bool gains_from_reserving(int descriptor)
{
#ifdef __linux__
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == EXT4_SUPER_MAGIC;
#else
    (void)descriptor;
    return false;
#endif
}

static void reserve_ahead(struct vtkp_file *file, int64_t needed)
{
    if (needed <= file->reserved || file->reserved >= file->expected)
        return;
    int64_t end = VTKP_MIN(needed + RESERVE_STEP, file->expected);
#ifdef __linux__
    /* If the disk is really full, the write will say so. */
    if (fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, file->reserved, end - file->reserved) != 0)
        file->expected = 0;
#endif
    file->reserved = end;
}

int64_t vtkp_size_limit(void)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)INT64_MAX;
    return is_limited ? (int64_t)limit.rlim_cur : INT64_MAX;
}

static int begin(struct vtkp_file *file, const char *path, bool is_shared,
                 const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    *file = (struct vtkp_file){ .descriptor = -1,
                                .path.allocator = allocator,
                                .temporary.allocator = allocator,
                                .size_limit = INT64_MAX,
                                .error = error };
    int status = open_file(file, path, is_shared);
    return status == VTKP_OK ? status : vtkp_file_finish(file, status, false);
}

int vtkp_file_begin_shared(struct vtkp_file *file, const char *path,
                           const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    return begin(file, path, true, allocator, error);
}

int vtkp_file_begin(struct vtkp_file *file, const char *path, int64_t expected,
                    const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    VTKP_TRY(begin(file, path, false, allocator, error));
    if (file->staging != VTKP_WRITTEN_THROUGH) {
        file->size_limit = vtkp_size_limit();
        if (expected >= LEAST_RESERVED && gains_from_reserving(file->descriptor))
            file->expected = VTKP_MIN(expected, file->size_limit);
    }
    return VTKP_OK;
}

/* A negative position appends. Returns an errno value. */
static int write_all(int descriptor, const uint8_t *bytes, int64_t size, int64_t position)
{
    for (int64_t done = 0; done < size;) {
        size_t piece = (size_t)VTKP_MIN(size - done, (int64_t)LARGEST_WRITE);
        ssize_t written = position < 0 ? write(descriptor, bytes + done, piece)
                                       : pwrite(descriptor, bytes + done, piece, position + done);
        if (written > 0)
            done += written;
        else if (written == 0 || errno != EINTR)
            return written == 0 ? ENOSPC : errno;
    }
    return 0;
}

static int append_to_file(void *user, const void *bytes, int64_t size)
{
    struct vtkp_file *file = user;
    if (size > file->size_limit - file->size)
        return EFBIG;
    file->size += size;
    reserve_ahead(file, file->size);
    return write_all(file->descriptor, bytes, size, -1);
}

static int write_into_file(void *user, const void *bytes, int64_t size, int64_t position)
{
    return write_all(((struct vtkp_file *)user)->descriptor, bytes, size, position);
}

struct vtkp_target vtkp_file_target(struct vtkp_file *file)
{
    bool can_seek =
        file->staging != VTKP_WRITTEN_THROUGH || lseek(file->descriptor, 0, SEEK_CUR) == 0;
    return (struct vtkp_target){ append_to_file, can_seek ? write_into_file : NULL, file };
}

/* EINVAL comes from what cannot be flushed, such as a FIFO. */
static int flush_to_disk(int descriptor, struct vtkp_error *error)
{
    if (fsync(descriptor) != 0 && errno != EINVAL)
        return VTKP_FAIL_SYSTEM(error, errno, "flush to the disk");
    return VTKP_OK;
}

/* Network file systems report a full disk as late as this. */
static int close_written(int descriptor, int status, struct vtkp_error *error)
{
    if (close(descriptor) != 0 && errno != EINTR && status == VTKP_OK)
        return VTKP_FAIL_SYSTEM(error, errno, "write");
    return status;
}

int vtkp_file_complete(struct vtkp_file *file, bool sync)
{
    if (file->reserved > file->size && ftruncate(file->descriptor, file->size) != 0)
        return VTKP_FAIL_SYSTEM(file->error, errno, "give back reserved space");
    file->reserved = 0;
    if (sync)
        VTKP_TRY(flush_to_disk(file->descriptor, file->error));
    return file->staging == VTKP_UNNAMED ? name_temporary(file) : VTKP_OK;
}

static int flush_folder(struct vtkp_file *file)
{
    int folder = open_folder(file, O_RDONLY);
    if (folder < 0)
        return VTKP_FAIL_SYSTEM(file->error, errno, "flush the folder to the disk");
    return close_written(folder, flush_to_disk(folder, file->error), file->error);
}

int vtkp_file_finish(struct vtkp_file *file, int status, bool sync)
{
    if (status == VTKP_OK)
        status = vtkp_file_complete(file, sync);
    if (file->descriptor >= 0)
        status = close_written(file->descriptor, status, file->error);
    if (file->staging == VTKP_NAMED) {
        if (status == VTKP_OK && rename(text_of(&file->temporary), text_of(&file->path)) != 0)
            status = VTKP_FAIL_SYSTEM(file->error, errno, "put the file in place");
        if (status != VTKP_OK)
            unlink(text_of(&file->temporary));
        else if (sync)
            status = flush_folder(file);
    }
    vtkp_buffer_free(&file->path);
    vtkp_buffer_free(&file->temporary);
    return status;
}

int vtkp_stage_text(struct vtkp_file *file, const char *path, const struct vtkp_buffer *text,
                    struct vtkp_error *error)
{
    VTKP_TRY(vtkp_buffer_status(text, error));
    VTKP_TRY(vtkp_file_begin(file, path, 0, text->allocator, error));
    int number = append_to_file(file, text->bytes, (int64_t)text->size);
    return number == 0 ? VTKP_OK
                       : vtkp_file_finish(file, VTKP_FAIL_SYSTEM(error, number, "write"), false);
}

int vtkp_save_text(const char *path, const struct vtkp_buffer *text, bool sync,
                   struct vtkp_error *error)
{
    struct vtkp_file file;
    VTKP_TRY(vtkp_stage_text(&file, path, text, error));
    return vtkp_file_finish(&file, VTKP_OK, sync);
}

int vtkp_overwrite(const char *path, const void *bytes, size_t size, int64_t position, bool sync,
                   struct vtkp_error *error)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return VTKP_FAIL_SYSTEM(error, errno, "open the file");
    int number = (int64_t)size > vtkp_size_limit() - position
                     ? EFBIG
                     : write_all(descriptor, bytes, (int64_t)size, position);
    int status = number == 0 ? VTKP_OK : VTKP_FAIL_SYSTEM(error, number, "write");
    if (status == VTKP_OK && sync)
        status = flush_to_disk(descriptor, error);
    return close_written(descriptor, status, error);
}

int vtkp_check_exists(const char *path, struct vtkp_error *error)
{
    return access(path, F_OK) == 0 ? VTKP_OK : VTKP_FAIL_SYSTEM(error, errno, "find the file");
}

int vtkp_absolute_path(const char *path, struct vtkp_buffer *absolute, struct vtkp_error *error)
{
    char folder[LONGEST_PATH];
    if (path[0] != '/' && getcwd(folder, sizeof folder))
        vtkp_print(absolute, "%s/", folder);
    vtkp_print(absolute, "%s", path);
    return vtkp_buffer_status(absolute, error);
}

int vtkp_make_folder(const char *path, struct vtkp_error *error)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST
               ? VTKP_OK
               : VTKP_FAIL_SYSTEM(error, errno, "create the folder");
}

void vtkp_remove_empty_folder(const char *path)
{
    (void)rmdir(path);
}
