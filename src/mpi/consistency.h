/* Lays out the pieces of all ranks alike. */
#ifndef VTKP_MPI_CONSISTENCY_H
#define VTKP_MPI_CONSISTENCY_H

#include "mpi/group.h"
#include "write/bundle.h"

/* Fails unless all ranks would write the same arrays in the same way. */
int vtkp_check_consistency(const struct vtkp_group *group, const struct vtkp_document *document,
                           const char *path);

/* Prepares the document with the ranges of all ranks, and one compressor for them. */
int vtkp_prepare_together(const struct vtkp_group *group, struct vtkp_document *document);

/* Closes the document. A rank that has a bad cell explains it to all. */
int vtkp_close_together(const struct vtkp_group *group, struct vtkp_document *document, int status);

/* These two do the same for a bundle, after vtkp_take_census(). */
int vtkp_prepare_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle);
int vtkp_close_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle, int status);

/* Gives rank 0 the six bounds of each rank's extent. */
int vtkp_gather_extents(const struct vtkp_group *group, const vtkp_dataset *piece,
                        struct vtkp_buffer *extents);

/* The first rank checks the extents that it has gathered. It sets `whole` to the box around them.
 */
int vtkp_check_extents(const struct vtkp_group *group, const vtkp_dataset *piece,
                       const int64_t *extents, int64_t whole[6]);

#endif
