#include "write/publication.h"

#include <errno.h>
#include <stdio.h>

#include "base/process.h"
#include "io/path.h"

/* A second name is this, the extension of the index, a number and the file's name. */
#define HIDDEN ".vtkpress-"

struct staged_file {
    struct vtkp_file file;
    const char *path;
    const char *second_name; /* It is NULL unless there is such a link. */
};

static struct staged_file *files_of(const struct vtkp_publication *publication, size_t *count)
{
    *count = publication->files.size / sizeof(struct staged_file);
    return (struct staged_file *)(void *)publication->files.bytes;
}

int vtkp_add_to_publication(struct vtkp_publication *publication, struct vtkp_file *file,
                            const char *path, int status, bool sync)
{
    if (status == VTKP_OK)
        status = vtkp_file_complete(file, sync);
    if (status != VTKP_OK)
        return vtkp_file_finish(file, status, false);
    const struct staged_file staged = { *file, vtkp_arena_string(&publication->paths, path), NULL };
    if (!staged.path || !vtkp_buffer_reserve(&publication->files, sizeof staged))
        return vtkp_file_finish(file, VTKP_OUT_OF_MEMORY(file->error), false);
    vtkp_append(&publication->files, &staged, sizeof staged);
    return VTKP_OK;
}

static const char *folder_of_index(const char *index, char folder[VTKP_LONGEST_PATH])
{
    (void)snprintf(folder, VTKP_LONGEST_PATH, "%.*s", (int)(vtkp_extension(index) - 1 - index),
                   index);
    return folder;
}

int vtkp_make_folder_of_index(const char *index, struct vtkp_error *error)
{
    char folder[VTKP_LONGEST_PATH];
    if (strlen(index) >= sizeof folder)
        return VTKP_FAIL_SYSTEM(error, ENAMETOOLONG, "create the folder");
    return vtkp_make_folder(folder_of_index(index, folder), error);
}

struct publishing {
    struct vtkp_publication *publication;
    const struct vtkp_publisher *publisher;
    struct vtkp_error *error;
    bool sync;
    char folder[VTKP_LONGEST_PATH];
    char prefix[sizeof HIDDEN "pvtu-0123456789abcdef-"]; /* It is empty without an older index. */
    bool lists_second_names;                             /* The index that is in place does. */
};

static int agree(const struct publishing *publishing, int status, int64_t *value)
{
    const struct vtkp_publisher *publisher = publishing->publisher;
    return publisher->agree ? publisher->agree(publisher->state, status, value) : status;
}

static int stage_index(const struct publishing *publishing, const struct vtkp_buffer *text,
                       struct vtkp_file *file)
{
    VTKP_TRY(vtkp_stage_text(file, publishing->publisher->index_path, text, publishing->error));
    int status = vtkp_file_complete(file, publishing->sync);
    return status == VTKP_OK ? status : vtkp_file_finish(file, status, false);
}

static int flush_folder(const struct publishing *publishing, const char *folder)
{
    return vtkp_check_system(publishing->error, publishing->sync ? vtkp_os_flush_folder(folder) : 0,
                             "flush the folder");
}

/* Not every file system has hard links, and a name may be too long to take the prefix. */
static int give_second_names(const struct publishing *publishing, int64_t *is_impossible)
{
    size_t count;
    struct staged_file *files = files_of(publishing->publication, &count);
    for (size_t i = 0; i < count && !*is_impossible; i++) {
        const size_t folder = vtkp_folder_length(files[i].path);
        const size_t size = strlen(files[i].path) + strlen(publishing->prefix) + 1;
        char *name = vtkp_arena_take(&publishing->publication->paths, size);
        if (!name)
            return VTKP_OUT_OF_MEMORY(publishing->error);
        (void)snprintf(name, size, "%.*s%s%s", (int)folder, files[i].path, publishing->prefix,
                       files[i].path + folder);
        int number = files[i].file.staging == VTKP_NAMED
                         ? vtkp_os_hard_link(vtkp_text_of(&files[i].file.temporary), name)
                         : EPERM;
        if (vtkp_is_disk_full(number) || number == EIO || number == ENOMEM)
            return VTKP_FAIL_SYSTEM(publishing->error, number, "link the file");
        files[i].second_name = number == 0 ? name : NULL;
        *is_impossible = number != 0;
    }
    return count > 0 ? flush_folder(publishing, publishing->folder) : VTKP_OK;
}

static int list_second_names(const struct publishing *publishing)
{
    const struct vtkp_xml *index = publishing->publisher->index;
    struct vtkp_buffer text = { .allocator = index->text.allocator };
    const uint8_t *done = index->text.bytes, *end = done + index->text.size;
    for (int64_t i = 0; i < vtkp_mark_count(index); i++) {
        const uint8_t *path = index->text.bytes + vtkp_mark_at(index, i)->position;
        const uint8_t *name = (const uint8_t *)memchr(path, '/', (size_t)(end - path)) + 1;
        vtkp_append(&text, done, (size_t)(name - done));
        vtkp_append_text(&text, publishing->prefix);
        done = name;
    }
    vtkp_append(&text, done, (size_t)(end - done));
    struct vtkp_file file;
    int status = stage_index(publishing, &text, &file);
    vtkp_buffer_free(&text);
    return status == VTKP_OK ? vtkp_file_finish(&file, VTKP_OK, false) : status;
}

/* Sees to it that no index lists the files which are about to be replaced. Where they cannot have
 * second names, there is no index for a moment. */
static int retire_older_index(struct publishing *publishing, const struct vtkp_file *staged_index)
{
    int64_t lacks_links = 0, unused = 0;
    int status = give_second_names(publishing, &lacks_links);
    VTKP_TRY(agree(publishing, status, &lacks_links));
    if (staged_index && lacks_links)
        vtkp_os_remove_file(vtkp_text_of(&staged_index->path));
    else if (staged_index)
        status = list_second_names(publishing);
    VTKP_TRY(agree(publishing, status, &unused));
    publishing->lists_second_names = !lacks_links;
    char folder[VTKP_LONGEST_PATH];
    if (staged_index)
        status =
            flush_folder(publishing, vtkp_folder_of(vtkp_text_of(&staged_index->path), folder));
    return agree(publishing, status, &unused);
}

static bool share_a_folder(const struct vtkp_file *a, const struct vtkp_file *b)
{
    size_t length = vtkp_folder_length(vtkp_text_of(&a->path));
    return length == vtkp_folder_length(vtkp_text_of(&b->path)) &&
           memcmp(a->path.bytes, b->path.bytes, length) == 0;
}

static int finish_files(struct vtkp_publication *publication, int status, bool sync,
                        struct vtkp_error *error)
{
    size_t count;
    struct staged_file *files = files_of(publication, &count);
    for (size_t i = 0; i < count; i++) {
        struct vtkp_file *file = &files[i].file;
        file->error = error;
        bool flushes = sync && (i + 1 == count || !share_a_folder(file, &files[i + 1].file));
        status = vtkp_file_finish(file, status, flushes);
    }
    return status;
}

static void empty(struct vtkp_publication *publication)
{
    vtkp_buffer_free(&publication->files);
    vtkp_arena_free(&publication->paths);
    *publication = vtkp_empty_publication(publication->files.allocator);
}

/* Removes a second name that any write of this index has given, also one that was killed. */
static void remove_if_second_name(void *user, const char *entry)
{
    const struct publishing *publishing = user;
    const size_t length = strlen(HIDDEN) + strcspn(publishing->prefix + strlen(HIDDEN), "-") + 1;
    char path[VTKP_LONGEST_PATH];
    if (strncmp(entry, publishing->prefix, length) == 0 &&
        snprintf(path, sizeof path, "%s/%s", publishing->folder, entry) < (int)sizeof path)
        vtkp_os_remove_file(path);
}

static void clean_up(struct publishing *publishing, int status)
{
    size_t count;
    const struct staged_file *files = files_of(publishing->publication, &count);
    for (size_t i = 0; i < count && (status == VTKP_OK || !publishing->lists_second_names); i++)
        if (files[i].second_name)
            vtkp_os_remove_file(files[i].second_name);
    empty(publishing->publication);
    if (!publishing->publisher->index_path)
        return;
    /* The folder is left alone until the others have removed their files from it. */
    const struct vtkp_error error = *publishing->error;
    if (status != VTKP_OK || *publishing->prefix)
        (void)agree(publishing, VTKP_OK, &(int64_t){ 0 });
    *publishing->error = error;
    if (publishing->publisher->index && status != VTKP_OK)
        vtkp_os_remove_empty_folder(publishing->folder);
    else if (publishing->publisher->index && *publishing->prefix)
        vtkp_os_list_folder(publishing->folder, remove_if_second_name, publishing);
}

/* Returns 0 if there is no older index. The names must differ from those that it may still list. */
static int64_t number_for_second_names(const struct vtkp_file *staged_index)
{
    struct vtkp_file_facts older;
    if (staged_index->staging != VTKP_NAMED ||
        vtkp_os_examine(vtkp_text_of(&staged_index->path), &older) == ENOENT)
        return 0;
    return (int64_t)(((uint64_t)vtkp_nanoseconds() ^ (uint64_t)vtkp_process_id() << 40) >> 1 | 1);
}

static int publish_with_index(struct publishing *publishing, int status)
{
    const struct vtkp_publisher *publisher = publishing->publisher;
    struct vtkp_file file, *index = NULL;
    folder_of_index(publisher->index_path, publishing->folder);
    if (status == VTKP_OK && publisher->index) {
        status = stage_index(publishing, &publisher->index->text, &file);
        index = status == VTKP_OK ? &file : NULL;
    }
    int64_t number = index ? number_for_second_names(index) : 0;
    status = agree(publishing, status, &number);
    if (status == VTKP_OK && number != 0) {
        (void)snprintf(publishing->prefix, sizeof publishing->prefix, HIDDEN "%.4s-%" PRIx64 "-",
                       vtkp_extension(publisher->index_path), (uint64_t)number);
        status = retire_older_index(publishing, index);
    }
    status = finish_files(publishing->publication, status, publishing->sync, publishing->error);
    status = agree(publishing, status, &number);
    if (index)
        status = vtkp_file_finish(index, status, publishing->sync);
    status = agree(publishing, status, &number);
    if (status != VTKP_OK && publishing->lists_second_names) {
        const struct vtkp_error cause = *publishing->error;
        vtkp_set_error(publishing->error, status, "%s; the index lists the new files all the same",
                       cause.message);
    }
    return status;
}

int vtkp_publish(const struct vtkp_call *call, struct vtkp_publication *publication,
                 const struct vtkp_publisher *publisher, int status)
{
    struct publishing publishing = { publication, publisher, call->error,
                                     .sync = vtkp_wants_sync(call->options) };
    if (publisher->index_path) {
        status = publish_with_index(&publishing, status);
    } else {
        int64_t unused = 0;
        status = agree(&publishing, status, &unused);
        status = finish_files(publication, status, publishing.sync, call->error);
        status = agree(&publishing, status, &unused);
    }
    clean_up(&publishing, status);
    return status;
}

void vtkp_drop_publication(struct vtkp_publication *publication)
{
    finish_files(publication, VTKP_ERROR_CANCELLED, false, NULL);
    empty(publication);
}
