/* The state of one call into the library, which is all that the lower layers see of a context. */
#ifndef VTKP_PARALLEL_CALL_H
#define VTKP_PARALLEL_CALL_H

#include "io/sink.h"
#include "parallel/pool.h"
#include "parallel/workspace.h"

struct vtkp_progress_hook {
    vtkp_progress_fn callback; /* may be NULL */
    void *user;
};

/* It owns nothing. To steer a step, such as to silence its progress, pass it a changed copy. */
struct vtkp_call {
    const struct vtkp_allocator *allocator;
    struct vtkp_error *error;
    const struct vtkp_options *options;
    struct vtkp_workspace *workspace;
    struct vtkp_progress_hook progress;
    int threads, mode;  /* These start as the options say, and count instead of them. */
    bool is_background; /* The call runs on a context's background thread. */
    int worker;         /* Within vtkp_run_tasks(), it numbers the thread. */
    bool is_concurrent; /* Other tasks of the same call run at the same time. */
};

VTKP_INLINE bool vtkp_wants_sync(const struct vtkp_options *chosen)
{
    return vtkp_option(chosen, VTKP_OPT_SYNC) != 0;
}

/* Fails if the callback cancels. */
int vtkp_report_progress(const struct vtkp_call *call, int64_t done, int64_t total);

/* Returns a sink that uses the workspace's buffer. Its first byte goes to `position`. */
struct vtkp_sink vtkp_open_sink(const struct vtkp_call *call, struct vtkp_target target,
                                int64_t position);

/* Sends what is still waiting if `status` is VTKP_OK. Returns the outcome. */
int vtkp_close_sink(struct vtkp_sink *sink, int status);

#endif
