/* Sends XML text and the arrays that go with it to a file or to callbacks. */
#ifndef VTKP_WRITE_SEND_H
#define VTKP_WRITE_SEND_H

#include "block/queue.h"
#include "io/file.h"

struct vtkp_delivery {
    struct vtkp_contents contents;
    struct vtkp_buffer *xml; /* up to the end of the dataset's element */
    const char *path;        /* or NULL, for the target */
    struct vtkp_target target;
    struct vtkp_report *report;
};

int vtkp_deliver(vtkp_context *context, const struct vtkp_delivery *delivery);

/* Writes the file without putting it in place. On success, vtkp_file_finish() must follow. */
int vtkp_stage(vtkp_context *context, const struct vtkp_delivery *delivery, struct vtkp_file *file);

/* Heeds neither the path nor the target. */
int vtkp_send(vtkp_context *context, const struct vtkp_delivery *delivery, struct vtkp_sink *sink);

#endif
