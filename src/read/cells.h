/* What has to be worked out from a piece's cells: lengths, faces, and the order of nodes. */
#ifndef VTKP_READ_CELLS_H
#define VTKP_READ_CELLS_H

#include "read/reader.h"
#include "read/stored.h"

/* Sets piece->ids[list], which is the last offset. */
int vtkp_count_ids(const vtkp_reader *reader, struct vtkp_piece *piece, int list);

/* Gives Int64 values as vtkp_set_faces() takes them, from either layout, with `shift` added to ids.
 */
int vtkp_gather_faces(const vtkp_reader *reader, const struct vtkp_piece *piece, int64_t shift,
                      struct vtkp_buffer *faces);

/* Below version 2.1, higher-order hexahedra have two edges the other way round. If the piece has
 * such, replaces its connectivity by one in today's order. */
int vtkp_modernise_hexahedra(const vtkp_reader *reader, struct vtkp_piece *piece,
                             struct vtkp_stored *connectivity);

#endif
