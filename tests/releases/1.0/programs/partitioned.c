/* A row of quads, cut among the ranks with one ghost cell at each cut. It is written as a shared
 * file, as a .pvtu and as a series, and each is read back. */
#include <stdio.h>
#include <vtkpress/mpi.h>

enum { OWNED = 6, MAX_CELLS = OWNED + 2, STEPS = 3 };

typedef struct {
    int cells;
    double xy[2 * (MAX_CELLS + 1)][2], value[MAX_CELLS];
    int32_t quads[MAX_CELLS][4];
    uint8_t ghost[MAX_CELLS];
} strip;

static void require(int ok, const char *why)
{
    if (!ok) {
        (void)fprintf(stderr, "partitioned: %s\n", why);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void check(vtkp_context *context, int status)
{
    require(status == VTKP_OK, vtkp_message(context));
}

/* A cell's value is its number in the whole row. */
static void build(strip *s, int rank, int ranks)
{
    int left = rank > 0, right = rank < ranks - 1, first = rank * OWNED - left;
    s->cells = left + OWNED + right;
    for (int p = 0; p < 2 * (s->cells + 1); p++) {
        int column = first + p / 2;
        s->xy[p][0] = column;
        s->xy[p][1] = p % 2;
    }
    for (int c = 0; c < s->cells; c++) {
        const int corners[4] = { 0, 2, 3, 1 };
        for (int n = 0; n < 4; n++)
            s->quads[c][n] = 2 * c + corners[n];
        s->value[c] = first + c;
        s->ghost[c] = c < left || c >= left + OWNED ? VTKP_DUPLICATE_CELL : 0;
    }
}

static vtkp_dataset *describe(vtkp_context *context, const strip *s)
{
    vtkp_array points = vtkp_packed(VTKP_FLOAT64, s->xy, 2 * ((int64_t)s->cells + 1), 2);
    vtkp_array quads = vtkp_packed(VTKP_INT32, s->quads, s->cells, 4);
    vtkp_array value = vtkp_packed(VTKP_FLOAT64, s->value, s->cells, 1);
    vtkp_array ghost = vtkp_packed(VTKP_UINT8, s->ghost, s->cells, 1);
    vtkp_dataset *piece;
    vtkp_unstructured_create(context, &points, &piece);
    vtkp_set_cells_of_type(piece, VTKP_QUAD, &quads, NULL, 0);
    vtkp_add_cell_array(piece, "value", &value);
    vtkp_add_cell_array(piece, "vtkGhostType", &ghost);
    return piece;
}

/* The cells that are not ghosts must count up from `shift`. Closes the reader. */
static void verify(vtkp_context *context, vtkp_reader *file, int ranks, double shift)
{
    int64_t values = vtkp_find_array(file, VTKP_CELL_DATA, "value");
    int64_t ghosts = vtkp_find_array(file, VTKP_CELL_DATA, "vtkGhostType");
    int64_t cells = vtkp_query_int(file, VTKP_QUERY_CELL_COUNT, 0);
    int owned = 0;
    for (int64_t c = 0; c < cells; c++) {
        double value = 0;
        uint8_t ghost = 0;
        vtkp_array to_value = vtkp_packed(VTKP_FLOAT64, &value, 1, 1);
        vtkp_array to_ghost = vtkp_packed(VTKP_UINT8, &ghost, 1, 1);
        check(context, vtkp_read_range(file, values, c, &to_value));
        check(context, vtkp_read_range(file, ghosts, c, &to_ghost));
        if (!ghost)
            require(value == shift + owned++, "a value is wrong");
    }
    require(owned == OWNED * ranks && cells == owned + 2 * (ranks - 1), "cells are missing");
    vtkp_reader_close(file);
}

static void verify_all(vtkp_context *context, int ranks)
{
    vtkp_reader *file, *index;
    check(context, vtkp_reader_open(context, "shared.vtu", &file));
    verify(context, file, ranks, 0);
    check(context, vtkp_reader_open(context, "pieces.pvtu", &file));
    verify(context, file, ranks, 0);
    check(context, vtkp_reader_open(context, "steps.pvd", &index));
    require(vtkp_query_int(index, VTKP_QUERY_PART_COUNT, 0) == STEPS, "a step is missing");
    for (int step = 0; step < STEPS; step++) {
        check(context, vtkp_reader_open_part(index, step, &file));
        verify(context, file, ranks, step);
    }
    vtkp_reader_close(index);
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    vtkp_context *context;
    require(vtkp_context_create(&context) == VTKP_OK, "no context");
    strip s;
    build(&s, rank, ranks);
    vtkp_dataset *piece = describe(context, &s);

    check(context, vtkp_mpi_write(context, MPI_COMM_WORLD, piece, "shared.vtu"));
    check(context, vtkp_set_options(context, "mpi-files=2"));
    check(context, vtkp_mpi_write(context, MPI_COMM_WORLD, piece, "pieces.pvtu"));

    vtkp_mpi_series *series;
    check(context, vtkp_set_options(context, "mode=async"));
    check(context, vtkp_mpi_series_create(context, MPI_COMM_WORLD, "steps.pvd", &series));
    for (int step = 0; step < STEPS; step++) {
        check(context, vtkp_mpi_series_write(series, piece, 0.5 * step));
        for (int c = 0; c < s.cells; c++)
            s.value[c] += 1;
    }
    check(context, vtkp_mpi_series_close(series));

    if (rank == 0)
        verify_all(context, ranks);
    vtkp_dataset_destroy(piece);
    require(vtkp_context_destroy(context) == VTKP_OK, "a background write failed");
    MPI_Finalize();
    return 0;
}
