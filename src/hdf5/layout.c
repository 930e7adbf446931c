#include "hdf5/layout.h"

#include <stdio.h>

void *vtkp_layout_take(struct vtkp_h5_layout *layout, int64_t count, size_t size)
{
    void *memory = (uint64_t)count <= SIZE_MAX / size
                       ? vtkp_arena_take(&layout->arena, (size_t)VTKP_MAX(count, 1) * size)
                       : NULL;
    layout->lacks_memory |= !memory;
    return memory;
}

const char *vtkp_layout_path(struct vtkp_h5_layout *layout, const char *parent, const char *name)
{
    const size_t size = strlen(parent) + strlen(name) + sizeof "/";
    char *path = vtkp_layout_take(layout, 1, size);
    if (path)
        (void)snprintf(path, size, "%s/%s", parent, name);
    return path ? path : "";
}

const char *vtkp_group_of_cells(struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit,
                                int list)
{
    return unit->kind->cell_lists > 1
               ? vtkp_layout_path(layout, unit->path, vtkp_h5_list_names[list])
               : unit->path;
}

int vtkp_check_h5_name(const char *name, struct vtkp_error *error)
{
    if (strchr(name, '/') || strcmp(name, ".") == 0)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "HDF5 would take that name for a path");
    return VTKP_OK;
}

int vtkp_blame_h5_unit(const struct vtkp_h5_layout *layout, int status,
                       const struct vtkp_h5_unit *unit)
{
    if (status == VTKP_OK || unit->node == 0)
        return status;
    return vtkp_blame(layout->call.error, status, "block '%s'",
                      layout->blocks[unit->node].link + sizeof VTKP_H5_ASSEMBLY);
}

int vtkp_blame_h5_array(const struct vtkp_h5_layout *layout, int status,
                        const struct vtkp_h5_array *array)
{
    vtkp_blame(layout->call.error, status, "%s '%s'", vtkp_place_nouns[array->place], array->name);
    return vtkp_blame_h5_unit(layout, status, array->unit);
}

void vtkp_free_layout(struct vtkp_h5_layout *layout)
{
    for (int64_t i = 0; i < layout->leaf_count; i++)
        vtkp_release(layout->call.allocator, layout->polyhedra[i].marks);
    vtkp_buffer_free(&layout->declarations);
    vtkp_arena_free(&layout->arena);
}
