#include "io/path.h"

#include <errno.h>
#include <stdio.h>

#ifdef _WIN32
enum { HAS_DRIVES = true };
#else
enum { HAS_DRIVES = false };
#endif

bool vtkp_is_slash(char c)
{
    return c == '/' || (HAS_DRIVES && c == '\\');
}

bool vtkp_is_absolute(const char *path)
{
    return vtkp_is_slash(path[0]) || (HAS_DRIVES && path[0] && path[1] == ':');
}

size_t vtkp_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && !vtkp_is_slash(path[length - 1]))
        length--;
    return length;
}

size_t vtkp_base_length(const char *from, const char *path)
{
    return vtkp_is_absolute(path) ? 0 : vtkp_folder_length(from);
}

const char *vtkp_folder_of(const char *path, char folder[VTKP_LONGEST_PATH])
{
    size_t length = VTKP_MIN(vtkp_folder_length(path), VTKP_LONGEST_PATH - sizeof ".");
    memcpy(folder, path, length);
    memcpy(folder + length, ".", sizeof ".");
    return folder;
}

int vtkp_absolute_path(const char *path, struct vtkp_buffer *absolute, struct vtkp_error *error)
{
    char folder[VTKP_LONGEST_PATH];
    if (!vtkp_is_absolute(path) && vtkp_os_working_folder(folder))
        vtkp_print(absolute, "%s/", folder);
    vtkp_print(absolute, "%s", path);
    return vtkp_buffer_status(absolute, error);
}

int vtkp_follow_links(const char *path, struct vtkp_buffer *place, struct vtkp_error *error)
{
    enum { MOST_LINKS = 40 }; /* as in Linux */
    vtkp_print(place, "%s", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        VTKP_TRY(vtkp_buffer_status(place, error));
        char target[VTKP_LONGEST_PATH];
        if (!vtkp_os_link_target(vtkp_text_of(place), target))
            return VTKP_OK;
        place->size = vtkp_base_length(vtkp_text_of(place), target);
        vtkp_print(place, "%s", target);
    }
    return VTKP_FAIL_SYSTEM(error, ELOOP, "create the file");
}

/* Resolves as much of the start of the path as exists, and adds the rest. */
static void resolve(char *path, struct vtkp_buffer *real)
{
    char start[VTKP_LONGEST_PATH];
    size_t known = strlen(path);
    for (;;) {
        char next = path[known];
        path[known] = '\0';
        bool is_found = vtkp_os_real_path(known > 0 ? path : ".", start);
        path[known] = next;
        if (is_found)
            break;
        if (known == 0 || (known == 1 && vtkp_is_slash(path[0]))) {
            vtkp_print(real, "%s", path);
            return;
        }
        for (known--; known > 0 && !vtkp_is_slash(path[known - 1]);)
            known--;
    }
    vtkp_print(real, "%s", start);
    if (path[known] && !vtkp_is_slash(start[strlen(start) - 1]))
        vtkp_print(real, "%c", HAS_DRIVES ? '\\' : '/');
    for (const char *at = path + known; *at; at++)
        vtkp_print(real, "%c", HAS_DRIVES && *at == '/' ? '\\' : *at);
}

int vtkp_real_path(const char *path, struct vtkp_buffer *real, struct vtkp_error *error)
{
    struct vtkp_buffer place = { .allocator = real->allocator };
    int status = vtkp_follow_links(path, &place, error);
    if (status == VTKP_OK)
        resolve((char *)place.bytes, real);
    vtkp_buffer_free(&place);
    return status == VTKP_OK ? vtkp_buffer_status(real, error) : status;
}

struct vtkp_identity vtkp_identify(const char *path)
{
    struct vtkp_file_facts facts;
    (void)vtkp_os_examine(path, &facts);
    return facts.identity;
}

bool vtkp_is_folder(const char *path)
{
    struct vtkp_file_facts facts;
    return path && vtkp_os_examine(path, &facts) == 0 && facts.kind == VTKP_FOLDER;
}

int vtkp_check_exists(const char *path, struct vtkp_error *error)
{
    struct vtkp_file_facts facts;
    return vtkp_check_system(error, vtkp_os_examine(path, &facts), "find the file");
}

int vtkp_make_folder(const char *path, struct vtkp_error *error)
{
    int number = vtkp_os_make_folder(path);
    return vtkp_check_system(error, number == EEXIST ? 0 : number, "create the folder");
}

const char *vtkp_hint_at_hdf5(const char *path)
{
    return vtkp_has_extension(path, VTKP_HDF5_EXTENSIONS)
               ? "; VTKHDF has calls of its own, such as vtkp_hdf5_write()"
               : "";
}

int vtkp_check_extension(const char *path, const char *prefix, const char *extension,
                         struct vtkp_error *error)
{
    static const char known[] =
        VTKP_XML_EXTENSIONS "|" VTKP_SERIES_EXTENSIONS "|vtk|" VTKP_HDF5_EXTENSIONS;
    if (!path || !*path)
        return VTKP_REFUSE(error, "the path is %s", path ? "empty" : "NULL");
    char wanted[8];
    (void)snprintf(wanted, sizeof wanted, "%s%s", prefix, extension);
    bool is_hdf5 = strcmp(wanted, "vtkhdf") == 0;
    if (vtkp_has_extension(path, known) &&
        !vtkp_has_extension(path, is_hdf5 ? VTKP_HDF5_EXTENSIONS : wanted))
        return VTKP_REFUSE(error, "the extension must be .%s, or ParaView picks the wrong reader%s",
                           wanted, vtkp_hint_at_hdf5(path));
    return VTKP_OK;
}

int vtkp_check_path(const char *path, const char *prefix, const char *extension,
                    struct vtkp_error *error)
{
    int status = vtkp_check_extension(path, prefix, extension, error);
    return path && *path ? vtkp_blame(error, status, "%s", path) : status;
}
