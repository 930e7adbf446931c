/* The documents of all leaves of a dataset, whose arrays go through the pipeline together. */
#ifndef VTKP_WRITE_BUNDLE_H
#define VTKP_WRITE_BUNDLE_H

#include "dataset/outline.h"
#include "write/document.h"

struct vtkp_bundle {
    vtkp_context *context;
    struct vtkp_call call;
    struct vtkp_outline outline;
    struct vtkp_document *documents; /* It has one for each leaf. */
    int64_t open_documents;
    /* Preparing gives it the entries of all documents in turn, whose own contents point here. */
    struct vtkp_contents contents;
    const double *time; /* It is that of the root, or NULL. */
    /* For each node, vtkp_common_entries() of its leaves. Agreeing ranks fill in what they lack. */
    int64_t *common_entries;
};

/* Both check the dataset and that its pieces are alike, and open a document for each leaf. The time
 * of a composite overrides the times within it. Unless `time` is NULL, it overrides them all. Close
 * the bundle whatever the status. */
int vtkp_open_bundle(struct vtkp_bundle *bundle, vtkp_context *context, struct vtkp_call call,
                     const vtkp_dataset *dataset, const double *time);
int vtkp_open_chunked_bundle(struct vtkp_bundle *bundle, vtkp_context *context,
                             struct vtkp_call call, const vtkp_dataset *dataset);

/* Prints what a leaf must have in common with the others of its node. */
void vtkp_describe_leaf(struct vtkp_buffer *text, const struct vtkp_bundle *bundle, int64_t leaf);

/* This is a vtkp_agreement for bundles, whose ranges are those of each node's common entries. */
struct vtkp_bundle_agreement {
    int (*join_ranges)(void *state, int status, struct vtkp_range *ranges, int64_t count);
    int (*sum_gain)(void *state, int status, int64_t *gain);
    void *state;
};

/* Prepares all documents as one, so their entries must be final. A relative bound refers to the
 * range over all leaves of a node. Without an agreement, which may be NULL, the bundle is all that
 * there is, and its boxes must nest. */
int vtkp_prepare_bundle(struct vtkp_bundle *bundle, const struct vtkp_bundle_agreement *agreement);

/* Gives the contents of some consecutive leaves of a prepared bundle, at least one. */
struct vtkp_contents vtkp_contents_of_leaves(const struct vtkp_bundle *bundle, int64_t first,
                                             int64_t count);

/* Frees the bundle and returns `status`. If that blames the data and a cell is wrong, the message
 * is replaced by one that names the first, with its leaf. */
int vtkp_close_bundle(struct vtkp_bundle *bundle, int status);

#endif
