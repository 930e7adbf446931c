/* How the leaves of a bundle, and those of other ranks, are spread over XML files. */
#ifndef VTKP_WRITE_SPREAD_H
#define VTKP_WRITE_SPREAD_H

#include "write/bundle.h"

struct vtkp_spread {
    struct vtkp_bundle *bundle;
    enum { VTKP_ONE_FILE, VTKP_PIECE_INDEX, VTKP_BLOCK_INDEX, VTKP_BOX_INDEX } form;
    const char *stem; /* It is the name of the index without its extension, and has no NUL. */
    int stem_length;
};

/* Checks that the path suits the dataset, whose ranks must have taken their census. The path is
 * borrowed, and is NULL for a file that goes elsewhere. A plain dataset has an index only if
 * `is_piece` is set. */
int vtkp_plan_spread(struct vtkp_spread *spread, struct vtkp_bundle *bundle, const char *path,
                     bool is_piece);

/* Returns how many files the leaves of a node take, over all ranks. */
int64_t vtkp_files_of_node(const struct vtkp_spread *spread, int64_t node);

/* The file of some of this process's leaves: of a single one, or of all that it has of the node. */
struct vtkp_file_share {
    int64_t node, number; /* The number counts the files of the node. */
    int64_t first_leaf, leaf_count;
    bool is_shared; /* Other ranks have leaves in it too. */
    bool is_first;  /* None of them comes before this one. */
};

/* Gives the share that starts with this leaf. */
struct vtkp_file_share vtkp_share_at(const struct vtkp_spread *spread, int64_t leaf);

/* Prints a file's name relative to the index, such as flow/flow_7.vtu for flow.pvtu. */
void vtkp_print_file_name(struct vtkp_buffer *name, const struct vtkp_spread *spread, int64_t node,
                          int64_t number);

bool vtkp_has_polyhedra(const struct vtkp_bundle *bundle);

/* Fits the documents to their files, before the bundle is prepared. `has_polyhedra` is true if that
 * is so on any rank. */
int vtkp_adapt_to_spread(const struct vtkp_spread *spread, bool has_polyhedra);

#endif
