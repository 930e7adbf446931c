/* The faces of a piece's polyhedra, from either of VTK's layouts. Counting and checking go through
 * a window; only vtkp_open_faces() holds them all in memory. */
#ifndef VTKP_READ_FACES_H
#define VTKP_READ_FACES_H

#include "read/reader.h"

#define VTKP_LACKS_FACES                                                                           \
    "it is a polyhedron, but <Cells> has neither the array 'faces' nor 'face_connectivity'"

/* Sets piece->face_values. */
int vtkp_count_faces(const struct vtkp_call *call, struct vtkp_piece *piece);

/* Gives Int64 values as vtkp_set_faces() takes them, with the point ids of the whole dataset.
 * vtkp_count_faces() must have been called. */
int vtkp_open_faces(const struct vtkp_call *call, const struct vtkp_piece *piece,
                    struct vtkp_stored *faces);

/* Fails with the first polyhedron that is wrong, in a dataset of that many points. */
int vtkp_check_faces(const struct vtkp_call *call, const struct vtkp_piece *piece, int64_t points);

#endif
