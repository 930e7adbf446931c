/* What has to be worked out from a piece's cells: lengths, faces, and the order of nodes. */
#ifndef VTKP_READ_CELLS_H
#define VTKP_READ_CELLS_H

#include "read/reader.h"

/* Sets piece->ids[list], which is the last offset. */
int vtkp_count_ids(const struct vtkp_call *call, struct vtkp_piece *piece, int list);

/* Gives Int64 values as vtkp_set_faces() takes them, from either layout, with ids of the whole. */
int vtkp_open_faces(const struct vtkp_call *call, const struct vtkp_piece *piece,
                    struct vtkp_stored *faces);

/* If the piece has higher-order hexahedra in the old order, replaces its connectivity by one in
 * today's order. */
int vtkp_modernise_hexahedra(const struct vtkp_call *call, struct vtkp_piece *piece,
                             struct vtkp_stored *connectivity);

#endif
