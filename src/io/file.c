#include "io/file.h"

#include <errno.h>

#include "base/process.h"
#include "io/path.h"
#include "io/temporary.h"

#define FLUSHING "flush to the disk"

enum {
    /* Smaller files gain less from reserving space than the three calls cost. */
    LEAST_RESERVED = 1 << 20,
    /* Few calls, yet little is taken from a nearly full disk for a file that compresses well. */
    RESERVE_STEP = 64 << 20,
    /* A smaller file is written in about the time that one more flush would take. */
    LEAST_FLUSHED_EARLY = 16 << 20,
    /* This gets the disk going soon. While a flush lasts, steps add up to one larger one. */
    FLUSH_STEP = 2 << 20,
};

/* Creates, or links the unnamed file as, a temporary beside the final path. */
static int name_temporary(struct vtkp_file *file, bool creates_replacement)
{
    int number = EEXIST;
    for (uint32_t attempt = 0; number == EEXIST && attempt <= VTKP_MOST_NAME_ATTEMPTS; attempt++) {
        vtkp_name_temporary(&file->temporary, vtkp_text_of(&file->path), file->name_seed + attempt);
        VTKP_TRY(vtkp_buffer_status(&file->temporary, file->error));
        const char *name = vtkp_text_of(&file->temporary);
        if (file->staging == VTKP_UNNAMED)
            number = vtkp_os_give_name(file->descriptor, name);
        else if (creates_replacement)
            number = vtkp_os_create_replacement(name, vtkp_text_of(&file->path), &file->descriptor);
        else
            number = vtkp_os_open(name, VTKP_TO_CREATE, &file->descriptor);
    }
    VTKP_TRY(vtkp_check_system(file->error, number, "create the file"));
    file->staging = VTKP_NAMED;
    return VTKP_OK;
}

/* A link such as /dev/stdout may lead to a file that has no such name. On macOS it ends at the
 * number of a descriptor, which looks like the file itself. */
static bool is_name_of(const char *place, const char *path, struct vtkp_identity file)
{
    static const char descriptors[] = "/dev/fd/";
    bool is_descriptor =
        vtkp_starts_with(place, descriptors) && vtkp_folder_length(place) == strlen(descriptors);
    return !is_descriptor &&
           (strcmp(place, path) == 0 || vtkp_is_same_file(vtkp_identify(place), file));
}

static int open_file(struct vtkp_file *file, const char *path, bool is_shared)
{
    struct vtkp_file_facts old;
    int number = vtkp_os_examine(path, &old);
    bool exists = number == 0;
    VTKP_TRY(vtkp_check_system(file->error, number == ENOENT ? 0 : number, "create the file"));
    /* Renaming must replace what a link points to, and not the link. */
    VTKP_TRY(vtkp_follow_links(path, &file->path, file->error));
    const char *place = vtkp_text_of(&file->path);
    if (exists && (old.kind != VTKP_REGULAR_FILE || !is_name_of(place, path, old.identity))) {
        if (is_shared && old.kind != VTKP_FOLDER)
            return VTKP_FAIL(file->error, VTKP_ERROR_UNSUPPORTED,
                             "ranks can share only a regular file");
        return vtkp_check_system(
            file->error, vtkp_os_open(path, VTKP_TO_TRUNCATE, &file->descriptor), "open the file");
    }
    /* Renaming would pass over a file's write protection. */
    if (exists)
        VTKP_TRY(vtkp_check_system(file->error, vtkp_os_check_writable(path), "replace the file"));
    char folder[VTKP_LONGEST_PATH];
    if (!is_shared &&
        vtkp_os_open_unnamed(vtkp_folder_of(place, folder), exists, &file->descriptor))
        file->staging = VTKP_UNNAMED;
    else
        VTKP_TRY(name_temporary(file, exists));
    number = exists ? vtkp_os_copy_access(file->descriptor, place, &old, file->path.allocator) : 0;
    return number == ENOMEM ? VTKP_OUT_OF_MEMORY(file->error)
                            : vtkp_check_system(file->error, number, "keep the file's attributes");
}

static void reserve_ahead(struct vtkp_file *file, int64_t needed)
{
    if (!file->reserves || needed <= file->reserved || file->reserved >= file->size_bound)
        return;
    int64_t end = VTKP_MIN(needed + RESERVE_STEP, file->size_bound);
    /* If the disk is really full, the write will say so. */
    file->reserves = vtkp_os_reserve(file->descriptor, file->reserved, end - file->reserved);
    file->reserved = end;
}

static int begin(struct vtkp_file *file, const char *path, bool is_shared,
                 const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    *file = (struct vtkp_file){ .descriptor = -1,
                                .path.allocator = allocator,
                                .temporary.allocator = allocator,
                                .size_limit = INT64_MAX,
                                .name_seed = is_shared ? (uint32_t)vtkp_nanoseconds() : 0,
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
        file->size_limit = vtkp_os_size_limit();
        file->size_bound = VTKP_MIN(expected, file->size_limit);
        file->reserves =
            expected >= LEAST_RESERVED && vtkp_os_gains_from_reserving(file->descriptor);
    }
    return VTKP_OK;
}

int vtkp_write_all(int descriptor, const uint8_t *bytes, int64_t size, int64_t position)
{
    for (int64_t done = 0; done < size;) {
        size_t written, piece = (size_t)VTKP_MIN(size - done, (int64_t)VTKP_LARGEST_TRANSFER);
        int number = vtkp_os_write(descriptor, bytes + done, piece,
                                   position < 0 ? position : position + done, &written);
        if (written == 0 && number != EINTR)
            return number == 0 ? ENOSPC : number;
        done += (int64_t)written;
    }
    return 0;
}

/* After a short or interrupted call, the rest goes one run at a time. */
static int write_both(int descriptor, const uint8_t *first, size_t first_size,
                      const uint8_t *second, size_t second_size)
{
    size_t done = 0;
    if (first_size > 0 && second_size > 0 && first_size + second_size <= VTKP_LARGEST_TRANSFER) {
        int number = vtkp_os_append_two(descriptor, first, first_size, second, second_size, &done);
        if (number != 0 && number != EINTR)
            return number;
    }
    int number = 0;
    if (done < first_size)
        number = vtkp_write_all(descriptor, first + done, (int64_t)(first_size - done), -1);
    done -= VTKP_MIN(done, first_size);
    if (number == 0 && done < second_size)
        number = vtkp_write_all(descriptor, second + done, (int64_t)(second_size - done), -1);
    return number;
}

static int flush_early(struct vtkp_file *file)
{
    if (!file->flushes_early || file->size - file->flushed < FLUSH_STEP)
        return 0;
    file->flushed = file->size;
    return vtkp_request_flush(&file->flusher, file->descriptor);
}

static int append_two(void *user, const void *first, size_t first_size, const void *second,
                      size_t second_size)
{
    struct vtkp_file *file = user;
    int64_t size = (int64_t)(first_size + second_size);
    if (size > file->size_limit - file->size)
        return EFBIG;
    file->size += size;
    reserve_ahead(file, file->size);
    int number = write_both(file->descriptor, first, first_size, second, second_size);
    return number != 0 ? number : flush_early(file);
}

static int append_to_file(void *user, const void *bytes, int64_t size)
{
    return append_two(user, bytes, (size_t)size, NULL, 0);
}

static int write_into_file(void *user, const void *bytes, int64_t size, int64_t position)
{
    return vtkp_write_all(((struct vtkp_file *)user)->descriptor, bytes, size, position);
}

struct vtkp_target vtkp_file_target(struct vtkp_file *file, bool will_sync)
{
    if (file->staging == VTKP_WRITTEN_THROUGH)
        return (struct vtkp_target){ append_to_file,
                                     vtkp_os_can_seek(file->descriptor) ? write_into_file : NULL,
                                     .user = file };
    file->flushes_early = will_sync && file->size_bound >= LEAST_FLUSHED_EARLY;
    return (struct vtkp_target){ append_to_file, write_into_file, file, append_two };
}

static int flush_to_disk(int descriptor, struct vtkp_error *error)
{
    return vtkp_check_system(error, vtkp_os_flush(descriptor), FLUSHING);
}

int vtkp_close_written(int descriptor, int status, bool sync, struct vtkp_error *error)
{
    if (status == VTKP_OK && sync)
        status = flush_to_disk(descriptor, error);
    int number = vtkp_os_close(descriptor);
    return status == VTKP_OK ? vtkp_check_system(error, number, "write") : status;
}

int vtkp_file_complete(struct vtkp_file *file, bool sync)
{
    if (file->descriptor < 0)
        return VTKP_OK;
    VTKP_TRY(vtkp_check_system(file->error, vtkp_stop_flusher(&file->flusher), FLUSHING));
    if (file->reserved > file->size)
        VTKP_TRY(vtkp_check_system(file->error, vtkp_os_truncate(file->descriptor, file->size),
                                   "give back reserved space"));
    if (sync)
        VTKP_TRY(flush_to_disk(file->descriptor, file->error));
    if (file->staging == VTKP_UNNAMED)
        VTKP_TRY(name_temporary(file, false));
    int status = vtkp_close_written(file->descriptor, VTKP_OK, false, file->error);
    file->descriptor = -1;
    return status;
}

static int put_in_place(const struct vtkp_file *file, int status, bool sync)
{
    const char *temporary = vtkp_text_of(&file->temporary), *path = vtkp_text_of(&file->path);
    if (status == VTKP_OK)
        status = vtkp_check_system(file->error, vtkp_os_rename(temporary, path),
                                   "put the file in place");
    if (status != VTKP_OK)
        vtkp_os_remove_file(temporary);
    if (status != VTKP_OK || !sync)
        return status;
    char folder[VTKP_LONGEST_PATH];
    return vtkp_check_system(file->error, vtkp_os_flush_folder(vtkp_folder_of(path, folder)),
                             "flush the folder, although the file is in place");
}

void vtkp_file_abandon(struct vtkp_file *file)
{
    vtkp_buffer_free(&file->path);
    vtkp_buffer_free(&file->temporary);
}

int vtkp_file_finish(struct vtkp_file *file, int status, bool sync)
{
    if (status == VTKP_OK)
        status = vtkp_file_complete(file, sync);
    (void)vtkp_stop_flusher(&file->flusher);
    if (file->descriptor >= 0)
        (void)vtkp_os_close(file->descriptor);
    if (file->staging == VTKP_NAMED)
        status = put_in_place(file, status, sync);
    vtkp_file_abandon(file);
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
    int descriptor;
    VTKP_TRY(
        vtkp_check_system(error, vtkp_os_open(path, VTKP_TO_UPDATE, &descriptor), "open the file"));
    int number = (int64_t)size > vtkp_os_size_limit() - position
                     ? EFBIG
                     : vtkp_write_all(descriptor, bytes, (int64_t)size, position);
    return vtkp_close_written(descriptor, vtkp_check_system(error, number, "write"), sync, error);
}
