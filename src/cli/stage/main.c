/* vtkpress-stage: a consumer that writes the steps of a stream to a series of any format. */
#include <stdio.h>
#include <vtkpress/stream.h>
#if VTKP_HAVE_HDF5
#include <vtkpress/mpi_hdf5.h>
#endif

#include "base/program.h"
#include "context/context.h"
#include "io/path.h"

#define USAGE "vtkpress-stage [--restart] [--OPTION=VALUE...] SERIES"

static const char help[] =
    "Usage: " USAGE "\n\n"
    "Receives the steps of a solver, and writes them to SERIES: a .pvd, a .series or a .vtkhdf.\n"
    "The solver spawns it, or one mpirun starts both and the solver calls vtkp_stream_split().\n\n"
    "  --restart       Keep the steps of SERIES that are before the first one received.\n"
    "  --OPTION=VALUE  Any option of a context, such as --rel-error=1e-3 or --mpi-files=4.\n"
    "                  A space may stand for the =, and --sync means --sync=on.\n";

struct stage {
    vtkp_context *context;
    MPI_Comm comm;
    vtkp_stream *stream;
    vtkp_mpi_series *series;
    const char *path;
    bool restarts, has_failed;
    struct vtkp_error told;
};

/* An error that ends the stream is returned by several calls, but is printed once. */
static int report(struct stage *stage, int status)
{
    int rank;
    MPI_Comm_rank(stage->comm, &rank);
    const char *message = vtkp_message(stage->context);
    if (status == VTKP_OK || (stage->has_failed && strstr(message, stage->told.message)))
        return status;
    if (rank == 0)
        (void)fprintf(stderr, "vtkpress-stage: %s\n", message);
    vtkp_set_error(&stage->told, status, "%s", message);
    stage->has_failed = true;
    return status;
}

/* Takes "--name=value", "--name value" or a switch, and leaves `*words` at the last word that it
 * used. */
static int parse_option(vtkp_context *context, char ***words)
{
    const char *name = **words + 2;
    const int key = vtkp_find_option(name, strlen(name));
    const char *value = vtkp_is_switch(key) ? "on" : key != 0 && (*words)[1] ? *++*words : NULL;
    if (!value)
        return vtkp_set_options(context, name);
    struct vtkp_buffer text = { .allocator = &context->allocator };
    vtkp_print(&text, "%s=%s", name, value);
    int status = vtkp_buffer_status(&text, &context->error);
    if (status == VTKP_OK)
        status = vtkp_set_options(context, vtkp_text_of(&text));
    vtkp_buffer_free(&text);
    return status;
}

static int parse(struct stage *stage, char **words)
{
    struct vtkp_error *error = &stage->context->error;
    for (; *words; words++) {
        if (strcmp(*words, "--restart") == 0)
            stage->restarts = true;
        else if (strncmp(*words, "--", 2) == 0)
            VTKP_TRY(parse_option(stage->context, &words));
        else if (stage->path)
            return VTKP_REFUSE(error, "there is more than one series; usage: " USAGE);
        else
            stage->path = *words;
    }
    return stage->path ? VTKP_OK : VTKP_REFUSE(error, "the series is missing; usage: " USAGE);
}

/* Restarts the series at `time`, or creates it anew if that is NULL. */
static int open_series(struct stage *stage, const double *time)
{
    vtkp_context *context = stage->context;
    if (!vtkp_has_extension(stage->path, VTKP_HDF5_EXTENSIONS))
        return time ? vtkp_mpi_series_restart(context, stage->comm, stage->path, *time,
                                              &stage->series)
                    : vtkp_mpi_series_create(context, stage->comm, stage->path, &stage->series);
#if VTKP_HAVE_HDF5
    return time ? vtkp_mpi_hdf5_series_restart(context, stage->comm, stage->path, *time,
                                               &stage->series)
                : vtkp_mpi_hdf5_series_create(context, stage->comm, stage->path, &stage->series);
#else
    return VTKP_FAIL(&context->error, VTKP_ERROR_UNSUPPORTED,
                     "%s: HDF5 is not built in; install libhdf5-dev and build vtkpress again",
                     stage->path);
#endif
}

/* The time of the first step tells where the series goes on. If no step comes, the series is left
 * as it is. */
static int restart_series(struct stage *stage)
{
    vtkp_dataset *step;
    double time;
    while (report(stage, vtkp_stream_receive(stage->stream, &step, &time)) != VTKP_OK)
        continue;
    int status = step ? open_series(stage, &time) : VTKP_OK;
    if (step && status == VTKP_OK)
        status = vtkp_mpi_series_write(stage->series, step, time);
    vtkp_dataset_destroy(step);
    return status;
}

/* Reports a failure to the user and to the solver. VTKP_OK passes through. */
static int fail(struct stage *stage, int status)
{
    return vtkp_stream_fail(stage->stream, report(stage, status), NULL);
}

/* Even wrong arguments go through the stream, or the solver would wait for it for ever. */
static void run(struct stage *stage, MPI_Comm intercomm, char **words)
{
    const int parsed = parse(stage, words);
    const struct vtkp_error cause = stage->context->error;
    if (report(stage, vtkp_stream_open(stage->context, stage->comm, intercomm, &stage->stream)))
        return;
    stage->context->error = cause;
    if (fail(stage, parsed) == VTKP_OK &&
        fail(stage, stage->restarts ? restart_series(stage) : open_series(stage, NULL)) ==
            VTKP_OK &&
        stage->series)
        report(stage, vtkp_stream_forward(stage->stream, stage->series));
    fail(stage, vtkp_mpi_series_close(stage->series));
    report(stage, vtkp_stream_close(stage->stream));
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        return fputs(help, stdout) < 0;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return printf("vtkpress-stage %s\n", vtkp_version()) < 0;
    struct stage stage = { .comm = MPI_COMM_WORLD };
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    argv = vtkp_start_program(argv);
    if (!argv || vtkp_context_create(&stage.context) != VTKP_OK) {
        (void)fputs("vtkpress-stage: out of memory\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Comm parent, comm, intercomm;
    MPI_Comm_get_parent(&parent);
    const bool is_spawned = parent != MPI_COMM_NULL;
    if (is_spawned) {
        run(&stage, parent, argv + 1);
        MPI_Comm_disconnect(&parent);
    } else if (!report(&stage, vtkp_stream_split(stage.context, MPI_COMM_WORLD,
                                                 VTKP_STREAM_CONSUMER, &comm, &intercomm))) {
        stage.comm = comm;
        run(&stage, intercomm, argv + 1);
        MPI_Comm_free(&intercomm);
        MPI_Comm_free(&comm);
    }
    vtkp_context_destroy(stage.context);
    MPI_Finalize();
    /* A launcher would answer a failure by killing the solver, which has been told and goes on. */
    return stage.has_failed && !is_spawned;
}
