/* Encodes the description of a step, as the records of records.h. */
#ifndef VTKP_MPI_STREAM_DESCRIBE_H
#define VTKP_MPI_STREAM_DESCRIBE_H

#include "mpi/stream/outgoing.h"

/* Replaces the description. `block_sizes` has those of the compressed entries in turn. */
int vtkp_describe_outgoing(const struct vtkp_outgoing *step, const struct vtkp_buffer *block_sizes,
                           struct vtkp_buffer *description);

#endif
