#include "io/temporary.h"

#include "base/process.h"
#include "io/path.h"

#define PREFIX ".vtkpress-"
#define SUFFIX ".tmp"

/* With the rest, it fits the 255 bytes that file systems allow. A longer one is left out. */
enum { LONGEST_NAME = 220 };

static uint32_t hash_of(const char *text)
{
    uint32_t hash = 0;
    for (; *text; text++)
        hash = hash * 31 + (uint8_t)*text;
    return hash;
}

void vtkp_name_lock_file(struct vtkp_buffer *lock_path, const char *path)
{
    const char *name = path + vtkp_folder_length(path);
    vtkp_append(lock_path, path, (size_t)(name - path));
    if (strlen(name) <= LONGEST_NAME)
        vtkp_print(lock_path, PREFIX "%s.lock", name);
    else
        vtkp_print(lock_path, PREFIX "%" PRIx32 ".lock", hash_of(name));
}

void vtkp_name_temporary(struct vtkp_buffer *temporary, const char *path, uint32_t attempt)
{
    /* Ranks on different nodes may share a process id, but not the path that they are writing. */
    uint32_t hash = hash_of(path);
    size_t folder = vtkp_folder_length(path);
    temporary->size = 0;
    vtkp_append(temporary, path, folder);
    vtkp_print(temporary, PREFIX "%lx-%" PRIx32 "-%s" SUFFIX, (unsigned long)vtkp_process_id(),
               hash + attempt, strlen(path + folder) <= LONGEST_NAME ? path + folder : "");
}

const char *vtkp_final_name(const char *entry, size_t *length)
{
    if (!vtkp_starts_with(entry, PREFIX) || strcmp(vtkp_extension(entry) - 1, SUFFIX) != 0)
        return NULL;
    const char *name = entry + strlen(PREFIX);
    for (int number = 0; number < 2; number++) {
        name += strspn(name, "0123456789abcdef");
        if (*name++ != '-')
            return NULL;
    }
    *length = strlen(name) - strlen(SUFFIX);
    return name;
}
