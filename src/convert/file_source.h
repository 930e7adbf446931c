/* An array of a file as a source of values, which are read as the writer's threads ask for them. */
#ifndef VTKP_CONVERT_FILE_SOURCE_H
#define VTKP_CONVERT_FILE_SOURCE_H

#include "array/source.h"
#include "read/stored.h"

/* The caller sets the call, opens `stored`, and starts the monitor. */
struct vtkp_file_source {
    const struct vtkp_call *call;
    struct vtkp_stored stored;
    struct vtkp_monitor monitor; /* It guards the rest. */
    struct vtkp_fetch_scratch *idle_scratch;
    struct vtkp_error failure; /* A source cannot say why it fails, so the cause waits here. */
};

struct vtkp_source vtkp_source_from_file(struct vtkp_file_source *file, int components);

/* Replaces the failure of a writer by that of the file, if it has had one. */
int vtkp_file_source_status(const struct vtkp_file_source *file, int status);

void vtkp_close_file_source(struct vtkp_file_source *file);

#endif
