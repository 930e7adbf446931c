/* Whether time and memory grow faster than the data. */
#include <stdatomic.h>
#include <stdlib.h>

#include "write_case.h"

static _Atomic int64_t allocated;

/* Freed memory is not taken off, so this bounds the peak from above. */
static void *count(void *user VTKP_UNUSED, size_t size)
{
    allocated += (int64_t)size;
    return malloc(size);
}

static void release(void *user VTKP_UNUSED, void *memory)
{
    free(memory);
}

static vtkp_context *counted_context(void)
{
    vtkp_context *context;
    if (vtkp_context_create_with_allocator(count, release, NULL, &context) != VTKP_OK)
        die("out of memory");
    check(context, vtkp_set_int(context, VTKP_OPT_THREADS, options.threads));
    allocated = 0;
    return context;
}

struct cost {
    double seconds[SLOW_RUNS], mib;
};

static void write_once(const vtkp_dataset *image, const char *path, struct cost *cost, int run)
{
    vtkp_context *context = counted_context();
    double start = now();
    check(context, vtkp_write(context, image, path));
    cost->seconds[run] = now() - start;
    cost->mib = (double)allocated / MIB;
    vtkp_context_destroy(context);
}

static void read_once(const struct sample *copy, const char *path, struct cost *cost, int run)
{
    vtkp_context *context = counted_context();
    const vtkp_array destination = view_of(copy);
    vtkp_reader *reader;
    double start = now();
    check(context, vtkp_reader_open(context, path, &reader));
    check(context, vtkp_read_array(reader, 0, &destination));
    vtkp_reader_close(reader);
    cost->seconds[run] = now() - start;
    cost->mib = (double)allocated / MIB;
    vtkp_context_destroy(context);
}

static void print_costs(int64_t times, int64_t values)
{
    struct sample sample = random_sample(times * values), copy = sample;
    const vtkp_array array = view_of(&sample);
    vtkp_dataset *image = image_of(&array, 0);
    struct write_case plain = { .plain = &sample };
    struct cost writing, reading;
    race_writes(&plain, 1, SLOW_RUNS);
    copy.bytes = allocate((size_t)copy.size);
    for (int run = 0; run < SLOW_RUNS; run++) {
        write_once(image, plain.path, &writing, run);
        read_once(&copy, plain.path, &reading, run);
        remove_file(plain.path);
    }
    if (memcmp(copy.bytes, sample.bytes, (size_t)copy.size) != 0)
        die("the values that were read differ from those written");
    print_row("%.0f MiB,%.0f,%.0f,%.0f,%.1f,%.1f", (double)sample.size / MIB, 1e3 * plain.seconds,
              1e3 * median(writing.seconds, SLOW_RUNS), 1e3 * median(reading.seconds, SLOW_RUNS),
              writing.mib, reading.mib);
    vtkp_dataset_destroy(image);
    free(copy.bytes);
    free(sample.bytes);
}

void measure_growth(const struct sample *cube)
{
    static const int64_t multiples[] = { 1, 10, 80 };
    begin_table("growth", "the cube's values 1, 10 and 80 times over, written and read back",
                "array,plain ms,write ms,read ms,write MiB,read MiB");
    for (size_t i = 0; i < VTKP_COUNT_OF(multiples); i++)
        print_costs(multiples[i], cube->size / (int64_t)sizeof(float));
}
