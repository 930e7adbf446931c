#ifndef VTKP_BLOCK_CONTEXT_H
#define VTKP_BLOCK_CONTEXT_H

#include "block/report.h"
#include "io/sink.h"
#include "parallel/call.h"

struct vtkp_context {
    struct vtkp_allocator allocator;
    struct vtkp_options options;
    struct vtkp_error error;
    /* Why the latest object could not be created, for the calls that then receive NULL. */
    struct vtkp_error creation_error;
    vtkp_progress_fn progress;
    void *progress_user;
    struct vtkp_workspace workspace;
    struct vtkp_buffer waiting; /* of the sink */
    struct vtkp_report report;
    struct vtkp_background *background; /* NULL until it is needed */
    int64_t holders;                    /* its user, and its open series, readers and sections */
    bool is_writer;                     /* it serves another context's background */
};

VTKP_INLINE bool vtkp_wants_sync(const vtkp_context *writer)
{
    return vtkp_option(&writer->options, VTKP_OPT_SYNC) != 0;
}

/* What needs a context holds it, so that users may destroy things in any order. */
vtkp_context *vtkp_hold_context(vtkp_context *context);
void vtkp_drop_context(vtkp_context *context);

/* Of one without a background. */
void vtkp_free_context(vtkp_context *context);

/* The state for a call that starts now. */
struct vtkp_call vtkp_call_of(vtkp_context *context);

/* A sink whose first byte goes to `position`. */
struct vtkp_sink vtkp_open_sink(vtkp_context *context, struct vtkp_target target, int64_t position);

/* Sends what is still waiting if `status` is VTKP_OK. Returns the outcome. */
int vtkp_close_sink(struct vtkp_sink *sink, int status);

#endif
