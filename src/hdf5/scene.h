/* The files of one moment, as one dataset: a plain one, AMR, or a multiblock of them all. */
#ifndef VTKP_HDF5_SCENE_H
#define VTKP_HDF5_SCENE_H

#include "hdf5/levels.h"
#include "hdf5/omissions.h"

/* A scene starts as vtkp_empty_scene() returns it. */
struct vtkp_scene {
    vtkp_context *context;
    struct vtkp_buffer blocks, leaves; /* The second has the reader of each leaf of the outline. */
    struct vtkp_buffer readers;        /* The scene has opened these, and closes them. */
    vtkp_dataset *dataset;
    vtkp_reader *amr; /* If it is not NULL, all of the scene is this file, which states levels. */
    bool is_odd_amr;  /* All of the scene is a file of AMR, but one that does not state them. */
};

struct vtkp_scene vtkp_empty_scene(vtkp_context *context);
void vtkp_free_scene(struct vtkp_scene *scene);

/* Adds the contents of a file: as a block if there is a name, and otherwise as the whole scene. */
int vtkp_add_to_scene(struct vtkp_scene *scene, vtkp_reader *reader, const char *name);

/* Opens a part of an index, which stays open as long as the scene. */
int vtkp_open_in_scene(struct vtkp_scene *scene, vtkp_reader *index, int64_t part,
                       vtkp_reader **reader);

/* Makes the dataset. If `shared` is given, the point and cell arrays are left to be read later, as
 * by vtkp_read_dataset_deferring(), and all arrays are marked as static. The buffer is then made
 * large enough for any one of them, over all boxes in the case of AMR. */
int vtkp_load_scene(struct vtkp_scene *scene, struct vtkp_buffer *shared);

/* Gives a loaded composite the time of its index. AMR otherwise takes that of its first box. */
int vtkp_take_scene_time(struct vtkp_scene *scene);

/* Calls vtkp_add_omissions() for each of its files. */
int vtkp_add_scene_omissions(const struct vtkp_scene *scene, double time,
                             struct vtkp_h5_omissions *omissions);

/* Turns the loaded multiblock into AMR of those levels. After a failure, which is as for
 * vtkp_make_amr(), it is still that multiblock. */
int vtkp_restore_amr(struct vtkp_scene *scene, const struct vtkp_h5_levels *levels);

VTKP_INLINE vtkp_reader *vtkp_reader_of_leaf(const struct vtkp_scene *scene, int64_t leaf)
{
    return ((vtkp_reader *const *)(const void *)scene->leaves.bytes)[leaf];
}

#endif
