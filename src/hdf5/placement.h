/* Where a write puts an array in its dataset, and how that is stored. Rank 0 decides it for all. */
#ifndef VTKP_HDF5_PLACEMENT_H
#define VTKP_HDF5_PLACEMENT_H

#include "block/digest.h"

/* Files keep these numbers. */
enum vtkp_h5_filter { VTKP_H5_PLAIN = 0, VTKP_H5_DEFLATE = 1, VTKP_H5_DELTA = 2, VTKP_H5_ZFP = 3 };

/* The error bound that a dataset states. The mode is 0 for exact values. */
struct vtkp_h5_loss {
    int64_t mode;
    double bound, max_error;
};

/* Loosens `all` so that it covers `own` too, since a dataset states only one bound. */
int vtkp_join_h5_losses(struct vtkp_h5_loss *all, struct vtkp_h5_loss own,
                        struct vtkp_error *error);

/* It has only words. A series keeps the latest of each dataset, so their order must stay. */
struct vtkp_h5_placement {
    /* This is the shape of the whole dataset after this write, without the axis of steps. */
    struct vtkp_shape shape;
    /* This is the length of that axis. A grid's array grows by one at each step that stores it. */
    int64_t stored_steps;
    /* The points of a structured grid need that axis even for a single step. */
    int64_t needs_step_axis;
    /* This write takes these rows, or these places on the axis of steps. They include any rows that
     * must stay 0. */
    int64_t start, end;
    int64_t filter, level;
    double zfp_error;
    struct vtkp_h5_loss loss; /* It covers all steps. */
    struct vtkp_digest digest;
    /* An array is reused if an earlier step has stored the same values. */
    int64_t is_new, is_reused;
};

/* Tells whether a placement that was read from a file is safe to compute with. */
bool vtkp_is_sound_placement(const struct vtkp_h5_placement *placement);

#endif
