/* Prepares and closes the bundles of all ranks together, so that their pieces are stored alike. */
#ifndef VTKP_MPI_CONSISTENCY_H
#define VTKP_MPI_CONSISTENCY_H

#include "mpi/group.h"
#include "write/bundle.h"

/* Prepares the bundle with the ranges of all ranks, and one compressor for them. It follows
 * vtkp_take_census(). */
int vtkp_prepare_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle);

/* Closes the bundle. If that finds the bad cell behind a failure, all ranks get the new message. */
int vtkp_close_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle, int status);

#endif
