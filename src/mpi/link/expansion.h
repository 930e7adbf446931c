/* Turns a block of a message back into values, and puts them where they belong in a view. */
#ifndef VTKP_MPI_LINK_EXPANSION_H
#define VTKP_MPI_LINK_EXPANSION_H

#include "array/view.h"
#include "mpi/link/envelope.h"
#include "parallel/call.h"

/* It uses the first worker of the call's workspace, and may change the block's bytes. */
int vtkp_expand_into_view(const struct vtkp_call *call, const struct vtkp_envelope *envelope,
                          int64_t block, uint8_t *bytes, size_t size, const struct vtkp_view *view);

#endif
