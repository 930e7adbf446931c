#define _GNU_SOURCE /* O_DIRECT, fallocate and sync_file_range */
#include "write_plain.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    PIECE = 2 << 20, /* The page cache has no larger folios. */
    SECTOR = 4096,
};

const char *const plain_names[PLAIN_STYLES] = { "plain write()", "plain write() in pieces",
                                                "plain write() past the cache" };

static bool write_all(int file, const uint8_t *bytes, int64_t size)
{
    for (int64_t done = 0, written; done < size; done += written)
        if ((written = write(file, bytes + done, (size_t)(size - done))) <= 0)
            return false;
    return true;
}

#ifdef __linux__
static bool write_in_pieces(int file, const struct sample *sample, bool syncs)
{
    (void)fallocate(file, FALLOC_FL_KEEP_SIZE, 0, sample->size);
    for (int64_t at = 0; at < sample->size; at += PIECE) {
        if (!write_all(file, sample->bytes + at, VTKP_MIN(sample->size - at, (int64_t)PIECE)))
            return false;
        if (syncs)
            (void)sync_file_range(file, at, PIECE, SYNC_FILE_RANGE_WRITE);
    }
    return true;
}

/* Only the whole sectors of the sample's memory are written, so up to 8 KiB are left out. */
static bool write_past_the_cache(int file, const struct sample *sample)
{
    int64_t lead = (int64_t)((0 - (uintptr_t)sample->bytes) % SECTOR);
    int64_t size = VTKP_MAX(sample->size - lead, 0) / SECTOR * SECTOR;
    (void)fallocate(file, 0, 0, size);
    return fcntl(file, F_SETFL, O_DIRECT) == 0 && write_all(file, sample->bytes + lead, size);
}
#else
static bool write_in_pieces(int file VTKP_UNUSED, const struct sample *sample VTKP_UNUSED,
                            bool syncs VTKP_UNUSED)
{
    errno = EINVAL;
    return false;
}

static bool write_past_the_cache(int file, const struct sample *sample)
{
    return write_in_pieces(file, sample, false);
}
#endif

bool write_plainly(const char *path, const struct sample *sample, enum plain_style style,
                   bool syncs)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0)
        die("%s: %s", path, strerror(errno));
    bool is_written = style == IN_ONE_CALL ? write_all(file, sample->bytes, sample->size)
                      : style == IN_PIECES ? write_in_pieces(file, sample, syncs)
                                           : write_past_the_cache(file, sample);
    if (is_written ? syncs && fsync(file) != 0 : style == IN_ONE_CALL || errno != EINVAL)
        die("%s: %s", path, strerror(errno));
    close(file);
    if (!is_written)
        (void)unlink(path);
    return is_written;
}
