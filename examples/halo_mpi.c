/* A pulse of sound crosses a box that holds a slow ball. The box is cut into slabs, one per MPI
 * rank, whose halos go over a link while the inner planes are computed.
 *
 *     example-halo_mpi SERIES [OPTION=VALUE...]
 *
 * SERIES is a path such as halo.pvd, or the word "stream" to hand the steps to consumers:
 *
 *     mpirun -n 3 example-halo_mpi stream : -n 1 python3 draw_steps.py
 *
 * The options are those of the link, such as codec=fast or "link-speed=125 rel-error=1e-4". Without
 * an error bound, the result is the same on any number of ranks. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vtkpress/link.h>
#include <vtkpress/stream.h>

enum { NX = 96, NY = 96, NZ = 96, OUTPUTS = 4, STEPS_PER_OUTPUT = 25 };

typedef double plane[NY][NX];

/* A rank computes planes 1 to `planes`; the two beside them are its neighbours', or a wall. */
struct slab {
    int first, planes, below, above;
    plane *now, *before;
    vtkp_link *link;
    vtkp_context *link_context;
};

/* A failed message is known only to its two ranks, so the others have to be stopped. */
static void require(const vtkp_context *context, int status)
{
    if (status == VTKP_OK)
        return;
    (void)fprintf(stderr, "%s\n", vtkp_message(context));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static int square_of_distance(int i, int j, int k, int height)
{
    return (i - NX / 2) * (i - NX / 2) + (j - NY / 2) * (j - NY / 2) + (k - height) * (k - height);
}

static void start_pulse(struct slab *slab)
{
    for (int k = 0; k <= slab->planes + 1; k++) {
        const int z = slab->first + k;
        for (int j = 1; z > 0 && z < NZ - 1 && j < NY - 1; j++)
            for (int i = 1; i < NX - 1; i++)
                slab->now[k][j][i] = slab->before[k][j][i] =
                    exp(-square_of_distance(i, j, z, NZ / 3) / 16.0);
    }
}

/* The leapfrog scheme puts the next pressure in the place of the earlier one. It is stable while
 * the square of the Courant number is below 1/3. */
static void advance_plane(const struct slab *slab, int k)
{
    plane *p = slab->now;
    for (int j = 1; j < NY - 1; j++)
        for (int i = 1; i < NX - 1; i++) {
            const bool is_in_ball = square_of_distance(i, j, slab->first + k, 7 * NZ / 12) < 150;
            const double around = p[k][j][i - 1] + p[k][j][i + 1] + p[k][j - 1][i] +
                                  p[k][j + 1][i] + p[k - 1][j][i] + p[k + 1][j][i];
            slab->before[k][j][i] = 2 * p[k][j][i] - slab->before[k][j][i] +
                                    (is_in_ball ? 0.1 : 0.25) * (around - 6 * p[k][j][i]);
        }
}

/* The view has the plane's two axes, which lets the codec predict along both. */
static vtkp_array view_of(plane values)
{
    const int64_t size[3] = { NX, NY, 1 };
    return vtkp_box(VTKP_FLOAT64, values, size, (const int64_t[]){ 0, 0, 0 }, size, 1);
}

static void start_exchange(const struct slab *slab, plane own, plane halo, int neighbour)
{
    const vtkp_array sent = view_of(own), received = view_of(halo);
    require(slab->link_context, vtkp_link_start_receive(slab->link, &received, neighbour, 0));
    require(slab->link_context, vtkp_link_start_send(slab->link, &sent, neighbour, 0));
}

static void advance(struct slab *slab)
{
    plane *next = slab->before;
    advance_plane(slab, 1);
    if (slab->planes > 1)
        advance_plane(slab, slab->planes);
    start_exchange(slab, next[1], next[0], slab->below);
    start_exchange(slab, next[slab->planes], next[slab->planes + 1], slab->above);
    for (int k = 2; k < slab->planes; k++) {
        int64_t unfinished;
        advance_plane(slab, k);
        vtkp_link_progress(slab->link, &unfinished);
    }
    require(slab->link_context, vtkp_link_wait(slab->link));
    slab->before = slab->now;
    slab->now = next;
}

/* Neighbouring pieces share their boundary points, so each includes the plane above its own. The
 * lowest also has the wall below. */
static int write_step(vtkp_context *context, vtkp_mpi_series *series, const struct slab *slab,
                      int time)
{
    const int lowest = slab->first > 0, planes = slab->planes + 2 - lowest;
    vtkp_dataset *piece;
    vtkp_image_create(context, (const int64_t[]){ NX, NY, planes }, NULL, NULL, &piece);
    vtkp_set_first_index(piece, (const int64_t[]){ 0, 0, slab->first + lowest });
    vtkp_array pressure =
        vtkp_packed(VTKP_FLOAT64, slab->now[lowest], (int64_t)NX * NY * planes, 1);
    vtkp_add_point_array(piece, "pressure", &pressure);
    const int status = vtkp_mpi_series_write(series, piece, time);
    vtkp_dataset_destroy(piece);
    return status;
}

/* The link has a context of its own, so that its options do not apply to the output. */
static int simulate(vtkp_context *context, vtkp_mpi_series *series, MPI_Comm comm, char **options)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    struct slab slab = { .first = (NZ - 2) * rank / ranks,
                         .below = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                         .above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL };
    slab.planes = (NZ - 2) * (rank + 1) / ranks - slab.first;
    plane *memory = ranks <= NZ - 2 ? calloc(2 * ((size_t)slab.planes + 2), sizeof(plane)) : NULL;
    if (!memory) {
        (void)fputs("there are more ranks than planes, or memory has run out\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    slab.now = memory;
    slab.before = memory + slab.planes + 2;
    start_pulse(&slab);

    vtkp_context_create(&slab.link_context);
    for (; *options; options++)
        require(slab.link_context, vtkp_set_options(slab.link_context, *options));
    require(slab.link_context, vtkp_link_create(slab.link_context, comm, &slab.link));

    int status = VTKP_OK;
    for (int step = 1; step <= OUTPUTS * STEPS_PER_OUTPUT && status == VTKP_OK; step++) {
        advance(&slab);
        if (step % STEPS_PER_OUTPUT == 0)
            status = write_step(context, series, &slab, step);
    }
    if (rank == 0 && ranks > 1)
        printf("The last halo went as %s, in %lld of %zu bytes.\n",
               vtkp_report_text(slab.link_context, VTKP_REPORT_CODEC, 0),
               (long long)vtkp_report_int(slab.link_context, VTKP_REPORT_STORED_BYTES, 0),
               sizeof(plane));
    require(slab.link_context, vtkp_link_close(slab.link));
    vtkp_context_destroy(slab.link_context);
    free(memory);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: example-halo_mpi SERIES|stream [OPTION=VALUE...]\n", stderr);
        return 2;
    }
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    vtkp_context *context;
    vtkp_context_create(&context);

    MPI_Comm comm = MPI_COMM_WORLD, intercomm = MPI_COMM_NULL;
    const bool streams = strcmp(argv[1], "stream") == 0;
    if (streams)
        require(context,
                vtkp_stream_split(context, MPI_COMM_WORLD, VTKP_STREAM_SOLVER, &comm, &intercomm));
    vtkp_mpi_series *series;
    int status = streams ? vtkp_stream_series_create(context, comm, intercomm, &series)
                         : vtkp_mpi_series_create(context, comm, argv[1], &series);
    if (status == VTKP_OK)
        status = simulate(context, series, comm, argv + 2);
    const bool failed = vtkp_mpi_series_close(series) != VTKP_OK || status != VTKP_OK;
    MPI_Comm_rank(comm, &rank);
    if (failed && rank == 0) /* all ranks have the same message */
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    if (streams) {
        MPI_Comm_free(&intercomm);
        MPI_Comm_free(&comm);
    }
    vtkp_context_destroy(context);
    MPI_Finalize();
    return failed;
}
