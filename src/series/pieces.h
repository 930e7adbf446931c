#ifndef VTKP_SERIES_PIECES_H
#define VTKP_SERIES_PIECES_H

#include "dataset/dataset.h"

/* The arguments of vtkp_write_piece_index(). */
struct vtkp_index {
    vtkp_context *context;
    const vtkp_dataset *model;
    int64_t count;
    const char *const *files;
    const int64_t *extents;
    int64_t whole[6]; /* set by printing */
};

/* Checks the pieces first. */
int vtkp_print_index(struct vtkp_buffer *xml, struct vtkp_index *index);

#endif
