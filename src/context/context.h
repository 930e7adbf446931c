/* What a user's context holds from call to call. */
#ifndef VTKP_CONTEXT_CONTEXT_H
#define VTKP_CONTEXT_CONTEXT_H

#include "base/arena.h"
#include "block/report.h"

/* A file in the plan of a conversion. The texts are in the order of enum vtkp_report_fact. */
struct vtkp_plan_row {
    const char *texts[VTKP_REPORT_PLAN_NOTICE - VTKP_REPORT_PLAN_PATH + 1];
};

/* The core does not link HDF5, so vtkp_hdf5_enable() leaves these in the context. */
struct vtkp_hdf5_add_on {
    const struct vtkp_backend *backend;
    int (*convert)(vtkp_reader *reader, const char *path);
};

struct vtkp_context {
    struct vtkp_allocator allocator;
    struct vtkp_options options;
    struct vtkp_error error;
    /* Why the latest object could not be created, for the calls that then receive NULL. */
    struct vtkp_error creation_error;
    struct vtkp_progress_hook progress;
    struct vtkp_workspace workspace;
    struct vtkp_report report;
    struct vtkp_buffer plan_rows; /* These two hold the plan of the latest conversion. */
    struct vtkp_arena plan_texts;
    struct vtkp_background *background;  /* It is NULL until a write needs it. */
    const struct vtkp_hdf5_add_on *hdf5; /* It is NULL until it is enabled. */
    int64_t holders; /* It counts the user, and each open series, reader and section. */
};

/* Whatever needs a context holds it, so that users may destroy things in any order. */
vtkp_context *vtkp_hold_context(vtkp_context *context);
void vtkp_drop_context(vtkp_context *context);

/* Returns the state for a call that starts now. */
struct vtkp_call vtkp_call_of(vtkp_context *context);

#endif
