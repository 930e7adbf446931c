#include "convert/transaction.h"

#include "io/path.h"
#include "io/temporary.h"

struct change {
    const char *path;
    const char *staged, *backup; /* Each is NULL unless there is a file of that name. */
    int phase;
    bool creates;
};

static struct change *changes_of(const struct vtkp_transaction *transaction, size_t *count)
{
    *count = transaction->changes.size / sizeof(struct change);
    return (struct change *)(void *)transaction->changes.bytes;
}

struct vtkp_transaction vtkp_begin_transaction(const struct vtkp_allocator *allocator, bool syncs,
                                               struct vtkp_error *error)
{
    return (struct vtkp_transaction){ error, syncs, .names.allocator = allocator,
                                      .changes.allocator = allocator,
                                      .folders.allocator = allocator };
}

int vtkp_stage_folder(struct vtkp_transaction *transaction, const char *path)
{
    struct vtkp_error *error = transaction->error;
    if (!vtkp_buffer_reserve(&transaction->folders, sizeof path))
        return VTKP_OUT_OF_MEMORY(error);
    int number = vtkp_os_make_folder(path);
    if (number == 0)
        vtkp_append(&transaction->folders, &path, sizeof path);
    return vtkp_blame(error,
                      vtkp_check_system(error, number == EEXIST ? 0 : number, "create the folder"),
                      "%s", path);
}

int vtkp_stage_file(struct vtkp_transaction *transaction, struct vtkp_file *file, int status,
                    int phase)
{
    if (status == VTKP_OK)
        status = vtkp_file_complete(file, transaction->syncs);
    /* A pipe or a device has had its bytes already. */
    if (status != VTKP_OK || file->staging != VTKP_NAMED)
        return vtkp_file_finish(file, status, false);
    const struct change change = {
        vtkp_arena_string(&transaction->names, vtkp_text_of(&file->path)),
        vtkp_arena_string(&transaction->names, vtkp_text_of(&file->temporary)), .phase = phase
    };
    if (!change.path || !change.staged ||
        !vtkp_buffer_reserve(&transaction->changes, sizeof change))
        return vtkp_file_finish(file, VTKP_OUT_OF_MEMORY(transaction->error), false);
    vtkp_append(&transaction->changes, &change, sizeof change);
    vtkp_file_abandon(file);
    return VTKP_OK;
}

int vtkp_stage_text_file(struct vtkp_transaction *transaction, const char *path,
                         const struct vtkp_buffer *text, int phase)
{
    struct vtkp_file file;
    int status = vtkp_stage_text(&file, path, text, transaction->error);
    if (status == VTKP_OK)
        status = vtkp_stage_file(transaction, &file, status, phase);
    return vtkp_blame(transaction->error, status, "%s", path);
}

/* Makes a hard link to `from` under a temporary name beside `path`, other than `taken`. `link`
 * becomes NULL if the file system refuses hard links, or if `from` is missing, which also sets
 * `is_missing`. */
static int link_beside(struct vtkp_transaction *transaction, const char *from, const char *path,
                       const char *taken, const char **link, bool *is_missing)
{
    struct vtkp_buffer temporary = { .allocator = transaction->names.allocator };
    const char *name = "";
    int number = EEXIST;
    for (uint32_t attempt = 0; name && number == EEXIST && attempt <= VTKP_MOST_NAME_ATTEMPTS;
         attempt++) {
        vtkp_name_temporary(&temporary, path, attempt);
        /* If another process has removed the staged file, its backup must not pass for it. */
        if (taken && !temporary.has_failed && strcmp(vtkp_text_of(&temporary), taken) == 0)
            continue;
        name = temporary.has_failed
                   ? NULL
                   : vtkp_arena_string(&transaction->names, vtkp_text_of(&temporary));
        number = name ? vtkp_os_hard_link(from, name) : ENOMEM;
    }
    vtkp_buffer_free(&temporary);
    if (!name)
        return VTKP_OUT_OF_MEMORY(transaction->error);
    *link = number == 0 ? name : NULL;
    *is_missing = number == ENOENT;
    bool has_failed = vtkp_is_disk_full(number) || number == EIO || number == ENOMEM;
    return vtkp_check_system(transaction->error, has_failed ? number : 0, "link the file");
}

int vtkp_stage_link(struct vtkp_transaction *transaction, const char *from, const char *path,
                    int phase, bool *is_staged)
{
    struct change change = { path, .phase = phase };
    bool is_missing;
    if (!vtkp_buffer_reserve(&transaction->changes, sizeof change))
        return VTKP_OUT_OF_MEMORY(transaction->error);
    VTKP_TRY(link_beside(transaction, from, path, NULL, &change.staged, &is_missing));
    *is_staged = change.staged != NULL;
    if (*is_staged)
        vtkp_append(&transaction->changes, &change, sizeof change);
    return VTKP_OK;
}

const char *vtkp_last_staged(const struct vtkp_transaction *transaction)
{
    size_t count;
    const struct change *changes = changes_of(transaction, &count);
    return count > 0 ? changes[count - 1].staged : NULL;
}

static int flush_folder(const struct change *change)
{
    char folder[VTKP_LONGEST_PATH];
    return vtkp_os_flush_folder(vtkp_folder_of(change->path, folder));
}

static bool share_a_flush(const struct change *a, const struct change *b)
{
    size_t folder = vtkp_folder_length(a->path);
    return a->phase == b->phase && folder == vtkp_folder_length(b->path) &&
           strncmp(a->path, b->path, folder) == 0;
}

static int apply(struct vtkp_transaction *transaction, size_t index)
{
    size_t count;
    struct change *change = changes_of(transaction, &count) + index;
    /* Without hard links there is no backup, and a failure then leaves the same state as a kill. */
    if (count > 1)
        VTKP_TRY(link_beside(transaction, change->path, change->path, change->staged,
                             &change->backup, &change->creates));
    VTKP_TRY(vtkp_check_system(transaction->error, vtkp_os_rename(change->staged, change->path),
                               "put the file in place"));
    change->staged = NULL;
    if (!transaction->syncs || (index + 1 < count && share_a_flush(change, change + 1)))
        return VTKP_OK;
    return vtkp_check_system(transaction->error, flush_folder(change),
                             count > 1 ? "flush the folder"
                                       : "flush the folder, although the file is in place");
}

static bool undo(const struct vtkp_transaction *transaction, struct change *change)
{
    if (change->staged)
        return true;
    if (change->creates)
        vtkp_os_remove_file(change->path);
    else if (!change->backup || vtkp_os_rename(change->backup, change->path) != 0)
        return false;
    change->backup = NULL;
    if (transaction->syncs)
        (void)flush_folder(change);
    return true;
}

static int commit(struct vtkp_transaction *transaction)
{
    struct vtkp_error *error = transaction->error;
    size_t count, tried = 0;
    struct change *changes = changes_of(transaction, &count);
    int status = VTKP_OK;
    for (; status == VTKP_OK && tried < count; tried++)
        status = vtkp_blame(error, apply(transaction, tried), "%s", changes[tried].path);
    if (status == VTKP_OK || count == 1)
        return status;
    /* Undoing goes back through the same states, and stops at the first that it cannot leave. */
    while (tried > 0 && undo(transaction, &changes[tried - 1]))
        tried--;
    const struct vtkp_error cause = *error;
    if (tried > 0)
        vtkp_set_error(error, status, "%s; some files are replaced already, so convert it again",
                       cause.message);
    return status;
}

int vtkp_end_transaction(struct vtkp_transaction *transaction, int status)
{
    if (status == VTKP_OK)
        status = commit(transaction);
    size_t count;
    const struct change *changes = changes_of(transaction, &count);
    for (size_t i = 0; i < count; i++) {
        if (changes[i].staged)
            vtkp_os_remove_file(changes[i].staged);
        if (changes[i].backup)
            vtkp_os_remove_file(changes[i].backup);
    }
    const char *const *folders = (const void *)transaction->folders.bytes;
    for (size_t i = transaction->folders.size / sizeof *folders; status != VTKP_OK && i-- > 0;)
        vtkp_os_remove_empty_folder(folders[i]);
    vtkp_arena_free(&transaction->names);
    vtkp_buffer_free(&transaction->changes);
    vtkp_buffer_free(&transaction->folders);
    return status;
}
