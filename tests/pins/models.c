#include "models.h"

/* At this side a Float64 array has two blocks of the default size. */
enum { SIDE = MODEL_SIDE, NODES = 4 };

/* The predicted schedule writes an array in parts only if it is larger than 1 MiB. */
enum { NOISE_SIDE = 56 };

const struct model_file model_files[MODELS] = {
    { "image", "out.vti", "out.pvti" },      { "mesh", "out.vtu", "out.pvtu" },
    { "noise", "out.vti", "out.pvti" },      { "rectilinear", "out.vtr", "out.pvtr" },
    { "structured", "out.vts", "out.pvts" }, { "polydata", "out.vtp", "out.pvtp" },
    { "polyhedra", "out.vtu", "out.pvtu" },
};

static vtkp_array make_pressure(int layers, uint64_t seed)
{
    enum { PADDED = SIDE + 2 };
    int64_t count = (int64_t)PADDED * PADDED * (layers + 2);
    double *box = test_memory((size_t)count * sizeof *box);
    for (int64_t i = 0; i < count; i++) {
        int64_t x = i % PADDED, y = i / PADDED % PADDED, z = i / PADDED / PADDED;
        int64_t scaled = (x * y - z) * ((int64_t)1 << 36) + (int64_t)(next_random(&seed) >> 30);
        box[i] = (double)scaled / (1 << 30);
    }
    return vtkp_interior(VTKP_FLOAT64, box, SIDE, SIDE, layers, 1);
}

/* Noise comes in patches, so that estimates of the size err both ways. */
static vtkp_array make_velocity(int64_t count, uint64_t seed)
{
    float *values = test_memory((size_t)count * 3 * sizeof *values);
    for (int64_t i = 0; i < 3 * count; i++) {
        uint64_t patch = (uint64_t)i / 900;
        values[i] = next_random(&patch) % 3 ? 1.5F : (float)random_below(&seed, 500000) / 4096;
    }
    return vtkp_packed(VTKP_FLOAT32, values, count, 3);
}

static vtkp_array make_noise(int64_t count, uint64_t seed)
{
    uint64_t *values = test_memory((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = next_random(&seed);
    return vtkp_packed(VTKP_UINT64, values, count, 1);
}

static vtkp_array make_labels(int64_t count)
{
    int16_t *values = test_memory((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (int16_t)(i % SIDE / 7 - 300 * (i / 5000));
    return vtkp_packed(VTKP_INT16, values, count, 1);
}

static vtkp_array make_axis(int count, int first)
{
    double *values = test_memory((size_t)count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = 0.125 * (first + i) * (first + i);
    return vtkp_packed(VTKP_FLOAT64, values, count, 1);
}

static vtkp_array make_points(int64_t count, int first_layer)
{
    double(*points)[3] = test_memory((size_t)count * sizeof *points);
    for (int i = 0; i < count; i++) {
        int x = i % SIDE, y = i / SIDE % SIDE, z = first_layer + i / SIDE / SIDE;
        memcpy(points[i], (const double[]){ x * 0.125, y * 0.25, z - 3 }, sizeof *points);
    }
    return vtkp_packed(VTKP_FLOAT64, points, count, 3);
}

/* There are as many cells as points, and ids count from 1. */
static vtkp_array make_ids(int64_t count)
{
    int32_t *ids = test_memory((size_t)count * NODES * sizeof *ids);
    for (int64_t i = 0; i < count * NODES; i++)
        ids[i] = (int32_t)(1 + (i / NODES + i % NODES * (i % NODES)) % count);
    return vtkp_packed(VTKP_INT32, ids, count, NODES);
}

/* Every ninth cell is a tetrahedron that is given by its faces. */
static void set_polyhedra(vtkp_dataset *mesh, int64_t count)
{
    const vtkp_array ids = make_ids(count);
    uint8_t *types = test_memory((size_t)count);
    int64_t *ends = test_memory((size_t)count * sizeof *ends), used = 0;
    int32_t *faces = test_memory((size_t)count * (1 + NODES * NODES) * sizeof *faces);
    for (int64_t cell = 0; cell < count; cell++) {
        const int32_t *nodes = (const int32_t *)ids.data + cell * NODES;
        ends[cell] = (cell + 1) * NODES;
        types[cell] = cell % 9 ? VTKP_TETRA : VTKP_POLYHEDRON;
        if (types[cell] != VTKP_POLYHEDRON)
            continue;
        faces[used++] = NODES;
        for (int at = 0; at < NODES * NODES; at++)
            faces[used++] = at % NODES == 0 ? 3 : nodes[(at + at / NODES) % NODES];
    }
    vtkp_set_cells(mesh, VIEW(vtkp_packed(VTKP_UINT8, types, count, 1)), &ids,
                   VIEW(vtkp_packed(VTKP_INT64, ends, count, 1)), 1);
    if (used > 0)
        vtkp_set_faces(mesh, VIEW(vtkp_packed(VTKP_INT32, faces, used, 1)));
}

static vtkp_dataset *make_grid(int model, int piece)
{
    int64_t side = model == NOISE_MODEL ? NOISE_SIDE : SIDE;
    int first = piece * (int)(side - 1);
    vtkp_dataset *grid;
    if (model == RECTILINEAR_MODEL)
        vtkp_rectilinear_create(context, VIEW(make_axis(SIDE, 0)), VIEW(make_axis(SIDE, 5)),
                                VIEW(make_axis(SIDE, first)), &grid);
    else if (model == STRUCTURED_MODEL)
        vtkp_structured_create(context, DIMS(side, side, side),
                               VIEW(make_points(side * side * side, first)), &grid);
    else
        vtkp_image_create(context, DIMS(side, side, side), (const double[]){ -1.25, 0, 1e-7 },
                          (const double[]){ 0.5, 0.1, 3 }, &grid);
    vtkp_set_first_index(grid, DIMS(0, 0, first));
    return owned(grid);
}

static vtkp_dataset *make_mesh(int model, int64_t count, int piece)
{
    const vtkp_array points = make_points(count, piece * SIDE);
    vtkp_dataset *mesh;
    if (model == POLYDATA_MODEL)
        vtkp_polydata_create(context, &points, &mesh);
    else
        vtkp_unstructured_create(context, &points, &mesh);
    if (model == POLYHEDRA_MODEL)
        set_polyhedra(mesh, count);
    else
        vtkp_set_cells_of_type(mesh, model == POLYDATA_MODEL ? VTKP_QUAD : VTKP_TETRA,
                               VIEW(make_ids(count)), NULL, 1);
    return owned(mesh);
}

vtkp_dataset *make_model(int model, int piece)
{
    uint64_t seed = 1 + (uint64_t)piece;
    if (model == NOISE_MODEL) {
        vtkp_dataset *image = make_grid(model, piece);
        vtkp_add_point_array(image, "noise",
                             VIEW(make_noise((int64_t)NOISE_SIDE * NOISE_SIDE * NOISE_SIDE, seed)));
        return image;
    }
    bool is_grid = model == IMAGE_MODEL || model == RECTILINEAR_MODEL || model == STRUCTURED_MODEL;
    int layers = is_grid || piece == 0 ? SIDE : 9 * (piece - 1);
    int64_t points = (int64_t)SIDE * SIDE * layers;
    int64_t cells = is_grid ? (int64_t)(SIDE - 1) * (SIDE - 1) * (SIDE - 1) : points;
    vtkp_dataset *dataset = is_grid ? make_grid(model, piece) : make_mesh(model, points, piece);
    vtkp_add_point_array(dataset, "pressure", VIEW(make_pressure(layers, seed)));
    vtkp_add_point_array(dataset, "velocity", VIEW(make_velocity(points, seed)));
    vtkp_set_component_name(dataset, VTKP_POINT_DATA, "velocity", 1, "north");
    vtkp_set_role(dataset, VTKP_POINT_DATA, "velocity", VTKP_ROLE_VECTORS);
    vtkp_add_cell_array(dataset, "noise", VIEW(make_noise(cells, seed)));
    vtkp_add_cell_array(dataset, "label", VIEW(make_labels(cells)));
    vtkp_add_field_array(dataset, "nothing", VIEW(vtkp_packed(VTKP_INT64, NULL, 0, 1)));
    vtkp_add_strings(dataset, VTKP_FIELD_DATA, "notes", (const char *[]){ "a <b>", "" }, 2);
    vtkp_set_time(dataset, 0.5);
    return dataset;
}

void make_model_arrays(vtkp_array arrays[MODEL_ARRAYS])
{
    int64_t count = (int64_t)SIDE * SIDE * SIDE;
    arrays[0] = make_pressure(SIDE, 1);
    arrays[1] = make_velocity(count, 1);
    arrays[2] = make_noise(count, 1);
    arrays[3] = make_labels(count);
}
