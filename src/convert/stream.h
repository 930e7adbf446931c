/* An array of a file as a source of values, which are read as the writer's threads ask for them. */
#ifndef VTKP_CONVERT_STREAM_H
#define VTKP_CONVERT_STREAM_H

#include "array/source.h"
#include "read/stored.h"

/* The caller sets the call, opens `stored`, and starts the monitor. */
struct vtkp_stream {
    const struct vtkp_call *call;
    struct vtkp_stored stored;
    struct vtkp_monitor monitor; /* It guards the rest. */
    struct vtkp_lane *idle_lanes;
    struct vtkp_error failure; /* A source cannot say why it fails, so the cause waits here. */
};

struct vtkp_source vtkp_stream_source(struct vtkp_stream *stream, int components);

/* Replaces the failure of a writer by that of the stream, if it has had one. */
int vtkp_stream_status(const struct vtkp_stream *stream, int status);

void vtkp_close_stream(struct vtkp_stream *stream);

#endif
