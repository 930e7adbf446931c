/* A vortex winds up a blob of dye, on three levels that follow it. The boxes are dealt out anew to
 * the MPI ranks at every regrid, and each output is a step of two series: amr.vthb.series, with a
 * .vthb for each step, and the single file amr.vtkhdf.
 *
 * The scheme is semi-Lagrangian: a cell takes the value from where its fluid was a step ago. To
 * stay short, every rank keeps a copy of all values, and only computing and writing are shared out.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/mpi_hdf5.h>

#define PI 3.14159265358979323846
#define TIME_STEP 0.05

enum {
    LEVELS = 3,
    SIDE = 16,  /* A box has so many cells along each axis. */
    COARSE = 4, /* The unit square has so many boxes along each axis on level 0. */
    FINE = COARSE << (LEVELS - 1),
    MOST_BOXES = 2 * FINE * FINE,
    OUTPUTS = 6,
    STEPS_PER_OUTPUT = 6,
};

struct box {
    int level, i, j; /* They count boxes. */
};

struct mesh {
    int count;
    struct box boxes[MOST_BOXES];
    double dye[MOST_BOXES][SIDE][SIDE];
    int numbers[LEVELS][FINE][FINE]; /* Each is the number of the box there plus 1, or 0. */
};

static double spacing_of(int level)
{
    return 1.0 / (COARSE * SIDE << level);
}

/* Takes a cell's value from the finest level, up to its own, that has it. */
static double dye_in_cell(const struct mesh *mesh, int level, int i, int j)
{
    const int last = (COARSE * SIDE << level) - 1;
    i = i < 0 ? 0 : i > last ? last : i;
    j = j < 0 ? 0 : j > last ? last : j;
    for (; !mesh->numbers[level][j / SIDE][i / SIDE]; level--, i /= 2, j /= 2)
        continue;
    return mesh->dye[mesh->numbers[level][j / SIDE][i / SIDE] - 1][j % SIDE][i % SIDE];
}

/* The velocity is flow(x, y) along x, and -flow(y, x) along y. */
static double flow(double along, double across)
{
    return -pow(sin(PI * along), 2) * sin(2 * PI * across);
}

/* Without an earlier mesh, it gives the blob. */
static double dye_after_step(const struct mesh *earlier, int level, double x, double y)
{
    if (!earlier)
        return 0.5 - 0.5 * tanh((hypot(x - 0.5, y - 0.72) - 0.15) / 0.005);
    const double middle_x = x - TIME_STEP / 2 * flow(x, y),
                 middle_y = y + TIME_STEP / 2 * flow(y, x);
    x -= TIME_STEP * flow(middle_x, middle_y);
    y += TIME_STEP * flow(middle_y, middle_x);
    x = x / spacing_of(level) - 0.5;
    y = y / spacing_of(level) - 0.5;
    const int i = (int)floor(x), j = (int)floor(y);
    double sum = 0;
    for (int b = j; b <= j + 1; b++)
        for (int a = i; a <= i + 1; a++)
            sum += (1 - fabs(x - a)) * (1 - fabs(y - b)) * dye_in_cell(earlier, level, a, b);
    return sum;
}

static void add_box(struct mesh *mesh, struct box box)
{
    mesh->boxes[mesh->count++] = box;
    mesh->numbers[box.level][box.j][box.i] = mesh->count;
}

/* Each quarter of a box gets a finer box if the dye has an edge there. */
static void refine(struct mesh *mesh, int number)
{
    const struct box box = mesh->boxes[number];
    for (int quarter = 0; quarter < 4; quarter++) {
        double least = 1, most = 0;
        for (int cell = 0; cell < (SIDE / 2 + 2) * (SIDE / 2 + 2); cell++) {
            const int i = box.i * SIDE + quarter % 2 * SIDE / 2 + cell % (SIDE / 2 + 2) - 1;
            const int j = box.j * SIDE + quarter / 2 * SIDE / 2 + cell / (SIDE / 2 + 2) - 1;
            least = fmin(least, dye_in_cell(mesh, box.level, i, j));
            most = fmax(most, dye_in_cell(mesh, box.level, i, j));
        }
        if (most - least > 0.1)
            add_box(mesh, (struct box){ box.level + 1, 2 * box.i + quarter % 2,
                                        2 * box.j + quarter / 2 });
    }
}

/* Builds a new mesh level by level. The boxes go to the ranks in turn.
 */
static void advance(const struct mesh *earlier, struct mesh *mesh, int rank, int ranks)
{
    for (int box = 0; box < COARSE * COARSE; box++)
        add_box(mesh, (struct box){ 0, box % COARSE, box / COARSE });
    for (int level = 0, first = 0; level < LEVELS; level++) {
        const int end = mesh->count;
        for (int number = first; number < end; number++)
            for (int cell = 0; number % ranks == rank && cell < SIDE * SIDE; cell++) {
                const int i = mesh->boxes[number].i * SIDE + cell % SIDE;
                const int j = mesh->boxes[number].j * SIDE + cell / SIDE;
                mesh->dye[number][cell / SIDE][cell % SIDE] = dye_after_step(
                    earlier, level, (i + 0.5) * spacing_of(level), (j + 0.5) * spacing_of(level));
            }
        MPI_Allreduce(MPI_IN_PLACE, mesh->dye[first], (end - first) * SIDE * SIDE, MPI_DOUBLE,
                      MPI_SUM, MPI_COMM_WORLD);
        for (; first < end && level + 1 < LEVELS; first++)
            refine(mesh, first);
    }
}

/* After a regrid, the dataset forgets its boxes and gets the present ones of this rank. It keeps
 * them alive, and the write reports whatever has failed here. */
static void describe(vtkp_context *context, vtkp_dataset *amr, const struct mesh *mesh, int rank,
                     int ranks)
{
    vtkp_remove_parts(amr);
    for (int number = rank; number < mesh->count; number += ranks) {
        const struct box box = mesh->boxes[number];
        const double h = spacing_of(box.level);
        vtkp_dataset *image;
        vtkp_image_create(context, (const int64_t[]){ SIDE + 1, SIDE + 1, 1 }, NULL,
                          (const double[]){ h, h, h }, &image);
        vtkp_set_first_index(image,
                             (const int64_t[]){ (int64_t)box.i * SIDE, (int64_t)box.j * SIDE, 0 });
        vtkp_array dye = vtkp_packed(VTKP_FLOAT64, mesh->dye[number], (int64_t)SIDE * SIDE, 1);
        vtkp_add_cell_array(image, "dye", &dye);
        vtkp_amr_add(amr, box.level, image);
        vtkp_dataset_destroy(image);
    }
}

static int simulate(vtkp_context *context, vtkp_mpi_series *series[2], int rank, int ranks)
{
    double spacings[3 * LEVELS];
    for (int i = 0; i < 3 * LEVELS; i++)
        spacings[i] = spacing_of(i / 3);
    vtkp_dataset *amr;
    vtkp_amr_create(context, NULL, LEVELS, spacings, &amr);
    struct mesh *mesh = NULL;
    int status = VTKP_OK;
    for (int step = 0; step <= (OUTPUTS - 1) * STEPS_PER_OUTPUT && status == VTKP_OK; step++) {
        struct mesh *next = calloc(1, sizeof *next);
        if (!next) {
            status = MPI_Abort(MPI_COMM_WORLD, 1);
            break;
        }
        advance(mesh, next, rank, ranks);
        free(mesh);
        mesh = next;
        if (step % STEPS_PER_OUTPUT == 0) {
            describe(context, amr, mesh, rank, ranks);
            for (int i = 0; i < 2 && status == VTKP_OK; i++)
                status = vtkp_mpi_series_write(series[i], amr, step * TIME_STEP);
        }
    }
    vtkp_dataset_destroy(amr);
    free(mesh);
    return status;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    vtkp_context *context;
    vtkp_mpi_series *series[2] = { NULL, NULL };
    vtkp_context_create(&context);
    int status = vtkp_mpi_series_create(context, MPI_COMM_WORLD, "amr.vthb.series", &series[0]);
    if (status == VTKP_OK)
        status = vtkp_mpi_hdf5_series_create(context, MPI_COMM_WORLD, "amr.vtkhdf", &series[1]);
    if (status == VTKP_OK)
        status = simulate(context, series, rank, ranks);
    int failed = status != VTKP_OK;
    for (int i = 0; i < 2; i++)
        failed |= vtkp_mpi_series_close(series[i]) != VTKP_OK;
    if (failed && rank == 0) /* All ranks have the same message. */
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_context_destroy(context);
    MPI_Finalize();
    return failed;
}
