#include "chores.h"

static bool gives(vtkp_context *own, const vtkp_dataset *dataset, struct bytes expected)
{
    void *bytes = NULL;
    int64_t size;
    bool is_same = vtkp_write_memory(own, dataset, &bytes, &size) == VTKP_OK &&
                   (size_t)size == expected.size &&
                   memcmp(bytes, expected.data, expected.size) == 0;
    vtkp_free(own, bytes);
    return is_same;
}

static bool holds(const char *path, struct bytes expected)
{
    FILE *file = fopen(path, "rb");
    char *found = malloc(expected.size + 1);
    bool is_same = file && found && fread(found, 1, expected.size + 1, file) == expected.size &&
                   memcmp(found, expected.data, expected.size) == 0;
    free(found);
    return file && fclose(file) == 0 && is_same;
}

/* Writing what was read compares all of its values. */
static bool reads_back(vtkp_context *own, const char *path, struct bytes expected)
{
    vtkp_reader *reader;
    vtkp_dataset *dataset = NULL;
    bool is_same = vtkp_reader_open(own, path, &reader) == VTKP_OK &&
                   vtkp_read_dataset(reader, &dataset) == VTKP_OK && gives(own, dataset, expected);
    vtkp_reader_close(reader);
    vtkp_dataset_destroy(dataset);
    return is_same;
}

struct expectation expectation_for(const vtkp_dataset *dataset)
{
    struct expectation expected = { .file = written(dataset) };
    if (!VTKP_HAVE_EXPAT)
        return expected;
    int64_t threads;
    vtkp_reader *reader;
    vtkp_dataset *loaded;
    ASSERT_OK(vtkp_get_int(context, VTKP_OPT_THREADS, &threads));
    ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, 1));
    ASSERT_OK(
        vtkp_reader_open_memory(context, expected.file.data, (int64_t)expected.file.size, &reader));
    ASSERT_OK(vtkp_read_dataset(reader, &loaded));
    vtkp_reader_close(reader);
    expected.reloaded = written(owned(loaded));
    ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, threads));
    return expected;
}

bool does_chores(const vtkp_dataset *dataset, struct expectation expected, int worker)
{
    char index[32], step[32];
    vtkp_context *own;
    (void)snprintf(index, sizeof index, "%d.pvd", worker);
    (void)snprintf(step, sizeof step, "%d_000000.vtu", worker);
    vtkp_context_create(&own);
    bool is_right =
        vtkp_set_options(own, "threads=3") == VTKP_OK && gives(own, dataset, expected.file);
    for (int mode = VTKP_MODE_SYNC; mode <= VTKP_MODE_HYBRID; mode++) {
        vtkp_series *series;
        vtkp_set_int(own, VTKP_OPT_MODE, mode);
        vtkp_series_create(own, index, &series);
        is_right &= vtkp_series_write(series, dataset, 0.5) == VTKP_OK;
        is_right &= vtkp_series_close(series) == VTKP_OK && holds(step, expected.file);
    }
    is_right &= !VTKP_HAVE_EXPAT || reads_back(own, step, expected.reloaded);
    return vtkp_context_destroy(own) == VTKP_OK && is_right;
}
