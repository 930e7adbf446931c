/* Opens a piece's share of a dataset as a stored array. */
#ifndef VTKP_HDF5_READ_ARRAY_H
#define VTKP_HDF5_READ_ARRAY_H

#include "hdf5/read/slab.h"

/* One piece's part of a dataset. It is the `handle` of a declared array. */
struct vtkp_h5_share {
    struct vtkp_h5_slab slab; /* Its box starts at 0, and may reach outside a damaged dataset. */
    const char *fault;        /* It says why the dataset's shape does not fit the piece. */
    /* In a file with gaps, these are the rows of all pieces of the step. It may be NULL. */
    const struct vtkp_interval *step_rows;
    bool is_flattened;
    bool follows_zero; /* They are offsets, so the value before them must be 0. */
};

/* This is the back end's `open_array`. The state of the file is a struct vtkp_h5_file. */
int vtkp_h5_open_array(const struct vtkp_call *call, const struct vtkp_input_file *file,
                       const void *handle, bool only_measures, struct vtkp_stored *stored);

#endif
