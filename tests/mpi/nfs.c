/* Shared files on an imitation of Linux's NFS client. The linker routes the calls through here. */
#include "ranks.h"
#include "wrapped.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PAGE = 4096 };

static struct client {
    bool is_mounted, hides_its_type;
    int locks_granted;           /* After so many it has no more, unless this is negative. */
    int writes_until_over_quota; /* The error comes with the next flush, or is lost by unlocking. */
    bool has_pending_error;
    int shared; /* the descriptor that was last opened on an existing temporary */
    char temporary[4096];
    struct flock held;
    int requests, locked_writes, synchronous_writes;
} client;

WRAPPED(int, open64, (const char *path, int flags, mode_t mode))
{
    int file = real_open64(path, flags, mode);
    if (strstr(path, ".tmp") && !(flags & O_CREAT)) {
        (void)snprintf(client.temporary, sizeof client.temporary, "%s", path);
        client.shared = file;
    } else if (file == client.shared) {
        client.shared = -1;
    }
    return file;
}

WRAPPED(int, fstatfs64, (int file, struct statfs *system))
{
    int result = real_fstatfs64(file, system);
    system->f_type = client.is_mounted && !client.hides_its_type ? NFS_SUPER_MAGIC : TMPFS_MAGIC;
    errno = EIO;
    return client.hides_its_type ? -1 : result;
}

/* Every third request is interrupted by a signal. */
WRAPPED(int, fcntl64, (int file, int command, void *argument))
{
    if (command != F_SETLKW)
        return real_fcntl64(file, command, argument);
    const struct flock *range = argument;
    errno = ++client.requests % 3 == 0 ? EINTR : ENOLCK;
    if (errno == EINTR || (range->l_type != F_UNLCK && client.locks_granted-- == 0))
        return -1;
    assert_true(range->l_whence == SEEK_SET && range->l_len > 0);
    if (range->l_type == F_UNLCK) {
        assert_true(range->l_start == client.held.l_start && range->l_len == client.held.l_len);
        client.held.l_len = 0;
        client.has_pending_error = false;
    } else {
        assert_true(range->l_type == F_WRLCK && client.held.l_len == 0);
        client.held = *range;
    }
    /* No rank ever has to wait for another's range. */
    assert_int_equal(real_fcntl64(file, F_SETLK, argument), 0);
    return 0;
}

/* An unguarded write takes the rest of its first page along, as zeros. */
WRAPPED(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t position))
{
    static const char stale[PAGE];
    if (!client.is_mounted || file != client.shared)
        return real_pwrite64(file, bytes, size, position);
    if (client.held.l_start == position && client.held.l_len == (off_t)size)
        client.locked_writes++;
    else if (real_fcntl64(file, F_GETFL, NULL) & O_DSYNC)
        client.synchronous_writes++;
    else
        (void)real_pwrite64(file, stale, (size_t)position % PAGE, position / PAGE * PAGE);
    client.has_pending_error |= --client.writes_until_over_quota == 0;
    return real_pwrite64(file, bytes, size, position);
}

WRAPPED(int, fsync, (int file VTKP_UNUSED))
{
    bool fails = client.has_pending_error;
    client.has_pending_error = false;
    errno = EDQUOT;
    return fails ? -1 : 0;
}

static const struct {
    const char *path, *options;
} jobs[] = {
    { "out.vtu", "codec=none" },
    { "out.vtu", "codec=fast mpi-schedule=predicted" },
#if VTKP_HAVE_HDF5
    { "out.vtkhdf", "mpi-schedule=exact" },
#endif
    { "run.pvd", "mode=async" },
};

static int write_with(struct client behaviour, size_t job)
{
    client = behaviour;
    client.shared = -1;
    ASSERT_OK(vtkp_set_options(context, jobs[job].options));
    int status = write_or_add_step(noisy_piece(3000, "p"), jobs[job].path);
    assert_int_equal(client.held.l_len, 0);
    return status;
}

/* Each job must give the files that it gives on a local disk, where it takes no locks. */
static void write_all_jobs(struct client behaviour, bool locks, bool is_synchronous)
{
    for (size_t job = 0; job < VTKP_COUNT_OF(jobs); job++) {
        ASSERT_OK(write_with((struct client){ .is_mounted = false }, job));
        assert_int_equal(client.requests, 0);
        uint64_t local = digest_of_folder();
        ASSERT_OK(write_with(behaviour, job));
        assert_int_equal(digest_of_folder(), local);
        assert_int_equal(client.locked_writes > 0, locks);
        assert_true(rank > 0 || (client.synchronous_writes > 0) == is_synchronous);
    }
}

TEST(each_write_locks_just_its_range)
{
    write_all_jobs((struct client){ true, .locks_granted = -1 }, true, false);
    write_all_jobs((struct client){ true, .hides_its_type = true, -1 }, true, false);
}

TEST(without_locks_the_writes_are_synchronous)
{
    write_all_jobs((struct client){ true, .locks_granted = 0 }, false, true);
    write_all_jobs((struct client){ true, .locks_granted = 1 }, true, true);
}

TEST(unlocking_hides_no_error)
{
    for (size_t job = 0; job < VTKP_COUNT_OF(jobs); job++) {
        const struct client over_quota = { true, .locks_granted = -1,
                                           .writes_until_over_quota = rank == ranks - 1 };
        ASSERT_FAILS(write_with(over_quota, job), VTKP_ERROR_IO, strerror(EDQUOT));
    }
}

/* Other nodes cache which file a name leads to, and would write into the earlier one. */
TEST(a_temporary_name_is_not_used_again)
{
    ASSERT_OK(write_with((struct client){ .is_mounted = false }, 0));
    const struct client first = client;
    ASSERT_OK(write_with((struct client){ .is_mounted = false }, 0));
    assert_string_not_equal(client.temporary, first.temporary);
}

RUN_TOGETHER(TOGETHER(each_write_locks_just_its_range),
             TOGETHER(without_locks_the_writes_are_synchronous), TOGETHER(unlocking_hides_no_error),
             TOGETHER(a_temporary_name_is_not_used_again))
