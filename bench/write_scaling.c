/* What more threads gain, and what limits that. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "write_case.h"

enum { MOST_STEPS = 16 };

void print_sweep(const struct sample *sample, int64_t side)
{
    const vtkp_array array = view_of(sample);
    vtkp_dataset *image = image_of(&array, side);
    int threads[MOST_STEPS], steps = 0;
    for (int count = 1; count < options.threads; count *= 2)
        threads[steps++] = count;
    threads[steps++] = options.threads;

    struct write_case *fast = allocate(sizeof *fast * 2 * MOST_STEPS), *zlib = fast + MOST_STEPS;
    for (int i = 0; i < steps; i++) {
        fast[i] = (struct write_case){ new_context("threads=%d", threads[i]), .dataset = image };
        zlib[i] =
            (struct write_case){ new_context("level=6 threads=%d", threads[i]), .dataset = image };
    }
    race_writes(fast, steps, QUICK_RUNS);
    race_writes(zlib, steps, SLOW_RUNS);
    for (int i = 0; i < steps; i++)
        print_row("%s,%d,%.2f,%.2f,%.1f,%.2f", sample->name, threads[i], 1e3 * fast[i].seconds,
                  fast[0].seconds / fast[i].seconds, 1e3 * zlib[i].seconds,
                  zlib[0].seconds / zlib[i].seconds);
    free(fast);
    vtkp_dataset_destroy(image);
}

void sweep_threads(const struct sample *cube)
{
    begin_table("threads", "by the number of threads", SWEEP_COLUMNS);
    print_sweep(cube, options.size);
}

struct bare_loop {
    const struct sample *cube;
    int threads;
    int64_t block_size, blocks;
    uint8_t *out;
};

static void run_bare_loop(void *state)
{
    const struct bare_loop *loop = state;
    uLong room = compressBound((uLong)loop->block_size);
#ifdef _OPENMP
#pragma omp parallel for num_threads(loop->threads) schedule(dynamic) default(none)                \
    shared(loop, room)
#endif
    for (int64_t i = 0; i < loop->blocks; i++) {
        uLongf length = room;
        int64_t size = VTKP_MIN(loop->block_size, loop->cube->size - i * loop->block_size);
        if (compress2(loop->out + (uLong)i * room, &length,
                      loop->cube->bytes + i * loop->block_size, (uLong)size, 6) != Z_OK)
            die("compress2 failed");
    }
}

void compare_zlib_scaling(const struct sample *cube)
{
    const vtkp_array array = view_of(cube);
    vtkp_dataset *image = image_of(&array, options.size);
    struct write_case writes[] = { { new_context("level=6 threads=1"), .dataset = image },
                                   { new_context("level=6"), .dataset = image },
                                   { new_context("%s", ""), .dataset = image } };
    struct bare_loop serial = { cube, .threads = 1 };
    check(writes[0].context, vtkp_plan_blocks(writes[0].context, cube->type, cube->size,
                                              &serial.block_size, &serial.blocks));
    serial.out = allocate(compressBound((uLong)serial.block_size) * (size_t)serial.blocks);
    struct bare_loop parallel = serial;
    parallel.threads = options.threads;
    struct contender runs[] = { { run_bare_loop, NULL, &serial, 0 },
                                { run_bare_loop, NULL, &parallel, 0 },
                                contender_for(&writes[0], 0),
                                contender_for(&writes[1], 1),
                                contender_for(&writes[2], 2) };
    race(runs, VTKP_COUNT_OF(runs), 9);

    double bare_gain = runs[0].seconds / runs[1].seconds, gain = runs[2].seconds / runs[3].seconds;
    begin_table("zlib-scaling", "zlib 6 beside a bare OpenMP loop over compress2",
                "writer,serial ms,parallel ms,gain,share of the bare gain");
    print_row("bare loop,%.0f,%.0f,%.3f,1.000", 1e3 * runs[0].seconds, 1e3 * runs[1].seconds,
              bare_gain);
    print_row("vtkpress,%.0f,%.0f,%.3f,%.3f", 1e3 * runs[2].seconds, 1e3 * runs[3].seconds, gain,
              gain / bare_gain);
    begin_table("default", "the default codec beside parallel zlib 6",
                "codec,ms,times as fast,file size against");
    print_row("fast,%.1f,%.1f,%.4f", 1e3 * runs[4].seconds, runs[3].seconds / runs[4].seconds,
              writes[2].file_size / writes[1].file_size);
    for (size_t i = 0; i < VTKP_COUNT_OF(writes); i++)
        vtkp_context_destroy(writes[i].context);
    free(serial.out);
    vtkp_dataset_destroy(image);
}

/* A write on one thread through callbacks that time themselves. Without a file they discard. */
struct timed_write {
    vtkp_context *context;
    const vtkp_dataset *dataset;
    int file;
    int64_t size;
    double in_sink;
};

static int timed_write_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    struct timed_write *write = user;
    if (write->file < 0)
        return 0;
    double start = now();
    bool is_written = pwrite(write->file, bytes, (size_t)size, position) == size;
    write->in_sink += now() - start;
    return is_written ? 0 : ENOSPC;
}

static int timed_append(void *user, const void *bytes, int64_t size)
{
    struct timed_write *write = user;
    write->size += size;
    return timed_write_at(user, bytes, size, write->size - size);
}

static double time_write(struct timed_write *write)
{
    write->size = 0;
    write->in_sink = 0;
    double start = now();
    check(write->context,
          vtkp_write_callback(write->context, write->dataset, timed_append, timed_write_at, write));
    return now() - start;
}

static double amdahl(double serial, double whole, int threads)
{
    return whole / (serial + (whole - serial) / threads);
}

/* The calling thread writes while the others compress, so the sink bounds the time from below and
 * does not add to it. */
static void print_share(const char *name, const vtkp_dataset *image, const char *codec, int runs,
                        double bookkeeping, int64_t blocks)
{
    double whole[QUICK_RUNS], in_sink[QUICK_RUNS];
    char path[4096];
    name_file(path, 0);
    struct timed_write write = { new_context("%s threads=1", codec), .dataset = image };
    for (int run = 0; run < runs; run++) {
        write.file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
        if (write.file < 0)
            die("%s: %s", path, strerror(errno));
        whole[run] = time_write(&write);
        in_sink[run] = write.in_sink;
        close(write.file);
        remove_file(path);
    }
    vtkp_context_destroy(write.context);
    double total = median(whole, runs), sink = median(in_sink, runs), limits[2][2];
    for (int i = 0; i < 2; i++) {
        int threads = (int)VTKP_MIN(i == 0 ? 36 : 192, blocks);
        limits[0][i] = amdahl(bookkeeping, total - sink, threads);
        limits[1][i] = VTKP_MIN(amdahl(bookkeeping, total, threads), total / (sink + bookkeeping));
    }
    print_row("%s,%.1f,%.3f,%.1f,%.1f,%.1f,%.1f,%.1f", name, 1e3 * total, 100 * bookkeeping / total,
              100 * sink / total, limits[0][0], limits[0][1], limits[1][0], limits[1][1]);
}

void measure_serial_share(const struct sample *cube)
{
    const vtkp_array array = view_of(cube);
    vtkp_dataset *image = image_of(&array, options.size);
    /* Without a codec or a file, a packed array's blocks pass through untouched. What is left is
     * the XML, the tickets and the framing: a little more than the part that cannot be shared. */
    struct timed_write idle = { new_context("codec=none threads=1"), image, .file = -1 };
    double seconds[QUICK_RUNS];
    for (int run = 0; run < QUICK_RUNS; run++)
        seconds[run] = time_write(&idle);
    double bookkeeping = median(seconds, QUICK_RUNS);
    int64_t block_size, blocks;
    check(idle.context,
          vtkp_plan_blocks(idle.context, cube->type, cube->size, &block_size, &blocks));
    vtkp_context_destroy(idle.context);

    begin_table("serial",
                "the serial share of a write, and the speed-up that it allows (an estimate)",
                "codec,one thread ms,pool %,sink %,no sink: 36,no sink: 192,file: 36,file: 192");
    print_share("fast", image, "codec=fast", QUICK_RUNS, bookkeeping, blocks);
    print_share("zlib 6", image, "level=6", SLOW_RUNS, bookkeeping, blocks);
    vtkp_dataset_destroy(image);
}
