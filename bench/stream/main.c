/* What a stream costs a solver of one rank, with one consumer: the stall of a step beside a memcpy
 * of its data, and the run beside one without output. Start it on two ranks. */
#define _GNU_SOURCE /* affinity */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vtkpress/stream.h>

#include "harness.h"
#include "solver.h"

/* Twenty sweeps between outputs are far fewer than a real solver makes. */
enum { USUAL_SIDE = 200, STEPS = 20, PAIRS_OF_SWEEPS = 10, USUAL_RUNS = 3 };

enum consumer {
    NO_OUTPUT,
    RECEIVES,
    IS_BUSY, /* It asks for each step only once the solver has had to queue it. */
    WRITES,
    NO_CONSUMER /* The solver writes the series itself. */
};

static const struct setup {
    const char *name, *title, *options;
    enum consumer consumer;
    int ghosts;
} setups[] = {
    { "none", "no output", "", NO_OUTPUT, 0 },
    { "receives", "consumer receives", "", RECEIVES, 0 },
    { "ghosts", "the same within ghosts", "", RECEIVES, 1 },
    { "busy", "consumer is busy at the write", "", IS_BUSY, 0 },
    { "writes", "consumer writes a .pvd", "", WRITES, 0 },
    { "early", "the same with stream-compress=solver", "stream-compress=solver", WRITES, 0 },
    { "direct", "solver writes a .pvd itself", "", NO_CONSUMER, 0 },
};

enum { SETUPS = VTKP_COUNT_OF(setups), MOST_RUNS = 32 };

static MPI_Comm comm, intercomm;
static int64_t side;
static double *field, *scratch;
static char path[4096];

struct timing {
    double stalls[MOST_RUNS * STEPS], runs[MOST_RUNS], consumer_shares[MOST_RUNS];
};

/* MPI's barrier would spin beside the solver. */
static void meet(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int has_met = 0; MPI_Test(&request, &has_met, MPI_STATUS_IGNORE), !has_met;)
        nanosleep(&(struct timespec){ .tv_nsec = 200000 }, NULL);
}

static void solve(const struct setup *setup, double *stalls, double *run)
{
    vtkp_context *context = new_context("threads=1 %s", setup->options);
    const int64_t inner = side - 2 * (int64_t)setup->ghosts;
    const vtkp_array view = vtkp_interior(VTKP_FLOAT64, field, inner, inner, inner, setup->ghosts);
    vtkp_dataset *image;
    vtkp_image_create(context, (const int64_t[]){ inner, inner, inner }, NULL, NULL, &image);
    vtkp_add_point_array(image, "u", &view);
    start_field(field, side);
    memcpy(scratch, field, (size_t)(side * side * side) * sizeof *field);

    const double start = now();
    vtkp_mpi_series *series = NULL;
    if (setup->consumer == NO_CONSUMER)
        check(context, vtkp_mpi_series_create(context, comm, path, &series));
    else if (setup->consumer != NO_OUTPUT)
        check(context, vtkp_stream_series_create(context, comm, intercomm, &series));
    for (int step = 0; step < STEPS; step++) {
        advance_field(field, scratch, side, PAIRS_OF_SWEEPS);
        const double before = now();
        if (series)
            check(context, vtkp_mpi_series_write(series, image, step));
        stalls[step] = now() - before;
        if (setup->consumer == IS_BUSY)
            MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    check(context, vtkp_mpi_series_close(series));
    *run = now() - start;
    vtkp_dataset_destroy(image);
    vtkp_context_destroy(context);
}

static void await_write(void)
{
    for (int has_come = 0;
         MPI_Iprobe(0, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE), !has_come;)
        nanosleep(&(struct timespec){ .tv_nsec = 200000 }, NULL);
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void consume(const struct setup *setup)
{
    vtkp_context *context = new_context("threads=1");
    vtkp_stream *stream;
    check(context, vtkp_stream_open(context, comm, intercomm, &stream));
    if (setup->consumer == WRITES) {
        vtkp_mpi_series *series;
        check(context, vtkp_mpi_series_create(context, comm, path, &series));
        check(context, vtkp_stream_forward(stream, series));
        check(context, vtkp_mpi_series_close(series));
    }
    for (int step = 0; setup->consumer != WRITES && step < STEPS; step++) {
        vtkp_dataset *dataset;
        if (setup->consumer == IS_BUSY)
            await_write();
        check(context, vtkp_stream_receive(stream, &dataset, NULL));
        vtkp_dataset_destroy(dataset);
    }
    if (vtkp_stream_query(stream, VTKP_STREAM_STEPS) != STEPS)
        die("steps are missing");
    check(context, vtkp_stream_close(stream));
    vtkp_context_destroy(context);
}

static void remove_series(void)
{
    char step[sizeof path + 16];
    for (int i = 0; i < STEPS; i++) {
        (void)snprintf(step, sizeof step, "%.*s_%06d.vti", (int)(strlen(path) - strlen(".pvd")),
                       path, i);
        (void)remove(step);
    }
    (void)remove(path);
}

static void time_run(const struct setup *setup, struct timing *timing, int run, bool is_solver)
{
    meet();
    const double start = now();
    const clock_t ticks = clock();
    if (is_solver)
        solve(setup, timing->stalls + (ptrdiff_t)run * STEPS, timing->runs + run);
    else if (setup->consumer != NO_OUTPUT && setup->consumer != NO_CONSUMER)
        consume(setup);
    else
        return;
    if (!is_solver)
        timing->consumer_shares[run] = (double)(clock() - ticks) / CLOCKS_PER_SEC / (now() - start);
    else
        remove_series();
}

/* The field has just been swept, as it has before a step. */
static double time_memcpy(void)
{
    const size_t size = (size_t)(side * side * side) * sizeof *field;
    void *copy = allocate(size);
    double seconds[STEPS];
    for (int i = 0; i < STEPS; i++) {
        advance_field(field, scratch, side, 1);
        const double start = now();
        memcpy(copy, field, size);
        __asm__ volatile("" : : "r"(copy) : "memory");
        seconds[i] = now() - start;
    }
    free(copy);
    return median(seconds, STEPS);
}

static bool is_chosen(const struct setup *setup)
{
    return !options.only || setup->consumer == NO_OUTPUT || strstr(options.only, setup->name);
}

static void print_timings(struct timing *timings, int runs)
{
    const double copy = time_memcpy(), alone = median(timings->runs, runs);
    char title[256];
    (void)snprintf(title, sizeof title,
                   "%d steps of %.0f MB, each after %d Jacobi sweeps; memcpy takes %.2f ms", STEPS,
                   (double)(side * side * side) * 8e-6, 2 * PAIRS_OF_SWEEPS, 1e3 * copy);
    begin_table("stream", title,
                "output,stall ms,stall / memcpy,run s,run / no output,consumer's core %");
    for (int i = 0; i < SETUPS; i++) {
        if (!is_chosen(&setups[i]))
            continue;
        const double stall = median(timings[i].stalls, runs * STEPS);
        const double run = median(timings[i].runs, runs);
        print_row("%s,%.2f,%.2f,%.2f,%.3f,%.0f", setups[i].title, 1e3 * stall, stall / copy, run,
                  run / alone, 100 * median(timings[i].consumer_shares, runs));
    }
}

/* mpirun usually does this. Left alone, Linux may wake the consumer on the solver's core. */
static void take_own_core(int rank)
{
    cpu_set_t allowed, own;
    CPU_ZERO(&own);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && rank-- == 0)
            CPU_SET(cpu, &own);
    sched_setaffinity(0, sizeof own, &own);
}

int main(int argc, char **argv)
{
    static struct timing timings[SETUPS];
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    options.size = USUAL_SIDE;
    if (!parse_options(argv + 1) || ranks != 2 || options.runs > MOST_RUNS)
        die("usage: mpirun -n 2 vtkpress-bench-stream [--size N] [--runs 1..%d] [--dir FOLDER] "
            "[--only receives,ghosts,busy,writes,early,direct] [--csv]",
            MOST_RUNS);
    vtkp_context *context = new_context("threads=1");
    check(context, vtkp_stream_split(context, MPI_COMM_WORLD, rank, &comm, &intercomm));
    take_own_core(rank);
    side = options.size;
    (void)snprintf(path, sizeof path, "%s/bench-stream.pvd", options.folder);
    const size_t size = rank == 0 ? (size_t)(side * side * side) * sizeof *field : 1;
    field = allocate(size);
    scratch = allocate(size);

    /* The setups take turns, so that a drift of the machine hits all alike. */
    const int runs = options.runs ? options.runs : USUAL_RUNS;
    for (int run = 0; run < runs; run++)
        for (int i = 0; i < SETUPS; i++)
            if (is_chosen(&setups[i]))
                time_run(&setups[i], &timings[i], run, rank == 0);
    meet();
    for (int i = 0; i < SETUPS; i++)
        MPI_Bcast(timings[i].consumer_shares, MOST_RUNS, MPI_DOUBLE, 1, MPI_COMM_WORLD);
    if (rank == 0)
        print_timings(timings, runs);
    meet();
    free(field);
    free(scratch);
    MPI_Comm_free(&intercomm);
    MPI_Comm_free(&comm);
    vtkp_context_destroy(context);
    return MPI_Finalize();
}
