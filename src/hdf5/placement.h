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

/* It has only words. A series keeps the latest of each dataset, so their order must stay. */
struct vtkp_h5_placement {
    /* It is that of the whole dataset after this write, without an axis of slots. */
    struct vtkp_shape shape;
    int64_t slots;       /* A grid's array in a series has one for each step that has stored it. */
    int64_t needs_slots; /* The points of a structured grid have that axis even for one step. */
    int64_t start, end;  /* The rows or slots of this write, with any that must stay 0. */
    int64_t filter, level;
    double zfp_error;
    struct vtkp_h5_loss loss; /* It covers all steps. */
    struct vtkp_digest digest;
    int64_t is_new, is_kept; /* An array is kept if an earlier step has stored the same. */
};

/* Whether one that was read from a file is safe to reckon with. */
bool vtkp_is_sound_placement(const struct vtkp_h5_placement *placement);

#endif
