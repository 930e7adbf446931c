/* An array as the point data of a .vti in memory. */
#include <stdlib.h>

#include "trial.h"
#include "write_case.h"

struct memory_file {
    vtkp_dataset *image;
    int64_t size, capacity;
    uint8_t bytes[];
};

static bool open_file(struct trial *trial)
{
    const vtkp_array array = view_of(trial->sample);
    int64_t capacity = 2 * trial->sample->size + (1 << 20);
    struct memory_file *file = trial->state = allocate(sizeof *file + (size_t)capacity);
    file->image = image_of(&array, 0);
    file->capacity = capacity;
    return true;
}

static int write_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    struct memory_file *file = user;
    if (position + size > file->capacity)
        return -1;
    memcpy(file->bytes + position, bytes, (size_t)size);
    file->size = VTKP_MAX(file->size, position + size);
    return 0;
}

static int append(void *user, const void *bytes, int64_t size)
{
    return write_at(user, bytes, size, ((struct memory_file *)user)->size);
}

static void encode(void *state)
{
    struct trial *trial = state;
    struct memory_file *file = trial->state;
    file->size = 0;
    check(trial->context, vtkp_write_callback(trial->context, file->image, append, write_at, file));
}

static bool finish(struct trial *trial)
{
    trial->stored_size = vtkp_report_int(trial->context, VTKP_REPORT_STORED_BYTES, 0);
    trial->file_size = ((struct memory_file *)trial->state)->size;
    return true;
}

static void decode(void *state)
{
    struct trial *trial = state;
    const struct memory_file *file = trial->state;
    const vtkp_array destination = view_of(&trial->restored);
    vtkp_reader *reader;
    check(trial->context,
          vtkp_reader_open_memory(trial->context, file->bytes, file->size, &reader));
    check(trial->context, vtkp_read_array(reader, 0, &destination));
    vtkp_reader_close(reader);
}

static void close_file(struct trial *trial)
{
    vtkp_dataset_destroy(((struct memory_file *)trial->state)->image);
    free(trial->state);
}

const struct format xml_format = { open_file, encode, NULL, finish, decode, close_file };
