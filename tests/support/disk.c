#define _GNU_SOURCE /* O_TMPFILE */
#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "wrapped.h"

struct disk disk;

static bool strikes(enum call call)
{
    bool is_for_writes = disk.fault != FULL && disk.fault != KILL;
    if ((is_for_writes && call != WRITING) || --disk.calls_left != 0)
        return false;
    if (disk.fault == KILL)
        (void)raise(SIGKILL);
    disk.faults[call]++;
    errno = disk.fault == INTERRUPTED ? EINTR : disk.has_quota ? EDQUOT : ENOSPC;
    return true;
}

/* Gives false if the write is to fail. */
static bool admits(size_t *size)
{
    if (disk.is_full) {
        disk.is_full = false;
        errno = ENOSPC;
        return false;
    }
    if (strikes(WRITING)) {
        if (disk.fault == FULL || disk.fault == INTERRUPTED)
            return false;
        disk.is_full = disk.fault == SHORT_THEN_FULL;
        *size = (*size + !disk.is_full) / 2;
    }
    disk.bytes_written += (int64_t)*size;
    return true;
}

WRAPPED(int, open64, (const char *path, int flags, mode_t mode))
{
    errno = EOPNOTSUPP;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return disk.lacks_unnamed_files ? -1 : real_open64(path, flags, mode);
    return strikes(OPENING) ? -1 : real_open64(path, flags, mode);
}

static ssize_t note_append(int file, ssize_t result)
{
    if (result > 0)
        disk.unaligned_appends += lseek(file, 0, SEEK_CUR) % (64 << 10) != 0;
    return result;
}

WRAPPED(ssize_t, write, (int file, const void *bytes, size_t size))
{
    return admits(&size) ? note_append(file, real_write(file, bytes, size)) : -1;
}

/* The library gives two runs. A short write may end in either of them. */
WRAPPED(ssize_t, writev, (int file, const struct iovec *runs, int count))
{
    assert_int_equal(count, 2);
    size_t size = runs[0].iov_len + runs[1].iov_len;
    if (!admits(&size))
        return -1;
    size_t first = VTKP_MIN(size, runs[0].iov_len);
    const struct iovec admitted[] = { { runs[0].iov_base, first },
                                      { runs[1].iov_base, size - first } };
    return note_append(file, real_writev(file, admitted, count));
}

WRAPPED(int, fallocate64, (int file, int mode, off_t position, off_t size))
{
    errno = disk.reserve_error;
    return disk.reserve_error != 0 ? -1 : real_fallocate64(file, mode, position, size);
}

WRAPPED(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t position))
{
    return admits(&size) ? real_pwrite64(file, bytes, size, position) : -1;
}

WRAPPED(int, ftruncate64, (int file, off_t size))
{
    return strikes(TRUNCATING) ? -1 : real_ftruncate64(file, size);
}

WRAPPED(int, fsync, (int file VTKP_UNUSED))
{
    return strikes(FLUSHING) ? -1 : 0;
}

/* Like Linux, it reports a lost write once, and not again to a later flush. */
WRAPPED(int, fdatasync, (int file))
{
    disk.early_flushes_under_way++;
    bool is_first = disk.early_flushes++ == 0;
    if (is_first && disk.delays_early_flush)
        nanosleep(&(struct timespec){ .tv_nsec = 100000000 }, NULL);
    int number = lseek(file, 0, SEEK_CUR) < 0 ? errno : is_first ? disk.early_flush_error : 0;
    disk.early_flushes_under_way--;
    errno = number;
    return number != 0 ? -1 : 0;
}

WRAPPED(int, linkat, (int from_folder, const char *from, int to_folder, const char *to, int flags))
{
    errno = EPERM;
    if (disk.lacks_hard_links)
        return -1;
    return strikes(LINKING) ? -1 : real_linkat(from_folder, from, to_folder, to, flags);
}

/* Closing what was only read cannot lose anything. */
WRAPPED(int, close, (int file))
{
    bool was_written = (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return real_close(file) != 0 || (was_written && strikes(CLOSING)) ? -1 : 0;
}

WRAPPED(int, rename, (const char *from, const char *to))
{
    return strikes(RENAMING) ? -1 : real_rename(from, to);
}

WRAPPED(int, fcntl64, (int file, int command, void *argument))
{
    if (command != F_OFD_SETLK || disk.lock_error == 0)
        return real_fcntl64(file, command, argument);
    errno = disk.lock_error;
    return -1;
}

WRAPPED(int, mkdir, (const char *path, mode_t mode))
{
    return strikes(OPENING) ? -1 : real_mkdir(path, mode);
}

/* A file that cannot be removed is only left over, so nothing but a kill strikes here. */
WRAPPED(int, unlink, (const char *path))
{
    return disk.fault == KILL && strikes(RENAMING) ? -1 : real_unlink(path);
}

int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 64; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}
