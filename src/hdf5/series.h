/* The stages in which one process adds a step to the file of a series. */
#ifndef VTKP_HDF5_SERIES_H
#define VTKP_HDF5_SERIES_H

#include "hdf5/output.h"
#include "hdf5/series_file.h"

/* Writes the chunks of a prepared output from `*end` on, moves that past them, and lists them. */
int vtkp_append_h5_chunks(struct vtkp_h5_output *output, const struct vtkp_h5_series_file *file,
                          int64_t *end);

/* Takes the status so far. It finishes the step or abandons it, and returns the outcome. */
int vtkp_conclude_h5_step(struct vtkp_h5_output *output, struct vtkp_h5_series_file *file,
                          int64_t end, int status);

#endif
