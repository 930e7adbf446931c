/* One solver rank's part of a step: which arrays travel, and in what form. */
#ifndef VTKP_MPI_STREAM_OUTGOING_H
#define VTKP_MPI_STREAM_OUTGOING_H

#include "mpi/group.h"
#include "mpi/stream/records.h"
#include "write/bundle.h"

struct vtkp_outgoing_array {
    const struct vtkp_named_array *given;
    struct vtkp_document *document;
    const struct vtkp_entry *entry; /* It is the bundle's, or NULL if the writers generate it. */
    struct vtkp_entry *sent;        /* It is NULL unless bytes travel with this step. */
    struct vtkp_view view;          /* Uncompressed values are taken from this. */
    struct vtkp_array_record record;
    struct vtkp_digest identity; /* It is 0 unless the array is static. */
};

/* The static arrays of the latest step, which the consumer still holds. It starts as all zeros. */
struct vtkp_static_arrays {
    struct vtkp_static_array *in_order, *sorted; /* They share an allocation. */
    int64_t count;
};

/* It points into itself, so it must stay where it is. */
struct vtkp_outgoing {
    const struct vtkp_group *group;
    struct vtkp_options options; /* They are the context's, without those that concern files. */
    bool compresses;
    struct vtkp_bundle bundle;
    struct vtkp_outgoing_array *arrays; /* They are those of all leaves in turn. */
    int64_t array_count;
    struct vtkp_call call;         /* These two are for vtkp_run_queue(). */
    struct vtkp_contents contents; /* It has the prepared entries that travel. */
    struct vtkp_static_arrays statics;
};

/* These three are collective. The first checks the dataset, and compares it between the ranks.
 * Close the step whatever the status. */
int vtkp_open_outgoing(struct vtkp_outgoing *step, const struct vtkp_group *group,
                       const vtkp_dataset *piece, const double *time);
int vtkp_prepare_outgoing(struct vtkp_outgoing *step, const struct vtkp_static_arrays *held);
int vtkp_close_outgoing(struct vtkp_outgoing *step, int status);

#endif
