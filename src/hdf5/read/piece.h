/* Describes one step of a leaf: a group that holds a dataset, such as the root or a block. */
#ifndef VTKP_HDF5_READ_PIECE_H
#define VTKP_HDF5_READ_PIECE_H

#include "hdf5/read/array.h"

/* Says where a step, block or box lies in the file. It is the `handle` of a part. */
struct vtkp_h5_node {
    const char *group;
    int64_t step; /* It is VTKP_UNKNOWN for a file without steps, or for all of them. */
    /* The rest is for a box of AMR, and `level` is NULL otherwise. `first` counts the points and
     * the cells of the boxes before it, and `totals` those of the whole level. */
    const char *level;
    int64_t box, boxes, first[2], extent[6];
    const int64_t *totals;
};

struct vtkp_h5_leaf {
    struct vtkp_h5_session *session;
    struct vtkp_input_file *file;
    const char *group;
    const char *steps;        /* This group has the offsets, or else it is NULL. */
    int64_t step, step_count; /* The second is 0 without steps. */
    int64_t partitions[2];    /* These are the first and their number, where there are any. */
    bool has_old_names;       /* In version 2.2, the offsets of AMR are named in the singular. */
};

/* An array of the leaf, before it is cut into pieces. */
struct vtkp_h5_leaf_array {
    struct vtkp_h5_dataset *dataset;
    int place;
    const char *name;
    unsigned roles;
    int64_t next_row;                /* The next piece starts here. */
    struct vtkp_interval *step_rows; /* The shares of its pieces point to it. */
    /* `follows_step` says that the step before was the last to use the dataset, and `is_repeated`
     * that it also used the same rows. */
    bool follows_step, is_repeated;
};

/* Gives the step's entry in a table of offsets, or `usual` if there is no such table. VTK ignores
 * the tables of a single step, so these may also be empty. */
int64_t vtkp_h5_step_entry(const struct vtkp_h5_leaf *leaf, const char *table, int column,
                           int64_t usual);

/* Looks up one array of the leaf. Its dataset is NULL if the group has none of that name. */
struct vtkp_h5_leaf_array vtkp_h5_geometry(const struct vtkp_h5_leaf *leaf, const char *group,
                                           const char *dataset, int place, const char *name,
                                           int64_t first_row);

/* Lists the point, cell or field arrays in `holder`. The list ends with an entry whose dataset is
 * NULL, and lasts as long as the session. Arrays without offsets of their own start at
 * `usual_row`. */
struct vtkp_h5_leaf_array *vtkp_h5_list_arrays(const struct vtkp_h5_leaf *leaf, const char *holder,
                                               int place, int64_t usual_row);

/* Says that the step has at least so many rows of the array, from its next on. It is needed only if
 * not all pieces of the step are declared together. */
void vtkp_h5_note_step_rows(const struct vtkp_h5_leaf *leaf, struct vtkp_h5_leaf_array *array,
                            int64_t rows);

/* Both return the declaration's share, or NULL. The second takes the array's next rows. */
struct vtkp_h5_share *vtkp_h5_declare(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                                      const struct vtkp_h5_leaf_array *array,
                                      const struct vtkp_h5_slab *slab);
struct vtkp_h5_share *vtkp_h5_declare_rows(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                                           struct vtkp_h5_leaf_array *array, int64_t rows);

void vtkp_h5_declare_fields(const struct vtkp_h5_leaf *leaf);
void vtkp_h5_add_part(struct vtkp_h5_session *session, struct vtkp_input_file *file,
                      const struct vtkp_part *part);

/* Lists a step or a block, which lies in the same file. An empty block has no node. */
void vtkp_h5_add_inner_part(struct vtkp_h5_session *session, struct vtkp_input_file *file,
                            struct vtkp_part part, const struct vtkp_h5_node *node);

#endif
