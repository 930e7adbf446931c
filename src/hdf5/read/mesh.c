/* The partitions of an UnstructuredGrid or of PolyData lie end to end in each dataset. */
#include <math.h>

#include "hdf5/names.h"
#include "hdf5/read/groups.h"
#include "hdf5/read/kinds.h"
#include "hdf5/read/tables.h"

/* Lists of ids in VTK's form of offsets and connectivity. They hold the points of cells, the points
 * of faces, or the faces of polyhedra. */
struct lists {
    struct vtkp_h5_dataset *list_counts, *id_counts;
    struct vtkp_h5_leaf_array offsets, ids;
};

struct mesh {
    struct vtkp_h5_dataset *point_counts;
    struct vtkp_h5_leaf_array points, types, *point_data, *cell_data;
    struct lists cells[VTKP_MOST_CELL_LISTS], faces, polyhedra;
};

/* Gives the step's offset, and fails if a file of several steps lacks the table. VTK needs it too,
 * and a guess would silently repeat the first step. */
static int64_t step_offset(const struct vtkp_h5_leaf *leaf, const char *table, int column)
{
    if (leaf->step_count > 1)
        vtkp_h5_table(leaf->session, leaf->steps, table);
    return vtkp_h5_step_entry(leaf, table, column, 0);
}

/* Each partition before the step has one offset more than it has lists. */
static int64_t first_offset(const struct vtkp_h5_leaf *leaf, int64_t lists_before)
{
    return lists_before + leaf->partitions[0];
}

/* Returns the number of cells that are stored before those of the step. */
static int64_t find_cells(const struct vtkp_h5_leaf *leaf, int list, struct lists *cells)
{
    struct vtkp_h5_session *session = leaf->session;
    const bool is_polydata = leaf->file->kind->cell_lists > 1;
    const char *group = is_polydata
                            ? vtkp_h5_print(session, "%s/%s", leaf->group, vtkp_h5_list_names[list])
                            : leaf->group;
    if (is_polydata && !vtkp_h5_names(session, group, false))
        return 0;
    const int place = VTKP_CELL_LIST + list;
    const int64_t before = step_offset(leaf, "CellOffsets", list);
    cells->list_counts = vtkp_h5_table(session, group, "NumberOfCells");
    cells->id_counts = vtkp_h5_table(session, group, "NumberOfConnectivityIds");
    cells->offsets =
        vtkp_h5_geometry(leaf, group, "Offsets", place, "offsets", first_offset(leaf, before));
    cells->ids = vtkp_h5_geometry(leaf, group, "Connectivity", place, "connectivity",
                                  step_offset(leaf, "ConnectivityIdOffsets", list));
    return before;
}

static void find_faces(const struct vtkp_h5_leaf *leaf, struct mesh *mesh, int64_t cells_before)
{
    struct vtkp_h5_session *session = leaf->session;
    struct lists *faces = &mesh->faces, *polyhedra = &mesh->polyhedra;
    const char *group = leaf->group;
    faces->list_counts = vtkp_h5_find(session, group, "NumberOfFaces");
    if (!faces->list_counts || faces->list_counts->values == 0) {
        faces->list_counts = NULL;
        return;
    }
    faces->id_counts = vtkp_h5_table(session, group, "NumberOfFaceConnectivityIds");
    faces->offsets =
        vtkp_h5_geometry(leaf, group, "FaceOffsets", VTKP_CELL_LIST, "face_offsets",
                         first_offset(leaf, step_offset(leaf, "FaceOffsetsOffsets", 0)));
    faces->ids =
        vtkp_h5_geometry(leaf, group, "FaceConnectivity", VTKP_CELL_LIST, "face_connectivity",
                         step_offset(leaf, "FaceConnectivityOffsets", 0));
    polyhedra->list_counts = mesh->cells->list_counts;
    polyhedra->id_counts = vtkp_h5_table(session, group, "NumberOfPolyhedronToFaceIds");
    polyhedra->offsets = vtkp_h5_geometry(leaf, group, "PolyhedronOffsets", VTKP_CELL_LIST,
                                          "polyhedron_offsets", first_offset(leaf, cells_before));
    polyhedra->ids =
        vtkp_h5_geometry(leaf, group, "PolyhedronToFaces", VTKP_CELL_LIST, "polyhedron_to_faces",
                         step_offset(leaf, "PolyhedronToFaceIdOffsets", 0));
}

static void find_arrays(const struct vtkp_h5_leaf *leaf, struct mesh *mesh)
{
    const int64_t points_before = step_offset(leaf, "PointOffsets", 0);
    int64_t cells_before = 0;
    mesh->points =
        vtkp_h5_geometry(leaf, leaf->group, "Points", VTKP_GEOMETRY, "points", points_before);
    for (int list = 0; list < leaf->file->kind->cell_lists; list++)
        cells_before += find_cells(leaf, list, mesh->cells + list);
    if (leaf->file->kind->cell_lists == 1) {
        mesh->types =
            vtkp_h5_geometry(leaf, leaf->group, "Types", VTKP_CELL_LIST, "types", cells_before);
        find_faces(leaf, mesh, cells_before);
    }
    mesh->point_data = vtkp_h5_list_arrays(leaf, leaf->group, VTKP_POINT_DATA, points_before);
    mesh->cell_data = vtkp_h5_list_arrays(leaf, leaf->group, VTKP_CELL_DATA, cells_before);
}

/* Moves on past the partition's lists, and returns their number. The reader takes offsets without
 * their leading 0, as XML has them. */
static int64_t take_lists(const struct vtkp_h5_leaf *leaf, struct vtkp_part *part,
                          struct lists *lists, int64_t row, bool are_wanted)
{
    const int64_t count = vtkp_h5_count_at(leaf->session, lists->list_counts, row, 0),
                  ids = vtkp_h5_count_at(leaf->session, lists->id_counts, row, 0);
    lists->offsets.next_row++;
    if (count == 0 || !are_wanted) {
        lists->offsets.next_row = VTKP_MIN(lists->offsets.next_row + count, VTKP_LARGEST_ARRAY);
        lists->ids.next_row = VTKP_MIN(lists->ids.next_row + ids, VTKP_LARGEST_ARRAY);
        return count;
    }
    struct vtkp_h5_share *offsets = vtkp_h5_declare_rows(leaf, part, &lists->offsets, count);
    if (offsets)
        offsets->follows_zero = true;
    vtkp_h5_declare_rows(leaf, part, &lists->ids, ids);
    return count;
}

static void add_partition(const struct vtkp_h5_leaf *leaf, struct mesh *mesh, int64_t row)
{
    struct vtkp_part part = { .time = (double)NAN,
                              .points =
                                  vtkp_h5_count_at(leaf->session, mesh->point_counts, row, 0) };
    int64_t cells = 0;
    vtkp_h5_declare_rows(leaf, &part, &mesh->points, part.points);
    for (int list = 0; list < leaf->file->kind->cell_lists; list++)
        cells += part.list_cells[list] = take_lists(leaf, &part, mesh->cells + list, row, true);
    vtkp_h5_declare_rows(leaf, &part, &mesh->types, cells);
    const bool has_faces = take_lists(leaf, &part, &mesh->faces, row, true) > 0;
    take_lists(leaf, &part, &mesh->polyhedra, row, has_faces);
    for (struct vtkp_h5_leaf_array *array = mesh->point_data; array->dataset; array++)
        vtkp_h5_declare_rows(leaf, &part, array, part.points);
    for (struct vtkp_h5_leaf_array *array = mesh->cell_data; array->dataset; array++)
        vtkp_h5_declare_rows(leaf, &part, array, cells);
    vtkp_h5_add_part(leaf->session, leaf->file, &part);
}

void vtkp_h5_describe_mesh(struct vtkp_h5_leaf *leaf)
{
    struct vtkp_h5_session *session = leaf->session;
    struct mesh mesh = { .point_counts = vtkp_h5_table(session, leaf->group, "NumberOfPoints") };
    if (!mesh.point_counts)
        return;
    const int64_t first = leaf->partitions[0] = step_offset(leaf, "PartOffsets", 0);
    const int64_t count = leaf->partitions[1] = vtkp_h5_step_entry(
        leaf, "NumberOfParts", 0, mesh.point_counts->lengths[0] / VTKP_MAX(leaf->step_count, 1));
    vtkp_h5_can_afford(session, count, VTKP_PRICE_OF_ELEMENT, "partitions");
    find_arrays(leaf, &mesh);
    for (int64_t i = 0; i < count && vtkp_h5_ok(session); i++)
        add_partition(leaf, &mesh, first + i);
}
