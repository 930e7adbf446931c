/* Takes a snapshot of a write request, which no longer needs its dataset, for the background. */
#ifndef VTKP_WRITE_SNAPSHOT_H
#define VTKP_WRITE_SNAPSHOT_H

#include "context/context.h"
#include "write/request.h"

/* Submits one task, or on failure none. vtkp_begin_write() must have had the call's mode. */
int vtkp_enqueue_request(vtkp_context *context, const struct vtkp_call *call,
                         const struct vtkp_write_request *request);

#endif
