#include "convert/location.h"

static void print_identity(struct vtkp_buffer *key, struct vtkp_identity identity)
{
    vtkp_print(key, VTKP_IDENTITY_FORMAT, identity.device, identity.inode);
}

/* Any failure but a missing file is an error, since a guess could hide that two paths lead to the
 * same file. */
static int examine(const char *path, struct vtkp_file_facts *facts, bool *exists,
                   struct vtkp_error *error)
{
    int number = vtkp_os_examine(path, facts);
    *exists = number == 0;
    return vtkp_check_system(error, number == ENOENT ? 0 : number, "find the file");
}

static int print_folder(struct vtkp_buffer *key, const char *path, struct vtkp_error *error)
{
    char folder[VTKP_LONGEST_PATH];
    struct vtkp_file_facts facts;
    bool exists;
    VTKP_TRY(examine(vtkp_folder_of(path, folder), &facts, &exists, error));
    if (facts.identity.inode != 0)
        print_identity(key, facts.identity);
    else
        vtkp_print(key, "%s", folder);
    return vtkp_buffer_status(key, error);
}

int vtkp_locate(const char *path, struct vtkp_location *location, struct vtkp_error *error)
{
    vtkp_buffer_reuse(&location->real, 0);
    vtkp_buffer_reuse(&location->key, 0);
    VTKP_TRY(examine(path, &location->facts, &location->exists, error));
    VTKP_TRY(vtkp_real_path(path, &location->real, error));
    const char *real = vtkp_text_of(&location->real);
    /* A file with one name is known by its inode, also where the case of names does not count. */
    if (location->facts.names == 1 && location->facts.identity.inode != 0) {
        print_identity(&location->key, location->facts.identity);
    } else {
        VTKP_TRY(print_folder(&location->key, real, error));
        vtkp_print(&location->key, "/%s", real + vtkp_folder_length(real));
    }
    return vtkp_buffer_status(&location->key, error);
}

int vtkp_add_base_to_key(const char *path, struct vtkp_location *location, struct vtkp_error *error)
{
    vtkp_print(&location->key, "/");
    return print_folder(&location->key, path, error);
}

void vtkp_free_location(struct vtkp_location *location)
{
    vtkp_buffer_free(&location->real);
    vtkp_buffer_free(&location->key);
}
