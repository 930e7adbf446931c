/* One list of cells during a write: the sources of its arrays in VTK's form.
 *
 * Each source checks the block that it fetches, while that is in cache, but only says yes or no.
 * After a no, vtkp_find_bad_cell() goes through the cells in order to explain it. */
#ifndef VTKP_DATASET_TOPOLOGY_H
#define VTKP_DATASET_TOPOLOGY_H

#include "dataset/dataset.h"
#include "dataset/pager.h"

struct vtkp_topology {
    struct vtkp_cell_list cells; /* with its count filled in */
    const struct vtkp_view *connectivity, *offsets;
    const struct vtkp_view *types, *faces, *degrees; /* each may be NULL */
    int64_t points, ids;
    int64_t *face_marks; /* where the faces of every so many cells begin */
    vtkp_page_checksum *checksums[VTKP_FACES + 1]; /* NULL but for parts that are computed */
    /* VTK gives a .pvtu's polyhedra the wrong faces after a file that lists none. So a piece
     * without polyhedra can list its first cell with 0 faces. */
    bool has_placeholder_faces;
};

struct vtkp_topology vtkp_topology_of(const vtkp_dataset *dataset, int list);

/* Makes the write fail if a callback changes the offsets, types or faces between two passes. */
int vtkp_watch_topology(struct vtkp_topology *topology, const struct vtkp_allocator *allocator,
                        struct vtkp_error *error);

/* Frees what that function and vtkp_mark_faces() have allocated. */
void vtkp_free_topology(struct vtkp_topology *topology, const struct vtkp_allocator *allocator);

/* The topology must stay where it is. The two parts for faces need vtkp_mark_faces() before they
 * are fetched. */
struct vtkp_source vtkp_cell_source(const struct vtkp_topology *topology, int part);

/* Looks for Lagrange and Bezier hexahedra. VTK takes their order of nodes only from file version
 * 2.1 on. */
int vtkp_find_higher_order_hexahedra(const struct vtkp_topology *topology, bool *has_any,
                                     struct vtkp_error *error);

/* Returns VTKP_OK, and leaves `error` alone, if all cells are sound or a callback withholds them.
 */
int vtkp_find_bad_cell(const struct vtkp_topology *topology, struct vtkp_error *error);

/* Returns the view of a part up to VTKP_FACES, or NULL if the cells lack that part. */
VTKP_INLINE const struct vtkp_view *vtkp_view_of_part(const struct vtkp_topology *topology,
                                                      int part)
{
    const struct vtkp_view *const views[] = { [VTKP_CONNECTIVITY] = topology->connectivity,
                                              [VTKP_OFFSETS] = topology->offsets,
                                              [VTKP_TYPES] = topology->types,
                                              [VTKP_FACES] = topology->faces };
    return views[part];
}

VTKP_INLINE bool vtkp_is_point_id(const struct vtkp_topology *topology, int64_t id)
{
    return (uint64_t)id - (uint64_t)topology->cells.first_id < (uint64_t)topology->points;
}

/* Tells whether a cell may have so many nodes. The type must be a known one. */
bool vtkp_cell_has_its_nodes(const struct vtkp_topology *topology, int type, int64_t nodes,
                             const int64_t *degrees);

/* Returns how many arrays a file has for this list of cells. */
VTKP_INLINE int vtkp_parts_in_file(const vtkp_dataset *dataset,
                                   const struct vtkp_topology *topology)
{
    bool has_faces = topology->faces || topology->has_placeholder_faces;
    return VTKP_MIN(dataset->kind->cell_parts, has_faces ? VTKP_CELL_PARTS : VTKP_FACES);
}

#endif
