/* Datasets that hold other datasets: pieces, multiblocks and AMR. Writers take their outline. */
#ifndef VTKP_DATASET_COMPOSITE_H
#define VTKP_DATASET_COMPOSITE_H

#include "dataset/dataset.h"

enum {
    /* This is far beyond any real tree, and within what readers that recurse can take. */
    VTKP_DEEPEST_BLOCK = 64,
    /* With a ratio of 2, one coarse cell then has more fine ones than VTK's indexes can count. */
    VTKP_MOST_LEVELS = 32,
};

struct vtkp_child {
    vtkp_dataset *dataset;
    char *name; /* Only a block has one. */
    int level;
};

struct vtkp_level {
    double spacing[3];
    int64_t ratios[3]; /* So many of its cells make one of the level before; 1 on the first. */
    int64_t boxes;
};

/* The origin of an AMR dataset is that of the vtkp_dataset. */
struct vtkp_composite {
    struct vtkp_buffer children; /* It has a vtkp_child for each, in the order of adding. */
    struct vtkp_name_list names; /* It has the blocks. */
    const vtkp_dataset
        *parent;         /* A multiblock lies in at most one other, which rules out cycles. */
    bool was_given_null; /* The error that the dataset keeps is that a part was NULL. */
    int level_count;
    struct vtkp_level levels[];
};

VTKP_INLINE int64_t vtkp_child_count(const vtkp_dataset *dataset)
{
    return (int64_t)(dataset->composite->children.size / sizeof(struct vtkp_child));
}

VTKP_INLINE struct vtkp_child *vtkp_child_at(const vtkp_dataset *dataset, int64_t index)
{
    return (struct vtkp_child *)(void *)dataset->composite->children.bytes + index;
}

/* Returns the extension of a dataset's XML file. Pieces have that of the first, or else "". */
const char *vtkp_xml_extension(const vtkp_dataset *dataset);

#endif
