#include "steps.h"

enum { SIDE = 6 };

static bool is_empty(void)
{
    return solvers > 1 && own_rank == 1;
}

/* Counts the ranks before this one that have something. */
static int turn(void)
{
    return own_rank - (own_rank > 1);
}

static int fill_waves(void *offset, int64_t first, int64_t tuples, void *values)
{
    for (int64_t i = 0; i < tuples; i++)
        ((double *)values)[i] = *(const double *)offset + (double)((first + i) * 37 % 101) / 7;
    return 0;
}

/* They change with the step, and lie in ways that the solver leaves to the consumer to sort out. */
static void add_changing_arrays(vtkp_dataset *piece, int64_t side, int step)
{
    const int64_t points = side * side * side;
    double *offset = test_memory(sizeof *offset), *values = test_memory(16 * (size_t)points + 16);
    *offset = 100 * step + own_rank;
    fill_waves(offset, 0, 2 * points, values);
    const int64_t last_row = points > 0 ? (side - 1) * side : 0;
    const vtkp_array turned = { values + last_row,    NULL,
                                VTKP_FLOAT64,         1,
                                { side, side, side }, .stride = { 8 * side * side, -8 * side, 8 } };
    vtkp_add_point_array(piece, "turned", &turned);
    vtkp_add_point_array(piece, "computed",
                         VIEW(vtkp_computed(VTKP_FLOAT64, fill_waves, offset, points, 1)));
    vtkp_add_point_array(piece, "padded",
                         VIEW(vtkp_padded(VIEW(vtkp_packed(VTKP_FLOAT64, values, points, 2)), 3)));
}

/* A relative bound of its points must not count the zeros that pad them. */
static vtkp_dataset *make_flat_mesh(int step)
{
    const int64_t side = is_empty() ? 0 : SIDE + own_rank, points = side * side * side;
    double *places = test_memory(16 * (size_t)points), offset = 1000;
    int32_t *ids = test_memory(12 * (size_t)points);
    fill_waves(&offset, 0, 2 * points, places);
    for (int64_t i = 0; i < 3 * points; i++)
        ids[i] = (int32_t)(1 + (i / 3 + i % 3) % points);
    vtkp_dataset *mesh;
    vtkp_unstructured_create(context, VIEW(vtkp_packed(VTKP_FLOAT64, places, points, 2)), &mesh);
    vtkp_set_cells_of_type(mesh, VTKP_TRIANGLE, VIEW(vtkp_packed(VTKP_INT32, ids, points, 3)), NULL,
                           1);
    vtkp_set_array_options(mesh, VTKP_GEOMETRY, "points", "rel-error=1e-4 predict=off");
    vtkp_set_array_options(mesh, VTKP_GEOMETRY, NULL, "static=on");
    add_changing_arrays(mesh, side, step);
    return mesh;
}

vtkp_dataset *make_step(int kind, int step)
{
    if (kind == FLAT_MESH)
        return owned(make_flat_mesh(step));
    if (kind >= FIRST_COMPOSITE) {
        const int first = 2 * (is_empty() ? 1 : turn());
        return owned(make_composite(context, kind - FIRST_COMPOSITE, first,
                                    first + (is_empty() ? 0 : 2), step + 0.123));
    }
    vtkp_dataset *piece;
    if (is_empty()) {
        vtkp_pieces_create(context, &piece);
        return owned(piece);
    }
    piece = owned(make_scene(context, kind, SIDE));
    if (kind < UNSTRUCTURED)
        vtkp_set_first_index(piece, DIMS(0, 0, (int64_t)turn() * (SIDE - 1)));
    add_changing_arrays(piece, SIDE, step);
    vtkp_set_array_options(piece, VTKP_GEOMETRY, NULL, "static=on");
    vtkp_set_array_options(piece, VTKP_CELL_DATA, "material", "static=on");
    return piece;
}

static void write_steps(vtkp_mpi_series *series, int kind)
{
    for (int step = 0; step < STEPS; step++)
        ASSERT_OK(vtkp_mpi_series_write(series, make_step(kind, step), 0.25 + step));
    ASSERT_OK(vtkp_mpi_series_close(series));
}

void write_both(const struct staging *staging, int number)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s%d%s", is_solver ? "direct" : "staged", number,
                   staging->format);
    renew_context(is_solver ? staging->solver : staging->consumer);
    if (is_solver) {
        write_steps(open_solver(), staging->kind);
        write_steps(open_series(path), staging->kind);
    } else {
        vtkp_stream *stream = open_consumer();
        vtkp_mpi_series *series = open_series(path);
        ASSERT_OK(vtkp_stream_forward(stream, series));
        ASSERT_OK(vtkp_mpi_series_close(series));
        ASSERT_OK(vtkp_stream_close(stream));
    }
    meet();
}

/* Prediction depends on where blocks are cut, which a consumer may do elsewhere. */
#define LOSSY "rel-error=1e-3 predict=off"
#define EARLY "stream-compress=solver "

const struct staging stagings[] = {
    { IMAGE, ".pvd", "", "" },
    { IMAGE, ".vti.series", EARLY LOSSY, LOSSY },
    { RECTILINEAR, ".pvd", LOSSY, "mode=borrow" },
    { STRUCTURED, ".pvd", EARLY "codec=zlib", "encoding=base64" },
    { UNSTRUCTURED, ".vtu.series", "keep-bits=9 store=f32", "" },
    { UNSTRUCTURED, ".pvd", EARLY, "mode=async" },
    { POLYDATA, ".pvd", EARLY "codec=none abs-error=0.01 predict=off", "abs-error=0.5" },
    { FLAT_MESH, ".pvd", LOSSY, "rel-error=0.1" },
    { FLAT_MESH, ".pvd", EARLY LOSSY " block-size=1000", "codec=none" },
    { FIRST_COMPOSITE + PIECES, ".pvd", EARLY, "" },
    { FIRST_COMPOSITE + MULTIBLOCK, ".pvd", "", "" },
    { FIRST_COMPOSITE + AMR, ".pvd", EARLY LOSSY, "" },
#if VTKP_HAVE_HDF5
    { IMAGE, ".vtkhdf", LOSSY, "mode=borrow" },
    { FLAT_MESH, ".vtkhdf", EARLY LOSSY, LOSSY },
    { UNSTRUCTURED, ".vtkhdf", "", "" },
    { FIRST_COMPOSITE + AMR, ".vtkhdf", "", "" },
#endif
};

const int staging_count = (int)VTKP_COUNT_OF(stagings);
