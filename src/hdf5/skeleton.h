/* Runs scripts through HDF5, which makes the skeleton of a file: everything but its chunks. */
#ifndef VTKP_HDF5_SKELETON_H
#define VTKP_HDF5_SKELETON_H

#include "base/name_list.h"
#include "hdf5/driver.h"
#include "hdf5/script.h"

enum vtkp_skeleton_form {
    VTKP_FIXED_SKELETON,
    /* It has the format of HDF5 1.10, whose lists of chunks are far smaller. */
    VTKP_LARGE_SKELETON,
    VTKP_GROWING_SKELETON,
    /* VTK takes a series of one step for a plain file, so its grids must lack the axis of steps. */
    VTKP_FIRST_STEP_SKELETON
};

struct vtkp_skeleton {
    struct vtkp_h5 h5;
    struct vtkp_h5_driver *driver;
    enum vtkp_skeleton_form form;
    struct vtkp_name_list datasets; /* They stay open until the end. */
    struct vtkp_buffer values;
};

/* An open skeleton must be closed, which returns the first failure. Until then, HDF5 prints no
 * errors. */
void vtkp_open_skeleton(struct vtkp_skeleton *skeleton, struct vtkp_h5_driver *driver,
                        enum vtkp_skeleton_form form, struct vtkp_error *error);
void vtkp_run_script(struct vtkp_skeleton *skeleton, struct vtkp_script_cursor script);
int vtkp_close_skeleton(struct vtkp_skeleton *skeleton);

#endif
