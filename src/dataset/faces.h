/* The faces of polyhedra. They can only be read from the start, so one walk leaves marks from which
 * any block can be reached. */
#ifndef VTKP_DATASET_FACES_H
#define VTKP_DATASET_FACES_H

#include "dataset/cell_cursor.h"

/* Allocates the marks. Fails with VTKP_ERROR_DATA, and no details, if
 * the faces do not match the cells. */
int vtkp_mark_faces(struct vtkp_topology *topology, const struct vtkp_allocator *allocator,
                    struct vtkp_error *error);

const uint8_t *vtkp_fetch_faces(const struct vtkp_source *source, int64_t first, int64_t count,
                                uint8_t *scratch);
const uint8_t *vtkp_fetch_face_offsets(const struct vtkp_source *source, int64_t first,
                                       int64_t count, uint8_t *scratch);

/* Returns where the polyhedron at `position` ends, or -1 if its counts are impossible. */
int64_t vtkp_skip_polyhedron(struct vtkp_pager *faces, int64_t position);

/* These fetch the faces and their offsets for a topology with placeholder faces. */
const uint8_t *vtkp_fetch_placeholder_faces(const struct vtkp_source *source, int64_t first,
                                            int64_t count, uint8_t *scratch);
const uint8_t *vtkp_fetch_placeholder_face_offsets(const struct vtkp_source *source, int64_t first,
                                                   int64_t count, uint8_t *scratch);

#endif
