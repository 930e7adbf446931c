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
    bool has_token_faces;
};

struct vtkp_topology vtkp_topology_of(const vtkp_dataset *dataset, int list);

/* Makes the write fail if a callback changes the offsets, types or faces between two passes. */
int vtkp_watch_topology(struct vtkp_topology *topology, const struct vtkp_allocator *allocator,
                        struct vtkp_error *error);

/* Frees what that function and vtkp_mark_faces() have allocated. */
void vtkp_free_topology(struct vtkp_topology *topology, const struct vtkp_allocator *allocator);

/* One thread's access to the values of the cells. It must stay where it is. */
struct vtkp_cell_cursor {
    const struct vtkp_topology *topology;
    struct vtkp_error error; /* If a callback has failed, what was read since means nothing. */
    struct vtkp_pager parts[VTKP_FACES + 1], degrees;
};

void vtkp_start_cell_cursor(struct vtkp_cell_cursor *cursor, const struct vtkp_topology *topology);

/* Passes the cursor's failure on to `error`, which may be NULL. */
int vtkp_cell_cursor_status(const struct vtkp_cell_cursor *cursor, struct vtkp_error *error);

/* Ends a fetch: returns `values`, or NULL if the cursor has failed. */
VTKP_INLINE const uint8_t *vtkp_fetched_cells(const struct vtkp_cell_cursor *cursor,
                                              const struct vtkp_source *source,
                                              const uint8_t *values)
{
    return vtkp_cell_cursor_status(cursor, source->error) == VTKP_OK ? values : NULL;
}

/* The topology must stay where it is. The two parts for faces need vtkp_mark_faces() before they
 * are fetched. */
struct vtkp_source vtkp_cell_source(const struct vtkp_topology *topology, int part);

/* Their nodes are ordered in a way that VTK takes only from file version 2.1 on. */
int vtkp_find_higher_order_hexahedra(const struct vtkp_topology *topology, bool *has_any,
                                     struct vtkp_error *error);

/* Returns VTKP_OK, and leaves `error` alone, if all cells are sound or a callback withholds them.
 */
int vtkp_find_bad_cell(const struct vtkp_topology *topology, struct vtkp_error *error);

VTKP_INLINE int64_t vtkp_type_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell)
{
    return cursor->topology->types ? vtkp_pager_integer(&cursor->parts[VTKP_TYPES], cell)
                                   : cursor->topology->cells.type;
}

/* In the connectivity, counted from 0. Cell -1 ends at 0. */
VTKP_INLINE int64_t vtkp_end_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell)
{
    const struct vtkp_cell_list *cells = &cursor->topology->cells;
    if (!cells->has_offsets || cell < 0)
        return (cell + 1) * cells->nodes;
    uint64_t offset =
        (uint64_t)vtkp_pager_integer(&cursor->parts[VTKP_OFFSETS], cell + cells->leading_offsets);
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
const int64_t *vtkp_degrees_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell,
                                    int64_t degrees[3]);

#endif
