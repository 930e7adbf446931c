/* Parts of an image, beside all of it. Each run opens the file, so none finds another's blocks. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

#if VTKP_HAVE_HDF5
#include <vtkpress/hdf5.h>
#endif

enum { RUNS = 15 };

struct cube {
    vtkp_context *context;
    char path[4096];
    int64_t side;
    float *values, *destination;
};

/* The region is read in boxes of one shape, each to its own place in a packed copy of the region.
 */
struct reading {
    const char *name;
    int64_t first, side, shape[3];
    bool is_z_first, uses_ranges;
    const struct cube *cube;
};

static void read_parts(void *state)
{
    const struct reading *reading = state;
    const struct cube *cube = reading->cube;
    const int64_t side = reading->side, *shape = reading->shape;
    const int outer = reading->is_z_first ? 1 : 2, inner = 3 - outer;
    vtkp_reader *reader;
    check(cube->context, vtkp_reader_open(cube->context, cube->path, &reader));
    const int64_t array = vtkp_find_array(reader, VTKP_POINT_DATA, "values");
    int64_t at[3] = { 0, 0, 0 };
    for (at[outer] = 0; at[outer] < side; at[outer] += shape[outer])
        for (at[inner] = 0; at[inner] < side; at[inner] += shape[inner]) {
            const int64_t tuple = (at[2] * side + at[1]) * side;
            const int64_t first[3] = { reading->first, reading->first + at[1],
                                       reading->first + at[2] };
            const vtkp_array view = vtkp_packed(VTKP_FLOAT32, cube->destination + tuple,
                                                shape[0] * shape[1] * shape[2], 1);
            check(cube->context, reading->uses_ranges
                                     ? vtkp_read_range(reader, array, tuple, &view)
                                     : vtkp_read_box(reader, array, first, shape, &view));
        }
    vtkp_reader_close(reader);
}

static void verify_and_clear(void *state)
{
    const struct reading *reading = state;
    const struct cube *cube = reading->cube;
    const int64_t side = reading->side, first = reading->first;
    for (int64_t row = 0; row < side * side; row++) {
        const int64_t start =
            ((first + row / side) * cube->side + first + row % side) * cube->side + first;
        if (memcmp((void *)(cube->destination + row * side), (void *)(cube->values + start),
                   (size_t)side * sizeof(float)) != 0)
            die("%s: wrong values", reading->name);
    }
    memset(cube->destination, 0, (size_t)(side * side * side) * sizeof(float));
}

static void write_cube(const struct cube *cube, bool is_random)
{
    const int64_t side = cube->side, count = side * side * side;
    uint64_t state = 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t j = i / side % side, k = i / side / side;
        state = state * 0x9E3779B97F4A7C15U + 1;
        cube->values[i] =
            is_random ? (float)(state >> 40) / (1 << 24)
                      : sinf(0.05F * (float)(i % side) + 0.03F * (float)j) * cosf(0.04F * (float)k);
    }
    const vtkp_array values = vtkp_packed(VTKP_FLOAT32, cube->values, count, 1);
    vtkp_dataset *image;
    vtkp_image_create(cube->context, (const int64_t[]){ side, side, side }, NULL, NULL, &image);
    vtkp_add_point_array(image, "values", &values);
    check(cube->context, vtkp_write(cube->context, image, cube->path));
    vtkp_dataset_destroy(image);
}

static void time_readings(const struct cube *cube, const char *name)
{
    const int64_t n = cube->side, quarter = n / 4;
    struct reading readings[] = {
        { "the whole", 0, n, .shape = { n, n, n } },
        { "a box of a quarter of the side", (3 * n) / 8, quarter,
          .shape = { quarter, quarter, quarter } },
        { "the same at an odd index", (3 * n) / 8 | 1, quarter,
          .shape = { quarter, quarter, quarter } },
        { "plane by plane", 0, n, .shape = { n, n, 1 } },
        { "row by row", 0, n, .shape = { n, 1, 1 } },
        { "row by row as ranges", 0, n, { n, 1, 1 }, .uses_ranges = true },
        { "row by row with z first", 0, n, { n, 1, 1 }, .is_z_first = true },
    };
    struct contender runs[VTKP_COUNT_OF(readings)];
    for (size_t i = 0; i < VTKP_COUNT_OF(readings); i++) {
        readings[i].cube = cube;
        runs[i] = (struct contender){ read_parts, verify_and_clear, readings + i, 0 };
    }
    race_unevenly(runs, VTKP_COUNT_OF(runs), RUNS, 1);
    char title[100];
    (void)snprintf(title, sizeof title, "%s Float32 with a side of %d, on %d threads", name,
                   options.size, options.threads);
    begin_table(name, title, "read,ms,of the whole");
    for (size_t i = 0; i < VTKP_COUNT_OF(readings); i++)
        print_row("%s,%.1f,%.2f", readings[i].name, 1e3 * runs[i].seconds,
                  runs[i].seconds / runs[0].seconds);
}

/* The first array of --file, which is Float32. */
struct given_file {
    vtkp_context *context;
    void *memory;
    bool is_fresh;
};

static void read_given_file(void *state)
{
    struct given_file *file = state;
    vtkp_reader *reader;
    check(file->context, vtkp_reader_open(file->context, options.file, &reader));
    const int64_t tuples = vtkp_query_int(reader, VTKP_QUERY_ARRAY_TUPLES, 0);
    const int components = (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS, 0);
    int64_t size;
    if (!file->is_fresh && !file->memory)
        file->memory = allocate((size_t)(tuples * components) * sizeof(float));
    const vtkp_array view = vtkp_packed(VTKP_FLOAT32, file->memory, tuples, components);
    check(file->context, file->is_fresh ? vtkp_read_all(reader, 0, &file->memory, &size)
                                        : vtkp_read_array(reader, 0, &view));
    vtkp_reader_close(reader);
}

static void free_fresh_memory(void *state)
{
    const struct given_file *file = state;
    vtkp_free(file->context, file->memory);
}

static void time_given_file(void)
{
    vtkp_context *context = new_context("%s", "");
#if VTKP_HAVE_HDF5
    vtkp_hdf5_enable(context);
#endif
    struct given_file touched = { context, NULL, false }, fresh = { context, NULL, true };
    struct contender runs[] = { { read_given_file, NULL, &touched, 0 },
                                { read_given_file, free_fresh_memory, &fresh, 0 } };
    read_given_file(&touched);
    race(runs, VTKP_COUNT_OF(runs), RUNS);
    begin_table("file", options.file, "memory,ms");
    print_row("touched,%.2f", 1e3 * runs[0].seconds);
    print_row("fresh,%.2f", 1e3 * runs[1].seconds);
    free(touched.memory);
    vtkp_context_destroy(context);
}

void run_boxes_suite(void)
{
    if (options.file) {
        time_given_file();
        return;
    }
    struct cube cube = { new_context("%s", ""), .side = options.size };
    const size_t size = (size_t)(cube.side * cube.side * cube.side) * sizeof(float);
    cube.values = allocate(size);
    cube.destination = allocate(size);
    (void)snprintf(cube.path, sizeof cube.path, "%s/vtkpress-bench-boxes.vti", options.folder);
    for (int is_random = 1; is_random >= 0; is_random--) {
        write_cube(&cube, is_random);
        time_readings(&cube, is_random ? "random" : "smooth");
    }
    (void)remove(cube.path);
    free(cube.destination);
    free(cube.values);
    vtkp_context_destroy(cube.context);
}
