/* How ranks are spread over files, and the index of those. */
#ifndef VTKP_MPI_SPREAD_H
#define VTKP_MPI_SPREAD_H

#include "write/document.h"

struct vtkp_spread {
    const struct vtkp_document *model;
    int ranks, files;
    const char *stem; /* the index's name without its extension */
};

/* Neighbouring ranks share a file. */
VTKP_INLINE int vtkp_file_of_rank(const struct vtkp_spread *spread, int64_t rank)
{
    return (int)(rank * spread->files / spread->ranks);
}

/* Relative to the index: flow/flow_7.vtu for flow.pvtu. */
void vtkp_print_file_name(struct vtkp_buffer *name, const struct vtkp_spread *spread, int file);

/* `extents` has those of all ranks. */
int vtkp_print_spread(struct vtkp_buffer *index, const struct vtkp_spread *spread,
                      const int64_t *extents);

#endif
