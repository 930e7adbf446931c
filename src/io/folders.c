#include "io/folders.h"

#include "io/path.h"

static bool is_missing(const char *path)
{
    struct vtkp_file_facts facts;
    return vtkp_os_examine(path, &facts) == ENOENT;
}

static bool ends_folder(const char *path, size_t at)
{
    return vtkp_is_slash(path[at]) && !vtkp_is_slash(path[at - 1]);
}

/* Returns the length of the deepest folder that is there, or 0. The search goes upwards, since the
 * start of a path need not be a folder, as in //server/share. */
static size_t existing_length(char *path, size_t length)
{
    for (size_t end = length - 1; end > 0; end--) {
        if (!ends_folder(path, end))
            continue;
        const char slash = path[end];
        path[end] = '\0';
        const bool is_there = !is_missing(path);
        path[end] = slash;
        if (is_there)
            return end;
    }
    return 0;
}

static int provide_folder(const char *path, bool is_new, bool sync, struct vtkp_error *error)
{
    int number = is_new ? vtkp_os_make_folder(path) : 0;
    /* Not every file system says EEXIST to the loser of a race. */
    if (number != 0 && !vtkp_is_folder(path))
        return VTKP_FAIL_SYSTEM(error, number, "create the folder");
    /* A folder that is there may be another process's, which has not flushed it yet. But it may
     * also lie in one that this process cannot open, and then it is nobody's new folder. */
    char parent[VTKP_LONGEST_PATH];
    number = sync ? vtkp_os_flush_folder(vtkp_folder_of(path, parent)) : 0;
    return vtkp_check_system(error, is_new || number == EIO ? number : 0, "flush the folder");
}

int vtkp_provide_folders(const char *file, const struct vtkp_options *options,
                         struct vtkp_error *error)
{
    char path[VTKP_LONGEST_PATH];
    const size_t length = vtkp_folder_length(file);
    /* What else is wrong with a path comes out when the file is created. */
    if (length == 0 || length > sizeof path - sizeof ".")
        return VTKP_OK;
    vtkp_folder_of(file, path);
    if (!vtkp_option(options, VTKP_OPT_CREATE_FOLDERS)) {
        if (!is_missing(path))
            return VTKP_OK;
        struct vtkp_error cause;
        vtkp_set_system_error(&cause, ENOENT, "create the file");
        return VTKP_FAIL(error, VTKP_ERROR_IO, "%s; to make its folder, set create-folders=on",
                         cause.message);
    }
    const bool sync = vtkp_option(options, VTKP_OPT_SYNC) != 0;
    const size_t existing = existing_length(path, length);
    for (size_t end = sync ? 1 : existing + 1; end < length; end++) {
        if (!ends_folder(file, end))
            continue;
        path[end] = '\0';
        VTKP_TRY(vtkp_blame(error, provide_folder(path, end > existing, sync, error), "%s", path));
        path[end] = file[end];
    }
    return VTKP_OK;
}
