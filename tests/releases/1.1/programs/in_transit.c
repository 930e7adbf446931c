/* Ranks write tiles as a multiblock and as AMR, pass arrays around a ring, and stream steps to the
 * last rank. All that is written or sent is checked where it arrives. It needs two ranks or more.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vtkpress/link.h>
#include <vtkpress/mpi_hdf5.h>
#include <vtkpress/stream.h>

enum { SIDE = 4, CELLS = SIDE * SIDE * SIDE, TILES = 2, STEPS = 3, MESSAGE = 1 << 17 };

static vtkp_context *context;
static int rank, ranks;

static void require(int ok, const char *why)
{
    if (!ok) {
        (void)fprintf(stderr, "in_transit: %s\n", why);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
}

static void check(int status)
{
    require(status == VTKP_OK, vtkp_message(context));
}

/* Tiles are stacked along z. A cell's value is its number in the stack, plus `shift`. */
static vtkp_dataset *make_tile(int64_t number, double spacing, double shift)
{
    double values[CELLS];
    for (int64_t i = 0; i < CELLS; i++)
        values[i] = (double)(number * CELLS + i) + shift;
    vtkp_array view = vtkp_packed(VTKP_FLOAT64, values, CELLS, 1);
    vtkp_dataset *tile;
    vtkp_image_create(context, (int64_t[]){ SIDE + 1, SIDE + 1, SIDE + 1 }, NULL,
                      (double[]){ spacing, spacing, spacing }, &tile);
    vtkp_set_first_index(tile, (int64_t[]){ 0, 0, number * SIDE });
    vtkp_add_cell_array(tile, "value", &view);
    vtkp_copy_array(tile, VTKP_CELL_DATA, "value");
    return tile;
}

static void fill_with_tiles(vtkp_dataset *pieces, double shift)
{
    vtkp_remove_parts(pieces);
    for (int i = 0; i < TILES; i++) {
        vtkp_dataset *tile = make_tile(rank * TILES + i, 1, shift);
        vtkp_pieces_add(pieces, tile);
        vtkp_dataset_destroy(tile);
    }
}

/* The values must count up from `first`. Closes the reader. */
static void verify(vtkp_reader *reader, int64_t tiles, double first)
{
    void *bytes;
    int64_t size;
    check(vtkp_read_all(reader, vtkp_find_array(reader, VTKP_CELL_DATA, "value"), &bytes, &size));
    require(size == tiles * CELLS * (int64_t)sizeof(double), "cells are missing");
    for (int64_t i = 0; i < tiles * CELLS; i++)
        require(((const double *)bytes)[i] == first + (double)i, "a value is wrong");
    vtkp_free(context, bytes);
    vtkp_reader_close(reader);
}

/* A negative number counts from the end. Closes the reader. */
static vtkp_reader *part_of(vtkp_reader *reader, int64_t number)
{
    vtkp_reader *part;
    number += number < 0 ? vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0) : 0;
    check(vtkp_reader_open_part(reader, number, &part));
    vtkp_reader_close(reader);
    return part;
}

static vtkp_reader *open_file(const char *path)
{
    vtkp_reader *reader;
    check(vtkp_reader_open(context, path, &reader));
    return reader;
}

static void write_blocks(vtkp_dataset *pieces)
{
    vtkp_dataset *blocks;
    vtkp_multiblock_create(context, &blocks);
    vtkp_multiblock_add(blocks, "fluid", pieces);
    fill_with_tiles(pieces, 0);
    check(vtkp_mpi_write(context, MPI_COMM_WORLD, blocks, "blocks.vtm"));
    vtkp_reader *index = open_file("blocks.vtm");
    require(strcmp(vtkp_query_text(index, VTKP_QUERY_PART_NAME, 0), "fluid") == 0, "a wrong name");
    verify(part_of(index, 0), (int64_t)ranks * TILES, 0);

    for (int step = 0; step < STEPS; step++) {
        vtkp_mpi_series *series;
        check(step == 0
                  ? vtkp_mpi_hdf5_series_create(context, MPI_COMM_WORLD, "run.vtkhdf", &series)
                  : vtkp_mpi_hdf5_series_restart(context, MPI_COMM_WORLD, "run.vtkhdf", step,
                                                 &series));
        fill_with_tiles(pieces, step);
        check(vtkp_mpi_series_write(series, blocks, step));
        check(vtkp_mpi_series_close(series));
    }
    for (int step = 0; step < STEPS; step++)
        verify(part_of(part_of(open_file("run.vtkhdf"), step), 0), (int64_t)ranks * TILES, step);
    vtkp_dataset_destroy(blocks);
}

static void write_levels(void)
{
    vtkp_dataset *amr;
    vtkp_amr_create(context, NULL, 2, (double[]){ 1, 1, 1, 0.5, 0.5, 0.5 }, &amr);
    for (int level = 0; level < 2; level++) {
        vtkp_dataset *box = make_tile(rank, level ? 0.5 : 1, 1000 * level);
        vtkp_amr_add(amr, level, box);
        vtkp_dataset_destroy(box);
    }
    check(vtkp_mpi_write(context, MPI_COMM_WORLD, amr, "amr.vthb"));
    check(vtkp_mpi_hdf5_write(context, MPI_COMM_WORLD, amr, "amr.vtkhdf"));
    verify(part_of(open_file("amr.vthb"), -1), 1, 1000 + (ranks - 1) * CELLS);
    verify(part_of(open_file("amr.vtkhdf"), -1), 1, 1000 + (ranks - 1) * CELLS);
    vtkp_dataset_destroy(amr);
}

static double ring_value(int i, int sender)
{
    return sin(1e-3 * i) + sender;
}

/* Leaves the values 0, for the next message. */
static void verify_message(double *values, int sender, double bound)
{
    for (int i = 0; i < MESSAGE; i++) {
        require(fabs(values[i] - ring_value(i, sender)) <= bound, "a message has changed");
        values[i] = 0;
    }
}

static void pass_around_the_ring(void)
{
    static double own[MESSAGE], other[MESSAGE];
    const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    for (int i = 0; i < MESSAGE; i++)
        own[i] = ring_value(i, rank);
    vtkp_array out = vtkp_packed(VTKP_FLOAT64, own, MESSAGE, 1);
    vtkp_array in = vtkp_packed(VTKP_FLOAT64, other, MESSAGE, 1);
    vtkp_link *link;
    check(vtkp_set_real(context, VTKP_OPT_LOCAL_LINK_SPEED, 10));
    check(vtkp_link_create(context, MPI_COMM_WORLD, &link));
    check(vtkp_link_exchange(link, &out, next, &in, previous, 1));
    verify_message(other, previous, 0);

    int64_t unfinished;
    check(vtkp_set_options(context, "abs-error=1e-4"));
    check(vtkp_link_start_receive(link, &in, next, 2));
    check(vtkp_link_start_send(link, &out, previous, 2));
    check(vtkp_link_progress(link, &unfinished));
    check(vtkp_link_wait(link));
    verify_message(other, next, 1e-4);

    check(vtkp_set_options(context, "abs-error=0"));
    in.extent[0]--;
    if (rank == 0)
        check(vtkp_link_send(link, &out, 1, 3));
    if (rank == 1)
        require(vtkp_link_receive(link, &in, 0, 3) == VTKP_ERROR_DATA, "a wrong size was taken");
    check(vtkp_link_close(link));
}

static void solve(MPI_Comm comm, MPI_Comm intercomm, vtkp_dataset *pieces)
{
    vtkp_mpi_series *series;
    check(vtkp_set_options(context, "stream-queue=2 stream-full=wait stream-compress=solver"));
    check(vtkp_stream_series_create(context, comm, intercomm, &series));
    for (int step = 0; step < STEPS; step++) {
        fill_with_tiles(pieces, step);
        check(vtkp_mpi_series_write(series, pieces, step));
    }
    require(vtkp_stream_series_query(series, VTKP_STREAM_DROPPED) == 0, "a step was dropped");
    check(vtkp_stream_series_fail(series, VTKP_OK, NULL));
    check(vtkp_mpi_series_close(series));
}

/* It looks at the first step, and writes the others. */
static void consume(MPI_Comm comm, MPI_Comm intercomm)
{
    const int64_t tiles = (int64_t)(ranks - 1) * TILES;
    vtkp_stream *stream;
    vtkp_dataset *step;
    vtkp_reader *reader;
    vtkp_mpi_series *series;
    double time;
    check(vtkp_stream_open(context, comm, intercomm, &stream));
    check(vtkp_stream_receive(stream, &step, &time));
    require(step && time == 0, "the first step is missing");
    check(vtkp_stream_fail(stream, vtkp_reader_open_dataset(context, step, &reader), NULL));
    verify(reader, tiles, 0);
    vtkp_dataset_destroy(step);

    check(vtkp_mpi_series_create(context, comm, "staged.vti.series", &series));
    check(vtkp_stream_forward(stream, series));
    check(vtkp_mpi_series_close(series));
    require(vtkp_stream_query(stream, VTKP_STREAM_STEPS) == STEPS, "a step is missing");
    require(vtkp_stream_query(stream, VTKP_STREAM_HAS_ENDED) == 1, "the stream goes on");
    check(vtkp_stream_close(stream));
    for (int number = 1; number < STEPS; number++)
        verify(part_of(open_file("staged.vti.series"), number - 1), tiles, number);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(vtkp_context_create(&context) == VTKP_OK, "no context");
    check(vtkp_hdf5_enable(context));
    vtkp_dataset *pieces;
    vtkp_pieces_create(context, &pieces);
    write_blocks(pieces);
    write_levels();
    pass_around_the_ring();

    const int side = rank == ranks - 1 ? VTKP_STREAM_CONSUMER : VTKP_STREAM_SOLVER;
    MPI_Comm comm, intercomm;
    check(vtkp_stream_split(context, MPI_COMM_WORLD, side, &comm, &intercomm));
    if (side == VTKP_STREAM_SOLVER)
        solve(comm, intercomm, pieces);
    else
        consume(comm, intercomm);
    MPI_Comm_free(&intercomm);
    MPI_Comm_free(&comm);
    vtkp_dataset_destroy(pieces);
    require(vtkp_context_destroy(context) == VTKP_OK, "a background write failed");
    MPI_Finalize();
    return 0;
}
