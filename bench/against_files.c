/* Small arrays, small files and another order of axes, beside those of an earlier build. */
#include <stdio.h>
#include <stdlib.h>

#include "against.h"
#include "write_case.h"

enum {
    BUILDS = 2,
    SMALL_ARRAY = 64 << 10,
    MANY_ARRAYS = 1000,
    FILE_RUNS = 501, /* One small file takes some microseconds. */
    AXIS_RUNS = 5,
};

static const struct library *library_at(int build)
{
    return build == 0 ? earlier_library() : &this_library;
}

static vtkp_dataset *image_of_arrays(const struct library *library, const struct sample *values,
                                     int count, int64_t size)
{
    vtkp_array array = vtkp_packed(VTKP_FLOAT32, values->bytes, size / (int64_t)sizeof(float), 1);
    vtkp_dataset *image = image_in(library, &array, 0);
    for (int i = 1; i < count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "values %d", i);
        array.data = values->bytes + i * size;
        library->add_point_array(image, name, &array);
    }
    return image;
}

struct small_case {
    const char *name;
    int arrays;
    int64_t size;
};

enum { MOST_CASES = 4 };

/* Sets two times for each case: the earlier build's, and this one's. */
static void race_cases(const struct small_case *cases, int count, const struct sample *values,
                       int runs, double seconds[][BUILDS])
{
    struct write_case *writes = allocate(sizeof *writes * MOST_CASES * BUILDS);
    for (int i = 0; i < count * BUILDS; i++) {
        const struct library *library = library_at(i % BUILDS);
        const struct small_case *small = &cases[i / BUILDS];
        writes[i] =
            (struct write_case){ context_in(library, ""),
                                 image_of_arrays(library, values, small->arrays, small->size),
                                 .library = library };
    }
    race_writes(writes, count * BUILDS, runs);
    for (int i = 0; i < count * BUILDS; i++) {
        seconds[i / BUILDS][i % BUILDS] = writes[i].seconds;
        writes[i].library->dataset_destroy((vtkp_dataset *)writes[i].dataset);
    }
    free(writes);
}

void compare_small_writes(const struct sample *cube VTKP_UNUSED)
{
    static const struct small_case arrays[] = {
        { "one", 1, (int64_t)MANY_ARRAYS * SMALL_ARRAY },
        { "1000 of 64 KiB", MANY_ARRAYS, SMALL_ARRAY },
    };
    static const struct small_case files[MOST_CASES] = {
        { "1 array of 1 KiB", 1, 1 << 10 },
        { "1 array of 64 KiB", 1, SMALL_ARRAY },
        { "8 arrays of 4 KiB", 8, 4 << 10 },
        { "1000 arrays of 64 bytes", MANY_ARRAYS, 64 },
    };
    struct sample values = random_sample(arrays[0].size / (int64_t)sizeof(float));
    double seconds[MOST_CASES][BUILDS];
    race_cases(arrays, VTKP_COUNT_OF(arrays), &values, QUICK_RUNS, seconds);
    begin_table("arrays", "many small arrays beside one of their total size",
                "arrays,earlier ms,ms,against earlier,earlier speed against one,speed against one");
    for (size_t i = 0; i < VTKP_COUNT_OF(arrays); i++)
        print_row("%s,%.1f,%.1f,%.2f,%.2f,%.2f", arrays[i].name, 1e3 * seconds[i][0],
                  1e3 * seconds[i][1], seconds[i][0] / seconds[i][1], seconds[0][0] / seconds[i][0],
                  seconds[0][1] / seconds[i][1]);
    begin_table("files", "one small file, in microseconds", "file,earlier,now,against earlier");
    for (size_t i = 0; i < VTKP_COUNT_OF(files); i++) {
        race_cases(&files[i], 1, &values, files[i].arrays < MANY_ARRAYS ? FILE_RUNS : QUICK_RUNS,
                   seconds);
        print_row("%s,%.0f,%.0f,%.2f", files[i].name, 1e6 * seconds[0][0], 1e6 * seconds[0][1],
                  seconds[0][0] / seconds[0][1]);
    }
    free(values.bytes);
}

enum { PACKED, Z_FASTEST, ORDERS };

struct axis_read {
    const struct write_case *write;
    vtkp_array destination;
    const void *expected;
    size_t size;
};

static void read_back(void *state)
{
    const struct axis_read *read = state;
    const struct library *library = read->write->library;
    vtkp_context *context = read->write->context;
    vtkp_reader *reader;
    check_in(library, context, library->reader_open(context, read->write->path, &reader));
    check_in(library, context, library->read_array(reader, 0, &read->destination));
    library->reader_close(reader);
}

static void verify_and_clear(void *state)
{
    const struct axis_read *read = state;
    if (memcmp(read->destination.data, read->expected, read->size) != 0)
        die("%s: wrong values", read->write->path);
    memset((void *)read->destination.data, 0, read->size);
}

static void check_same_bytes(const char *first, const char *second)
{
    FILE *files[2] = { fopen(first, "rb"), fopen(second, "rb") };
    static uint8_t bytes[2][1 << 16];
    for (size_t size = 1; size > 0;) {
        size = files[0] ? fread(bytes[0], 1, sizeof bytes[0], files[0]) : 0;
        if (!files[0] || !files[1] || fread(bytes[1], 1, sizeof bytes[1], files[1]) != size ||
            memcmp(bytes[0], bytes[1], size) != 0)
            die("%s and %s differ", first, second);
    }
    (void)fclose(files[0]);
    (void)fclose(files[1]);
}

static vtkp_array view_in_order(const void *values, int64_t side, int order)
{
    vtkp_array view = vtkp_interior(VTKP_FLOAT32, values, side, side, side, 0);
    if (order == Z_FASTEST) {
        view.stride[0] = view.stride[2];
        view.stride[2] = sizeof(float);
    }
    return view;
}

static void print_orders(const char *verb, int64_t side, const struct contender *contenders)
{
    const struct contender *then = contenders, *now = contenders + ORDERS;
    print_row("%s %d^3,%.1f,%.1f,%.2f,%.2f", verb, (int)side, 1e3 * now[PACKED].seconds,
              1e3 * now[Z_FASTEST].seconds, now[Z_FASTEST].seconds / now[PACKED].seconds,
              then[Z_FASTEST].seconds / then[PACKED].seconds);
}

static void compare_orders(const struct sample *cube, int64_t side)
{
    enum { CASES = BUILDS * ORDERS };
    const size_t size = sizeof(float) * (size_t)(side * side * side);
    const float *packed = (const float *)(void *)cube->bytes;
    float *turned = allocate(size), *destination = allocate(size);
    for (int64_t i = 0; i < side * side * side; i++)
        turned[(i % side * side + i / side % side) * side + i / side / side] = packed[i];
    struct write_case *writes = allocate(sizeof *writes * CASES);
    struct axis_read reads[CASES];
    struct contender writers[CASES], readers[CASES];
    for (int i = 0; i < CASES; i++) {
        const struct library *library = library_at(i / ORDERS);
        const float *values = i % ORDERS == PACKED ? packed : turned;
        const vtkp_array source = view_in_order(values, side, i % ORDERS);
        writes[i] = (struct write_case){ context_in(library, ""), image_in(library, &source, side),
                                         .library = library };
        reads[i] = (struct axis_read){ &writes[i], view_in_order(destination, side, i % ORDERS),
                                       values, size };
        writers[i] = contender_for(&writes[i], i);
        readers[i] = (struct contender){ read_back, verify_and_clear, &reads[i], 0 };
    }
    race(writers, CASES, AXIS_RUNS);
    for (int i = 0; i < CASES; i++)
        writers[i].run(&writes[i]);
    check_same_bytes(writes[ORDERS + PACKED].path, writes[ORDERS + Z_FASTEST].path);
    race(readers, CASES, AXIS_RUNS);
    print_orders("write", side, writers);
    print_orders("read", side, readers);
    for (int i = 0; i < CASES; i++) {
        remove_file(writes[i].path);
        writes[i].library->dataset_destroy((vtkp_dataset *)writes[i].dataset);
        writes[i].library->context_destroy(writes[i].context);
    }
    free(writes);
    free(turned);
    free(destination);
}

/* At the usual size, one side is a power of two, which is hardest for caches, and one is 250. */
void compare_axis_orders(const struct sample *cube)
{
    begin_table("axes", "a cube with z fastest in memory beside a packed one; the files are equal",
                "case,packed ms,z fastest ms,against packed,earlier against packed");
    compare_orders(cube, options.size);
    compare_orders(cube, options.size - options.size / 40);
}
