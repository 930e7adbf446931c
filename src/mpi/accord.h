/* Lays out the pieces of all ranks alike. */
#ifndef VTKP_MPI_ACCORD_H
#define VTKP_MPI_ACCORD_H

#include "mpi/team.h"
#include "write/document.h"

/* For listed entries. Fails unless all ranks would write the same arrays in the same way. */
int vtkp_check_accord(const struct vtkp_team *team, const struct vtkp_document *document,
                      const char *path);

/* vtkp_settle_entries() with the ranges of all ranks, and one compressor for them. */
int vtkp_settle_together(const struct vtkp_team *team, struct vtkp_document *document);

/* vtkp_close_document(), in which the rank with a bad cell explains it to all. */
int vtkp_close_together(const struct vtkp_team *team, struct vtkp_document *document, int status);

/* A file has the field data of its first rank only. */
void vtkp_drop_fields(struct vtkp_document *document);

/* Gives rank 0 the six bounds of each rank's extent. */
int vtkp_gather_extents(const struct vtkp_team *team, const vtkp_dataset *piece,
                        struct vtkp_buffer *extents);

/* For the first rank, which has gathered them. Sets `whole` to the box around them. */
int vtkp_check_extents(const struct vtkp_team *team, const vtkp_dataset *piece,
                       const int64_t *extents, int64_t whole[6]);

#endif
