/* Opening a file and reading its first array, beside bare loops that do the main work. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "orders.h"
#include "read/reader.h"
#include "read_inflate.h"
#include "write_case.h"

enum { RUNS = 9, LARGE_VALUES = 250000000 };

struct read_case {
    vtkp_context *context;
    char path[4096];
    bool is_cold, is_own;
    int64_t size;
    uint8_t *destination; /* NULL for fresh memory at each run */
    void *fresh;
};

static struct read_case given_or_written(const struct sample *sample, int64_t side,
                                         const char *settings, int number)
{
    struct read_case read = { new_context("%s", settings), .is_own = sample != NULL };
    if (sample) {
        const vtkp_array array = view_of(sample);
        vtkp_dataset *image = image_of(&array, side);
        name_file(read.path, number);
        check(read.context, vtkp_write(read.context, image, read.path));
        vtkp_dataset_destroy(image);
    } else {
        (void)snprintf(read.path, sizeof read.path, "%s", options.file);
    }
    vtkp_reader *reader;
    void *values;
    check(read.context, vtkp_reader_open(read.context, read.path, &reader));
    check(read.context, vtkp_read_all(reader, 0, &values, &read.size));
    vtkp_reader_close(reader);
    if (sample && memcmp(values, sample->bytes, (size_t)read.size) != 0)
        die("%s: wrong values", read.path);
    read.destination = values;
    return read;
}

static void finish(struct read_case *read)
{
    if (read->is_own)
        remove_file(read->path);
    vtkp_free(read->context, read->destination);
    vtkp_context_destroy(read->context);
}

static void run_read(void *state)
{
    struct read_case *read = state;
    vtkp_reader *reader;
    check(read->context, vtkp_reader_open(read->context, read->path, &reader));
    vtkp_array view =
        vtkp_packed((int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_TYPE, 0), read->destination,
                    vtkp_query_int(reader, VTKP_QUERY_ARRAY_TUPLES, 0),
                    (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS, 0));
    check(read->context, read->destination ? vtkp_read_array(reader, 0, &view)
                                           : vtkp_read_all(reader, 0, &read->fresh, &read->size));
    vtkp_reader_close(reader);
}

static void tidy_up(void *state)
{
    struct read_case *read = state;
    vtkp_free(read->context, read->fresh);
    read->fresh = NULL;
    int file = read->is_cold ? open(read->path, O_RDONLY) : -1;
    if (read->is_cold && (file < 0 || fsync(file) != 0 ||
                          posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0 || close(file) != 0))
        die("%s: cannot drop it from the cache", read->path);
}

static struct read_case into_fresh_memory(struct read_case read)
{
    read.destination = NULL;
    return read;
}

/* The blocks are in memory already, and the library only says where they are. */
struct bare_loop {
    struct vtkp_stored stored;
    const uint8_t *blocks;
    uint8_t *destination;
};

static void run_bare_loop(void *state)
{
    const struct bare_loop *loop = state;
    const struct vtkp_stored *stored = &loop->stored;
#ifdef _OPENMP
#pragma omp parallel num_threads(options.threads)
#endif
    {
        struct inflating_peer *peer = new_inflating_peer();
#ifdef _OPENMP
#pragma omp for schedule(dynamic)
#endif
        for (int64_t block = 0; block < stored->blocks; block++) {
            const int64_t *start = &stored->block_starts[block], at = block * stored->block_size;
            inflate_with_peer(peer, (struct vtkp_expansion){
                                        loop->blocks + start[0], (size_t)(start[1] - start[0]),
                                        loop->destination + at,
                                        (size_t)VTKP_MIN(stored->block_size, stored->size - at) });
        }
        free_inflating_peer(peer);
    }
}

static void compare_with_bare_loop(const struct sample *cube)
{
    struct read_case read = given_or_written(options.file ? NULL : cube, options.size, "", 0),
                     fresh = into_fresh_memory(read);
    struct bare_loop loop = { .destination = read.destination };
    struct vtkp_buffer blocks = { .allocator = &read.context->allocator };
    vtkp_reader *reader;
    check(read.context, vtkp_reader_open(read.context, read.path, &reader));
    const struct vtkp_call call = vtkp_call_of(read.context);
    check(read.context,
          vtkp_open_array(&call, reader->file, vtkp_item_at(reader, 0)->declared->handle, false,
                          &loop.stored));
    if (loop.stored.codec != &vtkp_codec_zlib ||
        vtkp_fetch_stored(&call, &loop.stored, 0,
                          (size_t)loop.stored.block_starts[loop.stored.blocks], &blocks,
                          &loop.blocks) != 0)
        die("%s: its first array must be compressed with zlib", read.path);

    struct contender runs[] = { { run_bare_loop, NULL, &loop, 0 },
                                { run_read, NULL, &read, 0 },
                                { run_read, tidy_up, &fresh, 0 } };
    const char *names[] = { "bare " INFLATING_PEER " loop", "vtkpress",
                            "vtkpress into fresh memory" };
    race(runs, VTKP_COUNT_OF(runs), RUNS);
    begin_table("cube", "a compressed file in the cache", "reader,ms,against the bare loop");
    for (size_t i = 0; i < VTKP_COUNT_OF(runs); i++)
        print_row("%s,%.1f,%.2f", names[i], 1e3 * runs[i].seconds,
                  runs[i].seconds / runs[0].seconds);
    vtkp_buffer_free(&blocks);
    vtkp_close_stored(&call, &loop.stored);
    vtkp_reader_close(reader);
    finish(&read);
}

static void compare_block_counts(const struct sample *cube)
{
    (void)cube;
    struct sample large = random_sample(LARGE_VALUES);
    struct read_case reads[4] = { given_or_written(&large, 0, "block-size=5000000", 0),
                                  given_or_written(&large, 0, "block-size=50000", 1) };
    free(large.bytes);
    struct contender runs[4];
    for (int i = 0; i < 4; i++) {
        reads[i] = i < 2 ? reads[i] : into_fresh_memory(reads[i - 2]);
        runs[i] = (struct contender){ run_read, tidy_up, &reads[i], 0 };
    }
    race(runs, 4, RUNS / 2 + 1);
    begin_table("blocks", "1 GB in few blocks and in many", "blocks,ms,against 200");
    for (int i = 0; i < 4; i++)
        print_row("%s%s,%.0f,%.2f", i % 2 ? "20000" : "200", i < 2 ? "" : " into fresh memory",
                  1e3 * runs[i].seconds, runs[i].seconds / runs[i - i % 2].seconds);
    finish(&reads[0]);
    finish(&reads[1]);
}

static void run_plain_read(void *state)
{
    struct read_case *plain = state;
    int file = open(plain->path, O_RDONLY);
    for (int64_t done = 0, count; done < plain->size; done += count) {
        count = read(file, plain->destination + done, (size_t)(plain->size - done));
        if (count <= 0)
            die("%s: %s", plain->path, count < 0 ? strerror(errno) : "it must be uncompressed");
    }
    close(file);
}

static void measure_cold_read(const struct sample *cube)
{
    (void)cube;
    struct sample large = random_sample(options.file ? 1 : LARGE_VALUES);
    struct read_case read = given_or_written(options.file ? NULL : &large, 0, "codec=none", 0);
    free(large.bytes);
    read.is_cold = true;
    struct read_case fresh = into_fresh_memory(read);
    struct contender runs[] = { { run_plain_read, tidy_up, &read, 0 },
                                { run_read, tidy_up, &read, 0 },
                                { run_read, tidy_up, &fresh, 0 } };
    const char *names[] = { "plain read()", "vtkpress", "vtkpress into fresh memory" };
    tidy_up(&read);
    race(runs, VTKP_COUNT_OF(runs), RUNS / 2 + 1);
    begin_table("cold", "an uncompressed file that is not in the cache", "reader,MiB/s");
    for (size_t i = 0; i < VTKP_COUNT_OF(runs); i++)
        print_row("%s,%.0f", names[i], (double)read.size / MIB / runs[i].seconds);
    finish(&read);
}

/* The file is written from a short row over and over, so that only reading raises the peak. */
static void measure_read_memory(const struct sample *cube)
{
    static const char *const settings[] = { "codec=fast", "block-size=5000000", "codec=none" };
    enum { ROW = 1000 };
    struct read_case reads[VTKP_COUNT_OF(settings)];
    vtkp_array array =
        vtkp_packed(VTKP_FLOAT32, cube->bytes, VTKP_MIN(cube->size / 4, LARGE_VALUES / ROW), 1);
    array.extent[1] = ROW;
    vtkp_dataset *image = image_of(&array, 0);
    uint8_t *destination = allocate((size_t)LARGE_VALUES * sizeof(float));
    double before = peak_mib();
    begin_table("memory", "resident memory beyond the destination of 1 GB",
                "file,extra MiB so far");
    for (size_t i = 0; i < VTKP_COUNT_OF(settings); i++) {
        vtkp_context *writer = new_context("%s max-memory=0", settings[i]);
        reads[i] = (struct read_case){ new_context("%s", ""), .is_cold = true,
                                       .destination = destination };
        name_file(reads[i].path, 0);
        check(writer, vtkp_write(writer, image, reads[i].path));
        vtkp_context_destroy(writer);
        tidy_up(&reads[i]);
        run_read(&reads[i]);
        print_row("%s,%.1f", settings[i], peak_mib() - before);
        remove_file(reads[i].path);
        vtkp_context_destroy(reads[i].context);
    }
    vtkp_dataset_destroy(image);
    free(destination);
}

void run_read_suite(void)
{
    static const struct part parts[] = {
        /* First, as it reads the process's high-water mark. */
        { "memory", measure_read_memory, true }, { "cube", compare_with_bare_loop, true },
        { "inflate", compare_inflaters, true },  { "layouts", read_usual_orders, true },
        { "orders", read_other_orders, false },  { "blocks", compare_block_counts, true },
        { "cold", measure_cold_read, true },
    };
    run_parts(parts, VTKP_COUNT_OF(parts));
}
