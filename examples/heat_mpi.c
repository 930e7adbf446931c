/* Heat spreads through a plate that is cut into strips, one per MPI rank. All ranks write each step
 * of the series heat.pvd into one file. Given the time of a step, it restarts from there, on any
 * number of ranks. */
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/mpi.h>

enum { NX = 256, NY = 256, OUTPUTS = 5, STEPS_PER_OUTPUT = 100 };

/* A rank computes rows 1 to `rows`; the two beside them are its neighbours', or the plate's edge.
 */
static void exchange(double (*u)[NX], int rows, int below, int above)
{
    MPI_Sendrecv(u[1], NX, MPI_DOUBLE, below, 0, u[rows + 1], NX, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u[rows], NX, MPI_DOUBLE, above, 1, u[0], NX, MPI_DOUBLE, below, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* The left edge is kept hot. */
static void advance(double (*u)[NX], double (*next)[NX], int rows)
{
    for (int j = 1; j <= rows; j++) {
        next[j][0] = 1;
        for (int i = 1; i < NX - 1; i++)
            next[j][i] = (u[j][i - 1] + u[j][i + 1] + u[j - 1][i] + u[j + 1][i]) / 4;
    }
}

/* Reading needs no MPI. Each rank takes its own rows, from whichever pieces hold them. */
static int load(vtkp_context *context, int time, double (*u)[NX], int first, int rows)
{
    vtkp_reader *series, *step;
    int status = vtkp_reader_open(context, "heat.pvd", &series);
    if (status != VTKP_OK)
        return status;
    status = vtkp_reader_open_part(series, time / STEPS_PER_OUTPUT - 1, &step);
    if (status == VTKP_OK) {
        vtkp_array own = vtkp_packed(VTKP_FLOAT64, u[1], (int64_t)NX * rows, 1);
        status =
            vtkp_read_box(step, vtkp_find_array(step, VTKP_POINT_DATA, "temperature"),
                          (const int64_t[]){ 0, first, 0 }, (const int64_t[]){ NX, rows, 1 }, &own);
    }
    vtkp_reader_close(step);
    vtkp_reader_close(series);
    return status;
}

/* Leaves the series to be closed by the caller. */
static int simulate(vtkp_context *context, int start, vtkp_mpi_series **series, int rank, int ranks)
{
    int first = NY * rank / ranks, rows = NY * (rank + 1) / ranks - first;
    int below = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    double(*u)[NX] = calloc(2 * ((size_t)rows + 2), sizeof *u);
    if (!u)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    double(*other)[NX] = u + rows + 2;
    if (start > 0 && load(context, start, u, first, rows) != VTKP_OK) {
        (void)fprintf(stderr, "rank %d: %s\n", rank, vtkp_message(context));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    exchange(u, rows, below, above);

    /* Neighbouring pieces share their boundary points, so each includes the row above its own. */
    vtkp_dataset *strip;
    vtkp_image_create(context, (const int64_t[]){ NX, rows + 1, 1 }, NULL, NULL, &strip);
    vtkp_set_first_index(strip, (const int64_t[]){ 0, first, 0 });
    vtkp_array temperature = vtkp_packed(VTKP_FLOAT64, u[1], (int64_t)NX * (rows + 1), 1);
    vtkp_add_point_array(strip, "temperature", &temperature);

    /* The series changes only once all ranks have their rows. It keeps the steps up to `start`. */
    MPI_Barrier(MPI_COMM_WORLD);
    int status = start > 0 ? vtkp_mpi_series_restart(context, MPI_COMM_WORLD, "heat.pvd",
                                                     start + STEPS_PER_OUTPUT, series)
                           : vtkp_mpi_series_create(context, MPI_COMM_WORLD, "heat.pvd", series);
    for (int output = start / STEPS_PER_OUTPUT; output < OUTPUTS && status == VTKP_OK; output++) {
        for (int step = 0; step < STEPS_PER_OUTPUT; step += 2) {
            advance(u, other, rows);
            exchange(other, rows, below, above);
            advance(other, u, rows);
            exchange(u, rows, below, above);
        }
        status = vtkp_mpi_series_write(*series, strip, (output + 1) * STEPS_PER_OUTPUT);
    }
    vtkp_dataset_destroy(strip);
    free(u);
    return status;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    vtkp_context *context;
    vtkp_mpi_series *series = NULL;
    vtkp_context_create(&context);
    int start = argc > 1 ? (int)strtol(argv[1], NULL, 10) / STEPS_PER_OUTPUT * STEPS_PER_OUTPUT : 0;
    int status = simulate(context, start, &series, rank, ranks);
    int failed = vtkp_mpi_series_close(series) != VTKP_OK || status != VTKP_OK;
    if (failed && rank == 0) /* all ranks have the same message */
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_context_destroy(context);
    MPI_Finalize();
    return failed;
}
