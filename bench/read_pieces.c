/* Reads one array across the many small pieces of a .pvtu. It uses only the public interface, so
 * scripts/bench_against.py can link it with the library of any release. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"

enum { PIECES = 1000, PIECE_VALUES = (128 << 10) / sizeof(float), RUNS = 9, NAME_SIZE = 32 };
enum { VALUES = PIECES * PIECE_VALUES, SIZE = VALUES * sizeof(float) };

struct partitioned {
    vtkp_context *context;
    char folder[4000], index[4096], names[PIECES][NAME_SIZE];
    float *values;
    void *destination;
    vtkp_reader *reader;
};

/* These are uniform multiples of 2^-24 in [0, 1), like the values of the other benchmarks' cube. */
static float *random_values(void)
{
    float *values = allocate(SIZE);
    uint64_t state = 1;
    for (int i = 0; i < VALUES; i++) {
        state = state * 0x9E3779B97F4A7C15U + 1;
        values[i] = (float)(state >> 40) / (1 << 24);
    }
    return values;
}

static void name_path(const struct partitioned *files, const char *name, char path[4096])
{
    (void)snprintf(path, 4096, "%s/%s", files->folder, name);
}

/* The points are all at the origin, which keeps them small in the files. They are never read. */
static void write_pieces(struct partitioned *files)
{
    static const float origin[3] = { 0, 0, 0 };
    const vtkp_array points = vtkp_member(VTKP_FLOAT32, origin, PIECE_VALUES, 3, 0);
    const char *names[PIECES];
    vtkp_context *context = files->context;
    vtkp_dataset *piece = NULL;
    for (size_t i = 0; i < PIECES; i++) {
        char path[4096];
        const float *first = files->values + i * PIECE_VALUES;
        const vtkp_array values = vtkp_packed(VTKP_FLOAT32, first, PIECE_VALUES, 1);
        (void)snprintf(files->names[i], NAME_SIZE, "piece_%zu.vtu", i);
        names[i] = files->names[i];
        name_path(files, names[i], path);
        vtkp_dataset_destroy(piece);
        vtkp_unstructured_create(context, &points, &piece);
        vtkp_add_point_array(piece, "values", &values);
        check(context, vtkp_write(context, piece, path));
    }
    name_path(files, "pieces.pvtu", files->index);
    check(context, vtkp_write_piece_index(context, piece, PIECES, names, NULL, files->index));
    vtkp_dataset_destroy(piece);
}

static void remove_pieces(const struct partitioned *files)
{
    char path[4096];
    for (int i = 0; i < PIECES; i++) {
        name_path(files, files->names[i], path);
        (void)remove(path);
    }
    if (remove(files->index) != 0 || rmdir(files->folder) != 0)
        die("cannot remove %s", files->folder);
}

static void read_values(const struct partitioned *files, vtkp_reader *reader)
{
    const vtkp_array destination = vtkp_packed(VTKP_FLOAT32, files->destination, VALUES, 1);
    int64_t array = vtkp_find_array(reader, VTKP_POINT_DATA, "values");
    check(files->context, vtkp_read_array(reader, array, &destination));
}

static void open_and_read(void *state)
{
    struct partitioned *files = state;
    vtkp_reader *reader;
    check(files->context, vtkp_reader_open(files->context, files->index, &reader));
    read_values(files, reader);
    vtkp_reader_close(reader);
}

static void read_from_open_reader(void *state)
{
    struct partitioned *files = state;
    read_values(files, files->reader);
}

static void verify_and_clear(void *state)
{
    struct partitioned *files = state;
    if (memcmp(files->destination, (const void *)files->values, SIZE) != 0)
        die("%s: wrong values", files->index);
    memset(files->destination, 0, SIZE);
}

static void time_reads(struct partitioned *files)
{
    struct contender runs[] = { { open_and_read, verify_and_clear, files, 0 },
                                { read_from_open_reader, verify_and_clear, files, 0 } };
    char title[100];
    check(files->context, vtkp_reader_open(files->context, files->index, &files->reader));
    race(runs, VTKP_COUNT_OF(runs), RUNS);
    vtkp_reader_close(files->reader);
    (void)snprintf(title, sizeof title, "a .pvtu of %d pieces of 128 KiB, on %d threads", PIECES,
                   options.threads);
    begin_table("pieces", title, "read,ms");
    print_row("open and read,%.1f", 1e3 * runs[0].seconds);
    print_row("read when already open,%.1f", 1e3 * runs[1].seconds);
}

int main(int argc, char **argv)
{
    static struct partitioned files;
    options.threads = 2;
    bool wants_help = argc > 1 && strcmp(argv[1], "--help") == 0;
    if (wants_help || !parse_options(argv + 1)) {
        printf("usage: vtkpress-bench-pieces [--csv] [--runs N] [--threads N] [--dir DIR]\n"
               "The flags are those of vtkpress-bench, but two threads are the default.\n");
        return wants_help ? 0 : 2;
    }
    (void)snprintf(files.folder, sizeof files.folder, "%s/vtkpress-bench-XXXXXX", options.folder);
    if (!mkdtemp(files.folder))
        die("cannot create a folder in %s", options.folder);
    files.context = new_context("%s", "");
    files.values = random_values();
    files.destination = allocate(SIZE);
    write_pieces(&files);
    time_reads(&files);
    remove_pieces(&files);
    free(files.destination);
    free(files.values);
    return vtkp_context_destroy(files.context);
}
