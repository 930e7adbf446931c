/* One array into a new HDF5 file, by vtkpress and by HDF5's own filters, in the same chunks. */
#include "write_case.h"

#if VTKP_HAVE_HDF5
#include <math.h>
#include <stdlib.h>

#include "hdf5_format.h"
#include "trial.h"

enum { RUNS = 7 };

struct writer {
    const struct sample *sample;
    vtkp_context *context; /* NULL for HDF5 */
    hid_t properties;
    char path[4096];
    double file_size;
};

static void write_file(void *state)
{
    struct writer *writer = state;
    hid_t file = create_file(writer->path);
    if (writer->context)
        check(writer->context, write_directly(file, writer->sample, writer->context));
    else
        write_through_filters(file, writer->sample, writer->properties);
    if (H5Fclose(file) < 0)
        die("cannot close %s", writer->path);
}

static void remove_written(void *state)
{
    struct writer *writer = state;
    writer->file_size = remove_file(writer->path);
}

/* Has HDF5 read our file, and returns the same chunks with its own filters. */
static hid_t verify(struct writer *ours)
{
    write_file(ours);
    struct sample restored = *ours->sample;
    restored.bytes = allocate((size_t)restored.size);
    hid_t file = H5Fopen(ours->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    read_values(file, &restored);
    if (memcmp(restored.bytes, ours->sample->bytes, (size_t)restored.size) != 0)
        die("%s does not read back", restored.name);
    hid_t properties = gzip_in_same_chunks(file);
    H5Fclose(file);
    remove_written(ours);
    free(restored.bytes);
    return properties;
}

struct ratios {
    double speed, size;
};

static struct ratios compare(const struct sample *sample)
{
    struct writer ours = { .sample = sample, .context = new_context("%s", options.settings) };
    name_file(ours.path, 0);
    struct writer theirs = ours;
    theirs.context = NULL;
    theirs.properties = verify(&ours);
    struct contender both[] = { { write_file, remove_written, &theirs, 0 },
                                { write_file, remove_written, &ours, 0 } };
    race(both, 2, RUNS);
    const struct ratios ratios = { both[0].seconds / both[1].seconds,
                                   ours.file_size / theirs.file_size };
    print_row("%s,%.1f,%.2f,%.1f,%.2f,%.3f", sample->name, 1e3 * both[0].seconds,
              1e3 * both[1].seconds, ratios.speed, (double)sample->size / ours.file_size,
              ratios.size);
    H5Pclose(theirs.properties);
    vtkp_context_destroy(ours.context);
    return ratios;
}

static void compare_samples(const char *table, const char *title, int64_t tiled_size)
{
    struct sample *samples;
    int count = load_samples(&samples);
    struct ratios logs = { 0, 0 };
    begin_table(table, title, "array,HDF5 ms,vtkpress ms,speed-up,ratio,size against HDF5");
    for (int i = 0; i < count; i++) {
        struct sample tiled = tiled_size ? tile_sample(&samples[i], tiled_size) : samples[i];
        const struct ratios ratios = compare(&tiled);
        logs = (struct ratios){ logs.speed + log(ratios.speed), logs.size + log(ratios.size) };
        if (tiled_size)
            free(tiled.bytes);
    }
    print_row("geometric mean,,,%.1f,,%.3f", exp(logs.speed / count), exp(logs.size / count));
    free_samples(samples, count);
}

static void compare_arrays(const struct sample *cube)
{
    (void)cube;
    compare_samples("arrays", "beside shuffle and gzip 4, with opening and closing the file", 0);
}

static void compare_tiled(const struct sample *cube)
{
    compare_samples("tiled", "the same, tiled to a quarter of the cube",
                    VTKP_MAX(cube->size / 4, 1024));
}

static void compare_cube(const struct sample *cube)
{
    begin_table("cube", "the same", "array,HDF5 ms,vtkpress ms,speed-up,ratio,size against HDF5");
    compare(cube);
}

static void compare_exact_codecs(const struct sample *cube)
{
    static const struct compressor compressors[] = {
        { "delta", "", &hdf5_format, "codec=delta" },
        { "fast in HDF5", "", &hdf5_format, "codec=fast" },
        { "fast", "", &xml_format, "codec=fast" },
        { "shuffle and gzip 4", "", &hdf5_gzip_format, "codec=fast" },
    };
    (void)cube;
    compare_compressors(compressors, VTKP_COUNT_OF(compressors), false);
}

void run_hdf5_suite(void)
{
    static const struct part parts[] = {
        { "arrays", compare_arrays, true },
        { "tiled", compare_tiled, true },
        { "cube", compare_cube, true },
        { "exact", compare_exact_codecs, true },
    };
    run_parts(parts, VTKP_COUNT_OF(parts));
}
#else
void run_hdf5_suite(void)
{
    die("HDF5 is not built in; install libhdf5-dev");
}
#endif
