/* The sizes of a dataset's pieces, and of the whole that they form. */
#ifndef VTKP_READ_PIECES_H
#define VTKP_READ_PIECES_H

#include "read/reader.h"

/* `listing` is the piece's entry in a parallel index, or NULL. */
int vtkp_add_piece(vtkp_reader *reader, const struct vtkp_input_file *file,
                   const struct vtkp_part *part, const struct vtkp_part *listing);

/* Works out the whole, after the last piece has been added. */
int vtkp_join_pieces(vtkp_reader *reader);

/* Fails if structured pieces leave a gap, where VTK would show arbitrary values. Pieces that abut,
 * as PETSc writes them, have all points but lack the cells between them. */
int vtkp_check_covered(vtkp_reader *reader, bool needs_cells);

/* Makes the piece pay into the reader's budget. */
int vtkp_attach_budget(vtkp_reader *reader, struct vtkp_piece *piece);

/* Opens an array of the piece, and pays for it the first time. The caller closes `stored` whatever
 * the status. */
int vtkp_open_declared(const struct vtkp_call *call, const struct vtkp_piece *piece,
                       const struct vtkp_declaration *array, struct vtkp_stored *stored);

VTKP_INLINE int64_t vtkp_points_along(const int64_t extent[6], int64_t axis)
{
    return VTKP_MAX(extent[2 * axis + 1] - extent[2 * axis] + 1, 0);
}

VTKP_INLINE int vtkp_blame_piece(struct vtkp_error *error, const struct vtkp_piece *piece,
                                 int status)
{
    return piece->label ? vtkp_blame(error, status, "%s", piece->label) : status;
}

#endif
