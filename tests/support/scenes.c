#include "scenes.h"

static vtkp_array field(int pattern, int type, int value_size, int64_t tuples, int components)
{
    size_t size = (size_t)(tuples * components * value_size);
    return vtkp_packed(type, pattern_of(pattern, value_size, size), tuples, components);
}

/* Tetrahedra through neighbouring ids, every third one as a polyhedron. Ids count from 1. */
static void add_solids(vtkp_dataset *mesh, int64_t points)
{
    enum { NODES = 4, FACE_VALUES = 1 + 4 * 4 };
    size_t cells = (size_t)points;
    uint8_t *types = test_memory(cells);
    int32_t *ids = test_memory(cells * NODES * sizeof *ids);
    int64_t *ends = test_memory(cells * sizeof *ends), face_values = 0;
    int32_t *faces = test_memory(cells * FACE_VALUES * sizeof *faces);
    for (int64_t cell = 0; cell < points; cell++) {
        int32_t *nodes = ids + cell * NODES;
        for (int node = 0; node < NODES; node++)
            nodes[node] = (int32_t)(1 + (cell + node) % points);
        ends[cell] = (cell + 1) * NODES;
        types[cell] = cell % 3 ? VTKP_TETRA : VTKP_POLYHEDRON;
        for (int at = 0; types[cell] == VTKP_POLYHEDRON && at < FACE_VALUES; at++)
            faces[face_values++] = at == 0 ? 4 : at % 4 == 1 ? 3 : nodes[(at + at / 5) % NODES];
    }
    vtkp_set_cells(mesh, VIEW(vtkp_packed(VTKP_UINT8, types, points, 1)),
                   VIEW(vtkp_packed(VTKP_INT32, ids, points, NODES)),
                   VIEW(vtkp_packed(VTKP_INT64, ends, points, 1)), 1);
    vtkp_set_faces(mesh, VIEW(vtkp_packed(VTKP_INT32, faces, face_values, 1)));
}

static vtkp_dataset *make_geometry(vtkp_context *maker, int scene, int side, int64_t points)
{
    static const int64_t triangle[] = { 0, 1, 2 };
    const int64_t dims[3] = { side, side, side };
    const vtkp_array axis = field(SMOOTH, VTKP_FLOAT64, 8, side, 1);
    const vtkp_array places = field(RECURRING_VALUES, VTKP_FLOAT32, 4, points, 2 + scene % 2);
    vtkp_dataset *dataset = NULL;
    if (scene == IMAGE) {
        vtkp_image_create(maker, dims, (const double[]){ -1.25, 0, 1e-7 },
                          (const double[]){ 0.5, 0.1, 3 }, &dataset);
    } else if (scene == RECTILINEAR) {
        vtkp_rectilinear_create(maker, &axis, &axis, &axis, &dataset);
    } else if (scene == STRUCTURED) {
        vtkp_structured_create(maker, dims, &places, &dataset);
    } else if (scene == UNSTRUCTURED) {
        vtkp_unstructured_create(maker, &places, &dataset);
        add_solids(dataset, points);
    } else {
        vtkp_polydata_create(maker, &places, &dataset);
        vtkp_set_vertex_cells(dataset);
        vtkp_set_cells_of_type(dataset, VTKP_TRIANGLE,
                               VIEW(vtkp_packed(VTKP_INT64, triangle, 1, 3)), NULL, 0);
    }
    return dataset;
}

vtkp_dataset *make_scene(vtkp_context *maker, int scene, int side)
{
    int64_t points = (int64_t)side * side * side, padded = side + 2;
    int64_t cells = scene < UNSTRUCTURED ? (int64_t)(side - 1) * (side - 1) * (side - 1)
                                         : points + (scene == POLYDATA);
    const void *box = field(SMOOTH, VTKP_FLOAT64, 8, padded * padded * padded, 1).data;
    const void *parts[] = { field(MASKED, VTKP_FLOAT32, 4, points, 1).data,
                            field(NOISE, VTKP_FLOAT32, 4, points, 1).data,
                            field(CONSTANT, VTKP_FLOAT32, 4, points, 1).data };

    vtkp_dataset *dataset = make_geometry(maker, scene, side, points);
    vtkp_add_point_array(dataset, "pressure",
                         VIEW(vtkp_interior(VTKP_FLOAT64, box, side, side, side, 1)));
    vtkp_set_array_options(dataset, VTKP_POINT_DATA, "pressure", "store=f32 abs-error=0");
    vtkp_add_point_array(dataset, "velocity", VIEW(vtkp_separate(VTKP_FLOAT32, parts, points, 3)));
    vtkp_set_component_name(dataset, VTKP_POINT_DATA, "velocity", 1, "north");
    vtkp_set_role(dataset, VTKP_POINT_DATA, "velocity", VTKP_ROLE_VECTORS);
    vtkp_add_cell_array(dataset, "material", VIEW(field(LABELS, VTKP_UINT8, 1, cells, 1)));
    vtkp_add_cell_array(dataset, "stress", VIEW(field(PATCHWORK, VTKP_INT16, 2, cells, 6)));
    vtkp_copy_array(dataset, VTKP_CELL_DATA, NULL);
    vtkp_add_field_array(dataset, "nothing", VIEW(vtkp_packed(VTKP_INT64, NULL, 0, 1)));
    vtkp_add_strings(dataset, VTKP_FIELD_DATA, "notes", (const char *[]){ "first", "" }, 2);
    vtkp_set_time(dataset, 0.5);
    return dataset;
}
