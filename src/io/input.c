#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Some systems refuse a single read of 2 GiB. */
    LARGEST_READ = 1 << 30,
    /* Linux cuts longer advice down to what the disk takes at once. */
    LONGEST_ADVICE = 512 << 10,
};

struct vtkp_input vtkp_memory_input(const void *bytes, int64_t size)
{
    return (struct vtkp_input){ size > 0 ? bytes : "", size, .descriptor = -1 };
}

int vtkp_open_input(struct vtkp_input *input, const char *path, struct vtkp_error *error)
{
    /* Without O_NONBLOCK, an index that names a FIFO would hang here. */
    *input = (struct vtkp_input){ .descriptor =
                                      open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) };
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return VTKP_FAIL_SYSTEM(error, errno, "open the file");
    if (!S_ISREG(status.st_mode))
        return VTKP_FAIL(error, VTKP_ERROR_IO, "cannot read: it is %s",
                         S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    input->size = status.st_size;
    input->identity = (struct vtkp_identity){ status.st_dev, status.st_ino };
    input->modified = status.st_mtime;
    return VTKP_OK;
}

void vtkp_close_input(struct vtkp_input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
}

int vtkp_reopen_input(struct vtkp_input *input, const char *path, struct vtkp_error *error)
{
    struct vtkp_input now;
    int status = vtkp_open_input(&now, path, error);
    if (status == VTKP_OK && (now.size != input->size || now.modified != input->modified ||
                              now.identity.inode != input->identity.inode))
        status = VTKP_FAIL(error, VTKP_ERROR_IO, "the file has changed since it was opened");
    if (status == VTKP_OK)
        *input = now;
    else
        vtkp_close_input(&now);
    return status;
}

struct vtkp_identity vtkp_identify(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (struct vtkp_identity){ status.st_dev, status.st_ino }
                                    : (struct vtkp_identity){ 0, 0 };
}

static bool is_within(const struct vtkp_input *input, int64_t position, size_t size)
{
    return position >= 0 && position <= input->size && size <= (uint64_t)(input->size - position);
}

int vtkp_read_at_least(int descriptor, int64_t position, size_t needed, size_t room, uint8_t *to)
{
    for (size_t done = 0; done < needed;) {
        ssize_t count = pread(descriptor, to + done, VTKP_MIN(room - done, (size_t)LARGEST_READ),
                              position + (int64_t)done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? VTKP_PAST_THE_END : errno;
    }
    return 0;
}

int vtkp_read_input(const struct vtkp_input *input, int64_t position, size_t size, void *to)
{
    if (!is_within(input, position, size))
        return VTKP_PAST_THE_END;
    if (!input->memory)
        return vtkp_read_at_least(input->descriptor, position, size, size, to);
    memcpy(to, input->memory + position, size);
    return 0;
}

int vtkp_fetch_input(const struct vtkp_input *input, int64_t position, size_t size,
                     struct vtkp_buffer *scratch, const uint8_t **bytes)
{
    if (!is_within(input, position, size))
        return VTKP_PAST_THE_END;
    if (input->memory) {
        *bytes = input->memory + position;
        return 0;
    }
    uint8_t *room = vtkp_buffer_reuse(scratch, size);
    *bytes = room;
    return room ? vtkp_read_input(input, position, size, room) : ENOMEM;
}

int vtkp_input_status(int result, struct vtkp_error *error)
{
    if (result == VTKP_PAST_THE_END)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the file is cut short");
    if (result == ENOMEM)
        return VTKP_OUT_OF_MEMORY(error);
    return result == 0 ? VTKP_OK : VTKP_FAIL_SYSTEM(error, result, "read");
}

void vtkp_read_ahead(const struct vtkp_input *input, int64_t position, int64_t size)
{
#ifdef POSIX_FADV_WILLNEED
    for (int64_t done = 0; !input->memory && done < size; done += LONGEST_ADVICE)
        (void)posix_fadvise(input->descriptor, position + done,
                            VTKP_MIN(size - done, LONGEST_ADVICE), POSIX_FADV_WILLNEED);
#endif
}
