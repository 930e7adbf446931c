/* Shared files under each schedule, beside parallel HDF5's own filter. */
#include <stdio.h>
#include <stdlib.h>

#include "shared.h"
#include "write_case.h"

enum { RUNS = 5, SLOW_SINK = 200 };

/* Jin et al., SC22: speed-ups over uncompressed and over HDF5's filter, and extra space. */
#define PAPER "4.50,,2.90,1.50"

int rank, ranks;

/* Repeats the sample along its slowest axis, in whole slices. */
static struct sample stack_sample(const struct sample *sample, int64_t size)
{
    int axis = sample->dims[2] > 1 ? 2 : sample->dims[1] > 1;
    int64_t slice = sample->size / sample->dims[axis], slices = VTKP_MAX(size / slice, 1);
    struct sample stack = tile_sample(sample, slices * slice);
    memcpy(stack.dims, sample->dims, sizeof stack.dims);
    stack.dims[axis] = slices;
    return stack;
}

/* Moves the samples that it takes to the front. */
static struct load make_load(struct sample *samples, int count)
{
    int64_t size = VTKP_MAX((int64_t)options.size * options.size * options.size * 2, 1024);
    struct load load = { allocate(sizeof *samples * (size_t)count), samples, 0, 0 };
    for (int i = 0; i < count; i++) {
        const struct sample sample = samples[i];
        if (!suits_relative_bound(&sample))
            continue;
        samples[i] = samples[load.count];
        samples[load.count] = sample;
        load.arrays[load.count] = stack_sample(&sample, size);
        load.bytes += ranks * (double)load.arrays[load.count++].size;
    }
    return load;
}

struct setting {
    const char *table, *lossy;
    const struct load *load, *as_stored;
    double sink_speed; /* 0 for the real disk */
};

static void prepare(struct writer *writer, const struct setting *setting, const char *lossy)
{
    writer->load = writer->options ? setting->load : setting->as_stored;
    writer->syncs = setting->sink_speed == 0;
    if (writer->options)
        writer->context = new_context("%s sync=%d %s %s", lossy, writer->syncs, options.settings,
                                      writer->options);
    name_file(writer->path, 0);
    MPI_Bcast(writer->path, sizeof writer->path, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static void print_title(const struct setting *setting)
{
    char title[200], sink[64] = "the real disk, flushed";
    if (setting->sink_speed > 0)
        (void)snprintf(sink, sizeof sink, "a THROTTLED sink of %.0f MB/s", setting->sink_speed);
    (void)snprintf(title, sizeof title, "%d ranks of %d threads, %d arrays, %.0f MB, %s, to %s",
                   ranks, options.threads, setting->load->count, 1e-6 * setting->load->bytes,
                   *setting->lossy ? setting->lossy : "lossless", sink);
    begin_table(setting->table, title,
                "writer,seconds,compressing,ratio,% of that ratio,against uncompressed,against in "
                "turn,against "
                "HDF5,extra space % of raw,overflow %");
}

static void race_writers(const struct setting *setting)
{
    enum { PLAIN, IN_TURN, DELTA = 5, FILTER = 7 };
    struct writer writers[] = {
        { "uncompressed", .options = "codec=none" },
        { "compress then write", .options = "mpi-overlap=off" },
        { "exact", .options = "" },
        { "predicted", .options = "mpi-schedule=predicted mpi-reorder=off" },
        { "predicted and ordered", .options = "mpi-schedule=predicted" },
        { "delta in HDF5: exact", "codec=delta", .writes_hdf5 = true },
        { "delta in HDF5: predicted and ordered", "codec=delta mpi-schedule=predicted",
          .writes_hdf5 = true },
        { "HDF5's shuffle and gzip 1", .options = NULL },
    };
    const int count = VTKP_HAVE_HDF5 ? FILTER + HAVE_PARALLEL_HDF5 : DELTA;
    struct contender contenders[VTKP_COUNT_OF(writers)] = { [FILTER] = { .seconds = 0 } };
    for (int i = 0; i < count; i++) {
        prepare(&writers[i], setting, i == PLAIN ? "" : setting->lossy);
        contenders[i] = (struct contender){ write_load, remove_load, &writers[i], 0 };
    }
    set_sink_speed(setting->sink_speed);
    race(contenders, count, RUNS);
    print_title(setting);
    for (int i = 0; i < count; i++) {
        const struct writer *writer = &writers[i];
        double seconds = contenders[i].seconds, gain = contenders[PLAIN].seconds / seconds;
        double stored = writer->context ? writer->stored : writer->file_size;
        double ratio = setting->load->bytes / stored;
        print_row("%s,%.3f,%.3f,%.2f,%.0f,%.2f,%.2f,%.2f,%.2f,%.1f", writer->name, seconds,
                  writer->compressing, ratio, 100 * gain / ratio, gain,
                  contenders[IN_TURN].seconds / seconds, contenders[FILTER].seconds / seconds,
                  100 * (writer->file_size - stored) / setting->load->bytes,
                  100 * writer->overflowed / stored);
        vtkp_context_destroy(writer->context);
    }
    if (*setting->lossy)
        print_row("Jin et al. (SC22),,,,," PAPER ",");
}

/* At which writing takes as long as compressing. */
static double balanced_speed(const struct setting *setting)
{
    struct writer writer = { "", .options = "mpi-overlap=off" };
    double speeds[3];
    prepare(&writer, setting, setting->lossy);
    set_sink_speed(0);
    for (size_t i = 0; i < VTKP_COUNT_OF(speeds); i++) {
        write_load(&writer);
        remove_load(&writer);
        speeds[i] = 1e-6 * writer.stored / writer.compressing;
    }
    vtkp_context_destroy(writer.context);
    return median(speeds, VTKP_COUNT_OF(speeds));
}

static void run_tables(void)
{
    char lossy[64];
    (void)snprintf(lossy, sizeof lossy, "rel-error=%s", options.bound);
    struct sample *samples;
    int count = load_samples(&samples);
    struct load load = make_load(samples, count), rounded = load;
    size_t size = sizeof *load.arrays * (size_t)load.count;
    rounded.arrays = memcpy(allocate(size), load.arrays, size);
    round_load(&rounded);
    struct setting settings[] = {
        { "disk", "", &load, &load, 0 },
        { "disk-lossy", lossy, &load, &rounded, 0 },
        { "balanced", "", &load, &load, -1 },
        { "balanced-lossy", lossy, &load, &rounded, -1 },
        { "slow", lossy, &load, &rounded, SLOW_SINK },
        { "slower", lossy, &load, &rounded, SLOW_SINK / 2.0 },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(settings); i++) {
        if (options.only && strcmp(options.only, settings[i].table) != 0)
            continue;
        if (settings[i].sink_speed < 0)
            settings[i].sink_speed = balanced_speed(&settings[i]);
        race_writers(&settings[i]);
    }
    free_samples(samples, count);
    free_samples(load.arrays, load.count);
    free_samples(rounded.arrays, rounded.count);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        die("cannot silence rank %d", rank);
    bool wants_help = argv[1] && strcmp(argv[1], "--help") == 0;
    bool is_usable = !wants_help && parse_options(argv + 1);
    if (!is_usable)
        printf(
            "usage: mpirun -n 2 vtkpress-bench-mpi [options]\n"
            "  --corpus, --csv, --runs, --dir and --bound are those of vtkpress-bench\n"
            "  --size N        each array is tiled to 2 N^3 bytes per rank (256)\n"
            "  --threads N     per rank (1)\n"
            "  --only TABLE    disk, disk-lossy, balanced, balanced-lossy, slow or slower\n"
            "  --options TEXT  such as mpi-extra-space=0.25\n"
            "  --file FILE     only writes an N^3 field in pieces, for scripts/bench_pieces.py\n");
    else if (options.file)
        write_field_in_pieces(options.settings);
    else
        run_tables();
    MPI_Finalize();
    return is_usable || wants_help ? 0 : 2;
}
