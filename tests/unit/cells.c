/* Meshes that would crash or mislead a reader are refused, with the first cell at fault. */
#include "harness.h"

#include "dataset/topology.h"

#define IDS(...) VIEW(vtkp_packed(VTKP_INT64, DIMS(__VA_ARGS__), sizeof(DIMS(__VA_ARGS__)) / 8, 1))

static vtkp_dataset *mesh_of(int64_t points)
{
    static const float origin[3];
    vtkp_dataset *mesh;
    vtkp_unstructured_create(context, VIEW(vtkp_member(VTKP_FLOAT32, origin, points, 3, 0)), &mesh);
    return owned(mesh);
}

static void assert_invalid(const vtkp_dataset *mesh, const char *fault)
{
    ASSERT_FAILS(vtkp_write(context, mesh, "out"), VTKP_ERROR_DATA, fault);
    assert_int_equal(count_files(), 0);
}

TEST(every_way_to_describe_the_same_cells_gives_the_same_file)
{
    const vtkp_array *types = IDS(5, 5), *ids = IDS(0, 1, 2, 3, 2, 1),
                     *from_1 = IDS(1, 2, 3, 4, 3, 2);
    vtkp_dataset *mesh = mesh_of(4);
    vtkp_set_cells(mesh, types, ids, IDS(3, 6), 0);
    struct bytes expected = written(mesh);
    const struct {
        const vtkp_array *offsets;
        int first_id;
    } ways[] = { { IDS(3, 6), 0 },    { IDS(0, 3, 6), 0 }, { IDS(3, 6), 1 }, { IDS(0, 3, 6), 1 },
                 { IDS(1, 4, 7), 1 }, { NULL, 0 },         { NULL, 1 } };
    for (size_t i = 0; i < VTKP_COUNT_OF(ways); i++) {
        const vtkp_array *given = ways[i].first_id ? from_1 : ids;
        vtkp_set_cells_of_type(mesh, VTKP_TRIANGLE, given, ways[i].offsets, ways[i].first_id);
        assert_same(written(mesh), expected);
        if (ways[i].offsets)
            vtkp_set_cells(mesh, types, given, ways[i].offsets, ways[i].first_id);
        assert_same(written(mesh), expected);
    }
}

TEST(each_kind_of_fault_is_named)
{
    const struct {
        const vtkp_array *types, *ids, *offsets;
        int first_id;
        const char *fault;
    } cases[] = {
        { IDS(3, 3), IDS(0, 1, 2, 4), IDS(2, 4), 0, "cell 1: point id 4 is out of range" },
        { IDS(3, 3), IDS(0, -1, 2, 4), IDS(2, 4), 0, "cell 0: point id -1 is out of range" },
        { IDS(3, 3), IDS(1, 2, 0, 4), IDS(2, 4), 1, "cell 1 (counted from 0): point id 0" },
        { IDS(3), IDS(1, INT64_MIN), IDS(2), 1, "out of range" },
        { IDS(4, 4, 4), IDS(0, 1, 2, 3), IDS(3, 2, 4), 0, "cell 1: the offsets decrease" },
        { IDS(4, 4), IDS(0, 1, 2, 3), IDS(INT64_MIN, 4), 0, "cell 0: the offsets decrease" },
        { IDS(4, 4), IDS(0, 1, 2, 3), IDS(2, INT64_MAX), 0, "cell 1: its offset" },
        { IDS(3), IDS(0, 1, 2), IDS(2), 0, "leaves 1 ids of the connectivity unused" },
        { IDS(1, 10), IDS(0, 1, 2, 3), IDS(1, 4), 0, "cell 1: 3 nodes, but type 10 (tetra) has 4" },
        { IDS(7), IDS(0, 1), IDS(2), 0, "(polygon) has at least 3" },
        { IDS(69), IDS(0, 1, 2, 3), IDS(4), 0, "4 nodes fit no degree" },
        { IDS(1, 17), IDS(0, 1), IDS(1, 2), 0, "cell 1: unknown cell type 17" },
        { IDS(1, 257), IDS(0, 1), IDS(1, 2), 0, "cell 1: unknown cell type 257" },
        { IDS(-1), IDS(0), IDS(1), 0, "cell 0: unknown cell type -1" },
        { IDS(42), IDS(0, 1, 2, 3), IDS(4), 0, "cell 0: a polyhedron needs faces" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        vtkp_dataset *mesh = mesh_of(4);
        ASSERT_OK(vtkp_set_cells(mesh, cases[i].types, cases[i].ids, cases[i].offsets,
                                 cases[i].first_id));
        assert_invalid(mesh, cases[i].fault);
    }
}

/* Blocks check their own part of each array, so a fault must be seen wherever the cuts fall. */
TEST(a_fault_is_found_at_any_cell_in_any_block)
{
    enum { CELLS = 1200, NODES = 3 };
    static uint8_t types[CELLS];
    static int32_t ids[CELLS][NODES], ends[CELLS];
    vtkp_dataset *mesh = mesh_of(9);
    uint64_t seed = 7;
    for (int round = 0; round < 600; round++) {
        memset(types, VTKP_TRIANGLE, sizeof types);
        memset(ids, 0, sizeof ids);
        for (int32_t cell = 0; cell < CELLS; cell++)
            ends[cell] = (cell + 1) * NODES;
        vtkp_set_cells(mesh, VIEW(vtkp_packed(VTKP_UINT8, types, CELLS, 1)),
                       VIEW(vtkp_packed(VTKP_INT32, ids, CELLS, NODES)),
                       VIEW(vtkp_packed(VTKP_INT32, ends, CELLS, 1)), 0);
        size_t cell =
            round % 10 ? random_below(&seed, CELLS) : (size_t)(round % 20 ? 0 : CELLS - 1);
        if (round % 3 == 0)
            ids[cell][random_below(&seed, NODES)] = round % 2 ? 9 : -1;
        else if (round % 3 == 1)
            ends[cell] += round % 2 ? 1 : -4;
        else
            types[cell] = round % 2 ? VTKP_QUAD : 200;
        char fault[32];
        (void)snprintf(fault, sizeof fault, "cell %zu: ", cell);
        vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE, round % 4 ? 40 + round : 0);
        vtkp_set_int(context, VTKP_OPT_ENCODING, round % 7 % 4);
        assert_invalid(mesh, fault);
    }
}

TEST(wrong_faces_are_named)
{
    const struct {
        const vtkp_array *faces;
        const char *fault;
    } cases[] = {
        { IDS(2, 3, 0, 1, 2, 3, 0, 1, 4), "cell 1: face 1: point id 4" },
        { IDS(2, 3, 0, 1, 2, 3, 0, 1), "cell 1: its faces" },
        { IDS(1, 2, 0, 1), "cell 1: its faces" },
        { IDS(INT64_MAX, INT64_MAX), "cell 1: its faces" },
        { IDS(1, 3, 0, 1, 2, 7), "the faces have 6 values, but the polyhedra use only 5" },
    };
    vtkp_dataset *mesh = mesh_of(4);
    const vtkp_array *types = IDS(1, 42), *ids = IDS(0, 0, 1, 2, 3), *offsets = IDS(1, 5);
    vtkp_set_cells(mesh, types, ids, offsets, 0);
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        ASSERT_OK(vtkp_set_faces(mesh, cases[i].faces));
        assert_invalid(mesh, cases[i].fault);
    }
}

TEST(degrees_by_axis_must_fit_the_nodes)
{
    vtkp_dataset *mesh = mesh_of(6);
    int64_t degrees[] = { 2, 1, 0 };
    const vtkp_array *ids = IDS(0, 1, 2, 3, 4, 5), *offsets = IDS(6);
    vtkp_set_cells_of_type(mesh, VTKP_LAGRANGE_QUADRILATERAL, ids, offsets, 0);
    assert_invalid(mesh, "need an active HigherOrderDegrees array");
    vtkp_add_cell_array(mesh, "degrees", VIEW(vtkp_packed(VTKP_INT64, degrees, 1, 3)));
    vtkp_set_role(mesh, VTKP_CELL_DATA, "degrees", VTKP_ROLE_HIGHER_ORDER_DEGREES);
    written(mesh);
    degrees[1] = 2;
    assert_invalid(mesh, "cell 0: 6 nodes do not fit");
}

/* Such meshes are too large to write in a test, so one block of their ids is fetched. */
TEST(narrow_ids_are_widened_when_the_points_or_the_offsets_need_it)
{
    enum { COUNT = 1500 };
    static uint32_t ids[COUNT];
    static int64_t scratch[COUNT];
    const int64_t many = (int64_t)3 << 30;
    for (uint32_t i = 0; i < COUNT; i++)
        ids[i] = (uint32_t)many - i;
    const vtkp_array one_id_again = vtkp_member(VTKP_INT32, (int32_t[]){ 7 }, many, 1, 0);
    const struct {
        int64_t points;
        vtkp_array ids;
        int64_t last_id; /* or -1 if the ids are out of range */
    } cases[] = { { many, vtkp_packed(VTKP_UINT32, ids, COUNT, 1), many - COUNT },
                  { many - 2, vtkp_packed(VTKP_UINT32, ids, COUNT, 1), -1 },
                  { 2 * many, vtkp_packed(VTKP_INT32, ids, COUNT, 1), -1 },
                  { 7, one_id_again, 6 } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        vtkp_dataset *mesh = mesh_of(cases[i].points);
        ASSERT_OK(vtkp_set_cells_of_type(mesh, VTKP_TRIANGLE, &cases[i].ids, NULL, 1));
        const struct vtkp_topology topology = vtkp_topology_of(mesh, 0);
        const struct vtkp_source source = vtkp_cell_source(&topology, VTKP_CONNECTIVITY);
        assert_int_equal(source.type, VTKP_INT64);
        assert_int_equal(vtkp_cell_source(&topology, VTKP_OFFSETS).type, VTKP_INT64);
        bool is_sound = source.fetch(&source, 1, COUNT - 1, (uint8_t *)scratch) != NULL;
        assert_int_equal(is_sound ? scratch[COUNT - 2] : -1, cases[i].last_id);
    }
}

TEST(polydata_names_the_list_at_fault)
{
    vtkp_dataset *surface;
    const vtkp_array *points = IDS(0, 0, 0), *line = IDS(0, 1), *triangle = IDS(0, 1, 3);
    vtkp_polydata_create(context, points, &surface);
    vtkp_set_cells_of_type(owned(surface), VTKP_LINE, line, NULL, 0);
    vtkp_set_cells_of_type(surface, VTKP_TRIANGLE, triangle, NULL, 0);
    assert_invalid(surface, "Polys: cell 0: point id 3");
    vtkp_set_cells_of_type(surface, VTKP_TETRA, triangle, NULL, 0);
    ASSERT_REFUSED(vtkp_write(context, surface, "out"), "PolyData takes");
}

TEST(descriptions_that_cannot_be_right_are_refused_at_once)
{
    const struct {
        int type, first_id;
        const vtkp_array *ids, *offsets;
        const char *fault;
    } cases[] = {
        { 17, 0, IDS(0), NULL, "unknown cell type 17" },
        { VTKP_LINE, 2, IDS(2, 3), NULL, "must be 0 or 1, not 2" },
        { VTKP_LINE, 0, IDS(0, 1, 2), NULL, "3 point ids are no whole number of cells" },
        { VTKP_LINE, 0, NULL, NULL, "the connectivity: the view is NULL" },
        { VTKP_POLYGON, 0, IDS(0, 1, 2), NULL, "need offsets" },
        { VTKP_POLYGON, 0, IDS(0, 1, 2), IDS(0), "3 point ids, but no cells" },
        { VTKP_VERTEX, 0, VIEW(vtkp_packed(VTKP_FLOAT64, DIMS(0), 1, 1)), NULL, "an integer" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        vtkp_dataset *mesh = mesh_of(4);
        vtkp_set_cells_of_type(mesh, cases[i].type, cases[i].ids, cases[i].offsets,
                               cases[i].first_id);
        ASSERT_REFUSED(vtkp_write(context, mesh, "out"), cases[i].fault);
    }
    vtkp_dataset *mesh = mesh_of(4);
    vtkp_set_cells(mesh, IDS(1, 1), IDS(0, 1), IDS(2), 0);
    ASSERT_REFUSED(vtkp_write(context, mesh, "out"), "1 offsets for 2 cells");
}

RUN_TESTS(LISTED(every_way_to_describe_the_same_cells_gives_the_same_file),
          LISTED(each_kind_of_fault_is_named), LISTED(a_fault_is_found_at_any_cell_in_any_block),
          LISTED(wrong_faces_are_named), LISTED(degrees_by_axis_must_fit_the_nodes),
          LISTED(narrow_ids_are_widened_when_the_points_or_the_offsets_need_it),
          LISTED(polydata_names_the_list_at_fault),
          LISTED(descriptions_that_cannot_be_right_are_refused_at_once))
