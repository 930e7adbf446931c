/* A reader presents AMR as a multiblock of levels. This turns it back into AMR for converting. */
#ifndef VTKP_HDF5_LEVELS_H
#define VTKP_HDF5_LEVELS_H

#include "dataset/composite.h"
#include "read/reader.h"

/* With a count of 0, it is empty. */
struct vtkp_h5_levels {
    int count;
    double spacings[VTKP_MOST_LEVELS * 3];
};

/* Tells whether the file is AMR that states its origin and the spacing of each of its levels. */
bool vtkp_states_levels(const vtkp_reader *reader);

/* Adds the levels of such a file that are finer than all those so far. */
void vtkp_add_levels(struct vtkp_h5_levels *levels, const vtkp_reader *reader);

/* `blocks` is the multiblock that was loaded from such a file, and the result has its time and
 * shares its boxes in the same order. Unless memory runs out, a failure says why they cannot be
 * written as AMR. */
int vtkp_make_amr(const vtkp_reader *reader, const struct vtkp_h5_levels *levels,
                  const vtkp_dataset *blocks, vtkp_dataset **amr);

#endif
