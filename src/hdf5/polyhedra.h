/* The faces of polyhedra as VTKHDF has them: as polygons, and a list of those for each cell. */
#ifndef VTKP_HDF5_POLYHEDRA_H
#define VTKP_HDF5_POLYHEDRA_H

#include "dataset/topology.h"

/* A place in the stream of faces, between two cells. It counts what comes before. */
struct vtkp_face_mark {
    int64_t position, cells, faces, ids;
};

/* With all zeros, it has no faces. */
struct vtkp_polyhedra {
    const struct vtkp_topology *topology;
    struct vtkp_face_mark *marks, end;
};

/* Allocates the marks, which the caller releases. Fails with VTKP_ERROR_DATA, and no details, if
 * the faces do not match the cells. */
int vtkp_mark_polyhedra(struct vtkp_polyhedra *polyhedra, const struct vtkp_topology *topology,
                        const struct vtkp_call *call);

/* The four arrays that describe the faces. The offsets lack their leading 0. No two cells share a
 * face, so the faces of the cells are just 0, 1, 2 and so on. */
enum vtkp_face_array {
    VTKP_FACE_POINTS,
    VTKP_FACE_ENDS,
    VTKP_FACES_OF_CELLS,
    VTKP_ENDS_OF_CELLS,
    VTKP_FACE_ARRAYS
};

struct vtkp_source vtkp_polyhedra_source(const struct vtkp_polyhedra *polyhedra,
                                         enum vtkp_face_array array, int type);

#endif
