/* The parts of a path. */
#ifndef VTKP_IO_PATH_H
#define VTKP_IO_PATH_H

#include "base/words.h"

/* Of the folder with its last slash; 0 if there is none. */
VTKP_INLINE size_t vtkp_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Without the dot; "" if there is none. */
VTKP_INLINE const char *vtkp_extension(const char *path)
{
    const char *dot = strrchr(path + vtkp_folder_length(path), '.');
    return dot ? dot + 1 : path + strlen(path);
}

/* `list` is like "vti|vtu". */
VTKP_INLINE bool vtkp_has_extension(const char *path, const char *list)
{
    const char *extension = vtkp_extension(path);
    return vtkp_find_word(list, extension, strlen(extension)) >= 0;
}

#endif
