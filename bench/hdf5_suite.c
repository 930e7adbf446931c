/* One array into a new HDF5 file, by vtkpress and by HDF5's own filters, in the same chunks. */
#include "write_case.h"

#if VTKP_HAVE_HDF5
#include <math.h>
#include <stdlib.h>

#include "hdf5/objects.h"

enum { RUNS = 7, GZIP_LEVEL = 4 };

struct writer {
    const struct sample *sample;
    vtkp_context *context; /* NULL for HDF5 */
    int axes;
    int64_t shape[4];
    hid_t properties;
    char path[4096];
    double file_size;
};

static void write_file(void *state)
{
    struct writer *writer = state;
    struct vtkp_error error;
    const vtkp_array array = view_of(writer->sample);
    hid_t file = H5Fcreate(writer->path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    struct vtkp_h5 h5 = vtkp_enter_h5(&error);
    if (writer->context) {
        check(writer->context, vtkp_hdf5_write_array(writer->context, file, "values", &array,
                                                     writer->axes, writer->shape));
    } else {
        hid_t type = vtkp_h5_stored_type(array.type);
        hid_t dataset = vtkp_h5_dataset(&h5, file, "values", type,
                                        vtkp_h5_space(&h5, writer->axes, writer->shape),
                                        H5Pcopy(writer->properties));
        vtkp_h5_check(&h5, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.data));
        vtkp_h5_close(&h5, dataset);
    }
    vtkp_h5_close(&h5, file);
    if (vtkp_leave_h5(&h5) != VTKP_OK)
        die("%s", error.message);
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
    void *values = allocate((size_t)ours->sample->size);
    hid_t file = H5Fopen(ours->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(file, "values", H5P_DEFAULT),
          properties = H5Dget_create_plist(dataset);
    if (H5Dread(dataset, vtkp_h5_stored_type(ours->sample->type), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                values) < 0 ||
        memcmp(values, ours->sample->bytes, (size_t)ours->sample->size) != 0)
        die("%s does not read back", ours->sample->name);
    H5Premove_filter(properties, H5Z_FILTER_ALL);
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, GZIP_LEVEL);
    H5Dclose(dataset);
    H5Fclose(file);
    remove_written(ours);
    free(values);
    return properties;
}

struct ratios {
    double speed, size;
};

static struct ratios compare(const struct sample *sample)
{
    struct writer ours = { sample, new_context("%s", ""), .axes = 0 };
    for (int axis = 2; axis >= 0; axis--)
        if (axis == 0 || sample->dims[axis] > 1)
            ours.shape[ours.axes++] = sample->dims[axis];
    if (sample->components > 1)
        ours.shape[ours.axes++] = sample->components;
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

void run_hdf5_suite(void)
{
    static const struct part parts[] = {
        { "arrays", compare_arrays, true },
        { "tiled", compare_tiled, true },
        { "cube", compare_cube, true },
    };
    run_parts(parts, VTKP_COUNT_OF(parts));
}
#else
void run_hdf5_suite(void)
{
    die("HDF5 is not built in; install libhdf5-dev");
}
#endif
