/* A dataset on its way into a VTKHDF file, or into one step. Every writer takes these stages. */
#ifndef VTKP_HDF5_OUTPUT_H
#define VTKP_HDF5_OUTPUT_H

#include "hdf5/driver.h"
#include "hdf5/join.h"

/* An output starts as all zeros. It points into itself, so it must stay where it is. */
struct vtkp_h5_output {
    struct vtkp_h5_layout layout;
    struct vtkp_h5_join join;
    struct vtkp_buffer chunks, script;
};

/* Lays the bundle out. `step` is NULL for a file without steps. */
int vtkp_begin_h5_output(struct vtkp_h5_output *output, const struct vtkp_bundle *bundle,
                         struct vtkp_h5_ranks ranks, const struct vtkp_h5_step *step);
void vtkp_free_h5_output(struct vtkp_h5_output *output);

/* The first measures and places the arrays that are due. The second joins them, after which the
 * contents of the join are ready for the queue. */
int vtkp_plan_h5_output(struct vtkp_h5_output *output);
int vtkp_prepare_h5_output(struct vtkp_h5_output *output);

/* Fails if a running series has the file open, since replacing it would lose the steps. */
int vtkp_check_no_open_series(const struct vtkp_call *call, const char *path);

/* Runs the queue of a process that writes alone. */
int vtkp_write_h5_chunks(struct vtkp_h5_output *output, const struct vtkp_call *call,
                         struct vtkp_sink *sink);

/* Gives rank 0 the script, once each rank has listed its chunks in `chunks`. */
int vtkp_finish_h5_script(struct vtkp_h5_output *output);

/* Makes the metadata of a file without steps, on rank 0. */
int vtkp_build_h5_file(const struct vtkp_h5_output *output, struct vtkp_h5_driver *driver);

#endif
