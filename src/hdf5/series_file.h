/* The file of a VTKHDF series, which is valid at every moment although HDF5 has no journal.
 *
 * It holds HDF5's metadata twice, as two trees that list the same chunks. The superblock points to
 * one, and nothing that this one reaches is ever written to. A step appends its chunks and its
 * record to the file, brings the other tree up to date, and then turns the superblock to that one,
 * by a write within one sector. So a kill leaves the step whole or unseen.
 *
 * That sector also says where the log ends. A restart trusts neither tree, and makes new ones from
 * the log. */
#ifndef VTKP_HDF5_SERIES_FILE_H
#define VTKP_HDF5_SERIES_FILE_H

#include "hdf5/driver.h"
#include "hdf5/layout.h"
#include "series/guard.h"

/* The anchor is the start of the file: HDF5's superblock, and where the log ends. */
enum { VTKP_H5_ANCHOR_SIZE = 96 };

struct vtkp_h5_anchor {
    uint8_t superblock[VTKP_H5_SUPERBLOCK];
    int64_t last, shown; /* They are the latest record, and the latest that VTK can see. */
    int64_t end;         /* What lies beyond belongs to a step that has not been finished. */
};

struct vtkp_h5_tree {
    uint8_t superblock[VTKP_H5_SUPERBLOCK];
    int64_t seen; /* It is the latest record in it, or 0 if the tree must be made anew. */
};

/* Under MPI, only rank 0 has one. */
struct vtkp_h5_series_file {
    struct vtkp_buffer path;
    struct vtkp_index_guard guard;
    struct vtkp_h5_anchor anchor;
    uint8_t on_disk[VTKP_H5_ANCHOR_SIZE];
    int64_t steps;
    double last_time;
    struct vtkp_h5_tree shown, spare;
    struct vtkp_h5_history history;
    int64_t remembered; /* It is the latest record in the history. */
};

/* Creates the series, or restarts it unless the time is NULL. Free it whatever the status. */
int vtkp_open_series_file(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                          const char *path, const double *restart_time);
void vtkp_free_series_file(struct vtkp_h5_series_file *file);

/* Checks that a step may come at this time. The caller then writes its chunks from `anchor.end`. */
int vtkp_begin_h5_step(struct vtkp_h5_series_file *file, vtkp_context *context, double time,
                       struct vtkp_h5_step *step);

/* A step whose chunks are in the file, and end at `end`. */
struct vtkp_h5_written_step {
    const struct vtkp_h5_step *step;
    const struct vtkp_buffer *script;
    int64_t end;
};

/* A step that has begun is either finished or abandoned. Once it is finished, a restart finds it. A
 * call in the background cannot use HDF5, so VTK sees such a step only after
 * vtkp_show_h5_steps(). */
int vtkp_finish_h5_step(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                        struct vtkp_h5_written_step written);
void vtkp_abandon_h5_step(struct vtkp_h5_series_file *file);

/* Makes VTK see exactly the finished steps, unless it does already. */
int vtkp_show_h5_steps(struct vtkp_h5_series_file *file, const struct vtkp_call *call);

/* Writes to a descriptor from some position on, as the `user` of vtkp_append_at(). */
struct vtkp_h5_appender {
    int descriptor;
    int64_t position;
};

int vtkp_append_at(void *user, const void *bytes, int64_t size);

/* vtkp_close_written() follows if this succeeds. */
int vtkp_open_appender(struct vtkp_h5_appender *appender, const struct vtkp_h5_series_file *file,
                       int64_t position, struct vtkp_error *error);

#endif
