/* A solver that never touches the file system. It hands its steps, a travelling wave, to consumers:
 *
 *   mpirun -n 4 example-staged
 *       The last rank is one, and prints the highest value of each step.
 *   mpirun -n 3 example-staged --beside : -n 1 vtkpress-stage wave.pvd
 *       Another program of the same launch writes them.
 *   mpirun -n 3 example-staged --spawn vtkpress-stage --restart wave.pvd
 *       That program is started for two stretches of the run, and released after each. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vtkpress/stream.h>

enum { NX = 128, ROWS = 32, STEPS = 4 };

static int check(vtkp_context *context, int status)
{
    if (status != VTKP_OK)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    return status != VTKP_OK;
}

/* Each rank has a strip, whose last row is its neighbour's first. */
static int solve(vtkp_context *context, MPI_Comm comm, MPI_Comm intercomm, int first_step)
{
    static double height[ROWS + 1][NX];
    int rank;
    MPI_Comm_rank(comm, &rank);
    vtkp_dataset *strip;
    const vtkp_array view = vtkp_packed(VTKP_FLOAT64, height, (int64_t)NX * (ROWS + 1), 1);
    vtkp_image_create(context, (const int64_t[]){ NX, ROWS + 1, 1 }, NULL, NULL, &strip);
    vtkp_set_first_index(strip, (const int64_t[]){ 0, (int64_t)rank * ROWS, 0 });
    vtkp_add_point_array(strip, "height", &view);

    vtkp_mpi_series *series;
    int failed = check(context, vtkp_stream_series_create(context, comm, intercomm, &series));
    for (int step = first_step; !failed && step < first_step + STEPS; step++) {
        for (int j = 0; j <= ROWS; j++)
            for (int i = 0; i < NX; i++)
                height[j][i] = step * sin(0.1 * (i + rank * ROWS + j - step));
        failed = check(context, vtkp_mpi_series_write(series, strip, step));
    }
    const int closed = vtkp_mpi_series_close(series);
    vtkp_dataset_destroy(strip);
    return failed || check(context, closed);
}

static int print_peak(vtkp_context *context, vtkp_dataset *step, double time)
{
    vtkp_reader *reader;
    void *bytes = NULL;
    int64_t size = 0;
    int status = vtkp_reader_open_dataset(context, step, &reader);
    if (status == VTKP_OK)
        status = vtkp_read_all(reader, vtkp_find_array(reader, VTKP_POINT_DATA, "height"), &bytes,
                               &size);
    double peak = 0;
    for (size_t i = 0; status == VTKP_OK && i < (size_t)size / sizeof peak; i++)
        peak = fmax(peak, ((const double *)bytes)[i]);
    if (status == VTKP_OK)
        printf("time %g: the peak is %.2f\n", time, peak);
    vtkp_free(context, bytes);
    vtkp_reader_close(reader);
    return status;
}

static int analyse(vtkp_context *context, MPI_Comm comm, MPI_Comm intercomm)
{
    vtkp_stream *stream;
    vtkp_dataset *step;
    double time;
    if (check(context, vtkp_stream_open(context, comm, intercomm, &stream)))
        return 1;
    while (!check(context, vtkp_stream_receive(stream, &step, &time)) && step) {
        vtkp_stream_fail(stream, print_peak(context, step, time), NULL);
        vtkp_dataset_destroy(step);
    }
    return check(context, vtkp_stream_close(stream));
}

static int run_split(vtkp_context *context, int side)
{
    MPI_Comm comm, intercomm;
    if (check(context, vtkp_stream_split(context, MPI_COMM_WORLD, side, &comm, &intercomm)))
        return 1;
    const int failed = side == VTKP_STREAM_SOLVER ? solve(context, comm, intercomm, 0)
                                                  : analyse(context, comm, intercomm);
    MPI_Comm_free(&intercomm);
    MPI_Comm_free(&comm);
    return failed;
}

static int run_spawning(vtkp_context *context, char **command, int first_step)
{
    MPI_Comm intercomm;
    MPI_Comm_spawn(command[0], command + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &intercomm,
                   MPI_ERRCODES_IGNORE);
    const int failed = solve(context, MPI_COMM_WORLD, intercomm, first_step);
    MPI_Comm_disconnect(&intercomm);
    return failed;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks, failed;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    vtkp_context *context;
    if (vtkp_context_create(&context) != VTKP_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (argc > 2 && strcmp(argv[1], "--spawn") == 0)
        failed = run_spawning(context, argv + 2, 0) || run_spawning(context, argv + 2, 10);
    else
        failed = run_split(context, argc == 1 && rank == ranks - 1 ? VTKP_STREAM_CONSUMER
                                                                   : VTKP_STREAM_SOLVER);
    vtkp_context_destroy(context);
    MPI_Finalize();
    return failed;
}
