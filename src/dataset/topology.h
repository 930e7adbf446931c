/* One list of cells during a write: the sources of its arrays in VTK's form.
 *
 * Each source checks the block that it fetches, while that is in cache, but only says yes or no.
 * After a no, vtkp_find_bad_cell() goes through the cells in order to explain it. */
#ifndef VTKP_DATASET_TOPOLOGY_H
#define VTKP_DATASET_TOPOLOGY_H

#include "dataset/dataset.h"

struct vtkp_topology {
    struct vtkp_cell_list cells; /* with its count filled in */
    const struct vtkp_view *connectivity, *offsets;
    const struct vtkp_view *types, *faces, *degrees; /* each may be NULL */
    int64_t points, ids;
    int64_t *face_marks; /* where the faces of every so many cells begin */
    /* VTK gives a .pvtu's polyhedra the wrong faces after a file that lists none. So a piece
     * without polyhedra can list its first cell with 0 faces. */
    bool has_token_faces;
};

struct vtkp_topology vtkp_topology_of(const vtkp_dataset *dataset, int list);

/* The topology must stay where it is. The two parts for faces need vtkp_mark_faces() before they
 * are fetched. */
struct vtkp_source vtkp_cell_source(const struct vtkp_topology *topology, int part);

/* Their nodes are ordered in a way that VTK takes only from file version 2.1 on. */
bool vtkp_has_higher_order_hexahedra(const struct vtkp_topology *topology);

/* Returns VTKP_OK if all cells are sound. */
int vtkp_find_bad_cell(const struct vtkp_topology *topology, struct vtkp_error *error);

VTKP_INLINE int64_t vtkp_type_of_cell(const struct vtkp_topology *topology, int64_t cell)
{
    return topology->types ? vtkp_view_integer(topology->types, cell) : topology->cells.type;
}

/* In the connectivity, counted from 0. Cell -1 ends at 0. */
VTKP_INLINE int64_t vtkp_end_of_cell(const struct vtkp_topology *topology, int64_t cell)
{
    const struct vtkp_cell_list *cells = &topology->cells;
    if (!cells->has_offsets || cell < 0)
        return (cell + 1) * cells->nodes;
    uint64_t offset = (uint64_t)vtkp_view_integer(topology->offsets, cell + cells->leading_offsets);
    return (int64_t)(offset - (uint64_t)cells->first_offset);
}

VTKP_INLINE bool vtkp_is_point_id(const struct vtkp_topology *topology, int64_t id)
{
    return (uint64_t)id - (uint64_t)topology->cells.first_id < (uint64_t)topology->points;
}

/* For a known type. */
bool vtkp_cell_has_its_nodes(const struct vtkp_topology *topology, int type, int64_t nodes,
                             const int64_t *degrees);

/* Returns `degrees`, filled in, or NULL if the mesh has none. */
const int64_t *vtkp_degrees_of_cell(const struct vtkp_topology *topology, int64_t cell,
                                    int64_t degrees[3]);

#endif
