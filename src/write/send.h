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
    /* If not NULL, the file is left here without being put in place. After a success,
     * vtkp_file_finish() must follow. */
    struct vtkp_file *staged;
};

int vtkp_deliver(vtkp_context *context, const struct vtkp_delivery *delivery);

/* Heeds neither the path nor the target. */
int vtkp_send(vtkp_context *context, const struct vtkp_delivery *delivery, struct vtkp_sink *sink);

#endif
