/* Prints the index of a dataset that lies in several files: .pvti, .pvtu and the like. */
#ifndef VTKP_WRITE_INDEX_PIECES_H
#define VTKP_WRITE_INDEX_PIECES_H

#include "dataset/dataset.h"
#include "xml/markup.h"

/* The arguments of vtkp_write_piece_index(). */
struct vtkp_piece_index {
    vtkp_context *context;
    const vtkp_dataset *model;
    const double *time; /* It may be NULL. */
    int64_t count;
    const char *const *files;
    const int64_t *extents;
    int64_t whole[6]; /* set by printing */
};

/* Checks the pieces first. */
int vtkp_print_piece_index(struct vtkp_xml *marked, struct vtkp_piece_index *index);

#endif
