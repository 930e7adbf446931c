#include "io/input.h"

#include <errno.h>

#include "base/process.h"

/* These naps outlast a tick of the clock that dates files, which has 1 to 16 ms. */
enum { MOST_NAPS = 50 };

struct vtkp_input vtkp_memory_input(const void *bytes, int64_t size)
{
    return (struct vtkp_input){ size > 0 ? bytes : "", size, .descriptor = -1 };
}

int vtkp_open_input(struct vtkp_input *input, const char *path, struct vtkp_error *error)
{
    *input = (struct vtkp_input){ .descriptor = -1 };
    struct vtkp_file_facts facts;
    VTKP_TRY(vtkp_check_system(error, vtkp_os_open(path, VTKP_TO_READ, &input->descriptor),
                               "open the file"));
    VTKP_TRY(
        vtkp_check_system(error, vtkp_os_examine_open(input->descriptor, &facts), "open the file"));
    if (facts.kind != VTKP_REGULAR_FILE)
        return VTKP_FAIL(error, VTKP_ERROR_IO, "cannot read: it is %s",
                         facts.kind == VTKP_FOLDER ? "a folder" : "not a regular file");
    input->size = facts.size;
    input->identity = facts.identity;
    input->modified = facts.modified;
    return VTKP_OK;
}

void vtkp_close_input(struct vtkp_input *input)
{
    if (input->descriptor >= 0)
        (void)vtkp_os_close(input->descriptor);
    input->descriptor = -1;
}

/* A new file may get the number of one that is gone, so only its time tells them apart. */
void vtkp_set_input_aside(struct vtkp_input *input)
{
    for (int nap = 0; nap < MOST_NAPS && input->modified == vtkp_os_file_time(); nap++)
        vtkp_nap();
    vtkp_close_input(input);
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

static bool is_within(const struct vtkp_input *input, int64_t position, size_t size)
{
    return position >= 0 && position <= input->size && size <= (uint64_t)(input->size - position);
}

int vtkp_read_at_least(int descriptor, int64_t position, size_t needed, size_t capacity,
                       uint8_t *to)
{
    for (size_t done = 0; done < needed;) {
        size_t count;
        int number = vtkp_os_read(descriptor, to + done,
                                  VTKP_MIN(capacity - done, (size_t)VTKP_LARGEST_TRANSFER),
                                  position + (int64_t)done, &count);
        if (count == 0 && number != EINTR)
            return number == 0 ? VTKP_PAST_THE_END : number;
        done += count;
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
    uint8_t *copy = vtkp_buffer_reuse(scratch, size);
    *bytes = copy;
    return copy ? vtkp_read_input(input, position, size, copy) : ENOMEM;
}

int vtkp_input_status(int result, struct vtkp_error *error)
{
    if (result == VTKP_PAST_THE_END)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the file is cut short");
    if (result == ENOMEM)
        return VTKP_OUT_OF_MEMORY(error);
    return vtkp_check_system(error, result, "read");
}

void vtkp_read_ahead(const struct vtkp_input *input, int64_t position, int64_t size)
{
    if (!input->memory)
        vtkp_os_read_ahead(input->descriptor, position, size);
}
