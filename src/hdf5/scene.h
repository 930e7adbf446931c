/* The files of one moment, as one dataset: a plain one, or a multiblock of them all. */
#ifndef VTKP_HDF5_SCENE_H
#define VTKP_HDF5_SCENE_H

#include "context/context.h"

/* With all but the context 0, it is empty. */
struct vtkp_scene {
    vtkp_context *context;
    struct vtkp_buffer blocks, leaves; /* The second has the reader of each leaf of the outline. */
    struct vtkp_buffer readers;        /* It closes these. */
    vtkp_dataset *dataset;
};

struct vtkp_scene vtkp_empty_scene(vtkp_context *context);
void vtkp_free_scene(struct vtkp_scene *scene);

/* Adds what a file has. With a name it is a block, and otherwise all of the scene. */
int vtkp_add_to_scene(struct vtkp_scene *scene, vtkp_reader *reader, const char *name);

/* Opens a part of an index, which stays open as long as the scene. */
int vtkp_open_in_scene(struct vtkp_scene *scene, vtkp_reader *index, int64_t part,
                       vtkp_reader **reader);

/* Makes the dataset. Unless `shared` is NULL, it is made large enough for any one point or cell
 * array, and those are left for later, as by vtkp_read_dataset_deferring(). All arrays are then
 * static. */
int vtkp_load_scene(struct vtkp_scene *scene, struct vtkp_buffer *shared);

VTKP_INLINE vtkp_reader *vtkp_reader_of_leaf(const struct vtkp_scene *scene, int64_t leaf)
{
    return ((vtkp_reader *const *)(const void *)scene->leaves.bytes)[leaf];
}

#endif
