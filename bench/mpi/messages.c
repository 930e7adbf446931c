/* One array from rank 0 to rank 1: by plain MPI, by a link, and as a stream of ZFP. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/link.h>

#include "array/type.h"
#include "trial.h"

enum { PLAIN_MPI, PLAIN, COMPRESSED, AUTOMATIC, ZFP, WAYS = ZFP + VTKP_HAVE_ZFP };
enum { LEAST_SIZE = 64 << 10, MOST_SIZE = 64 << 20, BYTES_PER_RACE = 16 << 20, LEAST_RUNS = 3 };
/* A turn has messages of this size in all. */
enum { BYTES_PER_TURN = 2 << 20 };

static int rank;

struct way {
    void (*pass)(struct way *way);
    vtkp_context *context;
    vtkp_link *link;
    struct trial trial; /* Rank 0 sends its sample, and rank 1 restores it. */
};

/* The time runs until the sender hears that all has arrived. */
static void acknowledge(void)
{
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void pass_bytes(const void *from, int64_t size, void *to, int64_t room)
{
    if (rank == 0)
        MPI_Send(from, (int)size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(to, (int)room, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void by_plain_mpi(struct way *way)
{
    const struct trial *trial = &way->trial;
    pass_bytes(trial->sample->bytes, trial->sample->size, trial->restored.bytes,
               trial->sample->size);
}

static void by_link(struct way *way)
{
    const struct sample *sample = rank == 0 ? way->trial.sample : &way->trial.restored;
    const vtkp_array view = vtkp_box(sample->type, sample->bytes, sample->dims,
                                     (const int64_t[3]){ 0 }, sample->dims, sample->components);
    check(way->context, rank == 0 ? vtkp_link_send(way->link, &view, 1, 0)
                                  : vtkp_link_receive(way->link, &view, 0, 0));
}

#if VTKP_HAVE_ZFP
/* ZFP is given its absolute bound, and does not pay for finding the range. */
static void by_zfp(struct way *way)
{
    static const struct compressor zfp = { .format = &zfp_apart_format };
    struct trial *trial = &way->trial;
    trial->compressor = &zfp;
    if (rank == 0)
        zfp_apart_format.encode(trial);
    pass_bytes(trial->state, trial->stored_size, trial->state, 2 * trial->sample->size);
    if (rank == 1)
        zfp_apart_format.decode(trial);
}
#endif

static int64_t messages_per_turn(const struct sample *sample)
{
    return VTKP_MAX(BYTES_PER_TURN / sample->size, 1);
}

static void take_turn(void *state)
{
    struct way *way = state;
    for (int64_t i = messages_per_turn(way->trial.sample); i > 0; i--) {
        way->pass(way);
        acknowledge();
    }
}

/* Leaves the caches and the link alike for each turn, whichever way has had the one before. */
static void settle(void *state)
{
    struct way *way = state;
    for (int i = 0; i < 2 && way->trial.sample->size < BYTES_PER_TURN; i++) {
        by_plain_mpi(way);
        acknowledge();
    }
}

static double value_at(const struct sample *sample, int64_t index)
{
    return sample->type == VTKP_FLOAT32 ? (double)VTKP_LOAD_AS(float, sample->bytes + 4 * index)
                                        : VTKP_LOAD_AS(double, sample->bytes + 8 * index);
}

static double range_of(const struct sample *sample)
{
    double low = (double)INFINITY, high = -low;
    for (int64_t i = 0; i < sample->size / vtkp_type_size(sample->type); i++) {
        low = fmin(low, value_at(sample, i));
        high = fmax(high, value_at(sample, i));
    }
    return high - low;
}

static void verify(const struct trial *trial)
{
    const struct sample *sample = trial->sample;
    if (rank == 0 || memcmp(sample->bytes, trial->restored.bytes, (size_t)sample->size) == 0)
        return;
    for (int64_t i = 0; i < sample->size / vtkp_type_size(sample->type); i++)
        if (trial->bound == 0 ||
            !(fabs(value_at(sample, i) - value_at(&trial->restored, i)) <= trial->bound))
            die("%s has arrived with a wrong value", sample->name);
}

/* Cuts or repeats the sample along its slowest axis, to about `size` bytes. */
static struct sample resized(const struct sample *sample, int64_t size)
{
    int axis = sample->dims[2] > 1 ? 2 : sample->dims[1] > 1;
    int64_t slice = sample->size / sample->dims[axis];
    while (axis > 0 && slice > size + size / 4)
        slice /= sample->dims[--axis];
    const int64_t slices = VTKP_MAX((size + slice / 2) / slice, 1);
    struct sample result = tile_sample(sample, slices * slice);
    for (int i = 0; i < 3; i++)
        result.dims[i] = i < axis ? sample->dims[i] : i == axis ? slices : 1;
    return result;
}

struct row {
    struct mean speed, gains[WAYS], ratio, loss;
    double least_gain, worst_loss;
    int compressed;
};

static void add_to_row(struct row *row, const struct way *ways, const struct contender *contenders,
                       int count)
{
    const double size = (double)ways->trial.sample->size, plain = contenders[PLAIN_MPI].seconds;
    const double automatic = contenders[AUTOMATIC].seconds;
    const double loss = automatic / fmin(plain, contenders[COMPRESSED].seconds);
    add_to_mean(&row->speed, size * (double)messages_per_turn(ways->trial.sample) / plain / 1e6);
    for (int way = 0; way < count; way++)
        add_to_mean(&row->gains[way], plain / contenders[way].seconds);
    add_to_mean(&row->ratio, size / (double)vtkp_report_int(ways[COMPRESSED].context,
                                                            VTKP_REPORT_STORED_BYTES, 0));
    add_to_mean(&row->loss, loss);
    row->least_gain = fmin(row->least_gain, plain / automatic);
    row->worst_loss = fmax(row->worst_loss, loss);
    row->compressed += vtkp_report_int(ways[AUTOMATIC].context, VTKP_REPORT_BLOCKS, 0) > 0;
}

static void race_ways(struct way *ways, const struct sample *sample, double bound, struct row *row)
{
    static void (*const passes[WAYS])(struct way * way) = {
        by_plain_mpi,
        by_link,
        by_link,
        by_link,
#if VTKP_HAVE_ZFP
        by_zfp,
#endif
    };
    const int count = bound > 0 ? WAYS : ZFP;
    struct contender contenders[WAYS];
    struct sample restored = *sample;
    restored.bytes = allocate((size_t)sample->size);
    void *stream = allocate((size_t)(2 * sample->size + (1 << 20)));
    const double absolute_bound = bound > 0 ? bound * range_of(sample) : 0;
    for (int way = 0; way < count; way++) {
        ways[way].trial =
            (struct trial){ NULL, sample, absolute_bound, .restored = restored, .state = stream };
        ways[way].pass = passes[way];
        contenders[way] = (struct contender){ take_turn, settle, .state = &ways[way] };
        memset(restored.bytes, 0xFF, (size_t)sample->size);
        passes[way](&ways[way]);
        verify(&ways[way].trial);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const int64_t runs = BYTES_PER_RACE / VTKP_MAX(sample->size, (int64_t)BYTES_PER_TURN) | 1;
    race_in_changing_order(contenders, count,
                           options.runs ? options.runs : (int)VTKP_MAX(runs, (int64_t)LEAST_RUNS),
                           0);
    if (rank == 0)
        add_to_row(row, ways, contenders, count);
    free(stream);
    free(restored.bytes);
}

static void run_table(const char *name, const struct sample *samples, int count, const char *bound)
{
    if (options.only && strcmp(options.only, name) != 0)
        return;
    const bool is_lossy = strtod(bound, NULL) > 0;
    const char *const codecs[ZFP] = { "none", "none", is_lossy ? "delta" : "fast", "auto" };
    struct way ways[WAYS];
    for (int way = PLAIN; way < ZFP; way++) {
        ways[way].context =
            new_context("rel-error=%s %s codec=%s", bound, options.settings, codecs[way]);
        check(ways[way].context,
              vtkp_link_create(ways[way].context, MPI_COMM_WORLD, &ways[way].link));
    }
    begin_table(name,
                "speeds against plain MPI, and the automatic choice's time against the better of "
                "plain MPI and compressed; geometric means",
                "KiB,plain MPI MB/s,codec=none,compressed,its ratio,ZFP,automatic,its least,"
                "arrays it compressed,its time,at worst");
    for (int64_t size = LEAST_SIZE;
         size <= VTKP_MIN((int64_t)options.size << 20, (int64_t)MOST_SIZE); size *= 4) {
        struct row row = { .least_gain = (double)INFINITY };
        for (int i = 0; i < count; i++) {
            if (is_lossy && !suits_relative_bound(&samples[i]))
                continue;
            const struct sample sample = resized(&samples[i], size);
            race_ways(ways, &sample, strtod(bound, NULL), &row);
            free(sample.bytes);
        }
        print_row("%d,%.0f,%.2f,%.2f,%.1f,%.2f,%.2f,%.2f,%d of %d,%.2f,%.2f", (int)(size >> 10),
                  mean_of(row.speed), mean_of(row.gains[PLAIN]), mean_of(row.gains[COMPRESSED]),
                  mean_of(row.ratio), WAYS > ZFP ? mean_of(row.gains[WAYS - 1]) : 0,
                  mean_of(row.gains[AUTOMATIC]), row.least_gain, row.compressed, row.speed.count,
                  mean_of(row.loss), row.worst_loss);
    }
    for (int way = PLAIN; way < ZFP; way++) {
        check(ways[way].context, vtkp_link_close(ways[way].link));
        vtkp_context_destroy(ways[way].context);
    }
}

int main(int argc, char **argv)
{
    int provided, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        die("cannot silence rank %d", rank);
    const bool is_usable = ranks == 2 && parse_options(argv + 1);
    if (is_usable) {
        struct sample *samples;
        const int count = load_samples(&samples);
        run_table("lossy", samples, count, options.bound);
        run_table("exact", samples, count, "0");
        free_samples(samples, count);
    } else {
        printf("usage: mpirun -n 2 vtkpress-bench-messages [options]\n"
               "  --corpus, --csv, --runs and --bound are those of vtkpress-bench\n"
               "  --size N        the largest message in MiB (64)\n"
               "  --threads N     per rank (1)\n"
               "  --only TABLE    lossy or exact\n"
               "  --options TEXT  such as local-link-speed=125\n");
    }
    MPI_Finalize();
    return is_usable ? 0 : 2;
}
