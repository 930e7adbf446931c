/* Any dataset as two flat lists, so that writers need neither recursion nor special cases. */
#ifndef VTKP_DATASET_OUTLINE_H
#define VTKP_DATASET_OUTLINE_H

#include "dataset/composite.h"

/* A dataset of one of the five kinds: a piece, a box, a block, or all that there is. */
struct vtkp_leaf {
    const vtkp_dataset *dataset;
    int64_t node;
    int64_t number; /* It counts the pieces of the node, or the boxes of the level. */
    int level;
    int64_t extent[6]; /* It counts points. That of a box is the one of vtkp_place_box(). */
};

/* The root or a block. A multiblock has no leaves, and is followed by its blocks. The leaves of any
 * other node have the same arrays, and a dataset that is no composite is its own only leaf. */
struct vtkp_outline_node {
    const vtkp_dataset *dataset;
    const char *name; /* The root has none. */
    int64_t parent;   /* The root has -1. */
    int depth;        /* The root has 0. */
    int64_t first_leaf, leaf_count;
    /* The rest covers all ranks once they have agreed, and until then this process alone. */
    const struct vtkp_kind *leaf_kind; /* It is NULL if there is no leaf. */
    int64_t leaves_before, all_leaves;
    int64_t holders_before, all_holders; /* They count the ranks that have leaves. */
};

struct vtkp_outline {
    struct vtkp_outline_node *nodes; /* They are in depth-first order, the root first. */
    struct vtkp_leaf *leaves; /* They are in the order of their nodes, and boxes level by level. */
    int64_t node_count, leaf_count;
};

/* Checks the dataset, which may be NULL, and all within it. Free the outline whatever the status.
 */
int vtkp_make_outline(struct vtkp_outline *outline, vtkp_context *context,
                      const vtkp_dataset *dataset);
void vtkp_free_outline(struct vtkp_outline *outline, const struct vtkp_allocator *allocator);

/* Returns the time of the outermost dataset that has one, among a node and those around it. Returns
 * NULL if none has. */
const double *vtkp_time_of_node(const struct vtkp_outline *outline, int64_t node);

/* If `status` is a failure, both put the place in the composite before the message, such as
 * "block 'fluid': piece 3". They return `status`. */
int vtkp_blame_node(struct vtkp_error *error, int status, const struct vtkp_outline *outline,
                    int64_t node);
int vtkp_blame_leaf(struct vtkp_error *error, int status, const struct vtkp_outline *outline,
                    int64_t leaf);

VTKP_INLINE bool vtkp_is_multiblock(const vtkp_dataset *dataset)
{
    return dataset->kind->flags & VTKP_HAS_BLOCKS;
}

VTKP_INLINE bool vtkp_is_amr(const vtkp_dataset *dataset)
{
    return dataset->kind->flags & VTKP_HAS_BOXES;
}

#endif
