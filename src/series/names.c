#include "series/names.h"

#include "io/path.h"

struct vtkp_word vtkp_promised_extension(const char *index)
{
    const char *name = index + vtkp_folder_length(index), *end = vtkp_extension(index) - 1;
    if (!vtkp_has_extension(index, "series"))
        return (struct vtkp_word){ NULL, 0 };
    const char *start = end;
    while (start > name && start[-1] != '.')
        start--;
    const size_t length = (size_t)(end - start);
    const bool is_known =
        start > name &&
        vtkp_find_word(VTKP_XML_EXTENSIONS "|vtk|" VTKP_HDF5_EXTENSIONS, start, length) >= 0;
    return (struct vtkp_word){ is_known ? start : NULL, length };
}

size_t vtkp_stem_length(const char *index)
{
    const struct vtkp_word kind = vtkp_promised_extension(index);
    const char *end = kind.text ? kind.text : vtkp_extension(index);
    return vtkp_has_extension(index, VTKP_SERIES_EXTENSIONS) ? (size_t)(end - 1 - index)
                                                             : strlen(index);
}
