#include "samples.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "array/type.h"
#include "io/path.h"

enum { SIDE = 96, MOST_COMPONENTS = 9 };

static float next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 40) * 0x1p-24F;
}

static struct sample new_sample(const char *name, int type, int64_t tuples, int components)
{
    struct sample sample = { .type = type, .components = components, .dims = { tuples, 1, 1 } };
    (void)snprintf(sample.name, sizeof sample.name, "%s", name);
    sample.size = tuples * components * vtkp_type_size(type);
    sample.bytes = allocate((size_t)sample.size);
    return sample;
}

vtkp_array view_of(const struct sample *sample)
{
    int64_t tuples = sample->size / vtkp_type_size(sample->type) / sample->components;
    return vtkp_packed(sample->type, sample->bytes, tuples, sample->components);
}

bool suits_relative_bound(const struct sample *sample)
{
    return !vtkp_is_integer_type(sample->type) && !strstr(sample->name, "masked") &&
           !strstr(sample->name, "_fields_");
}

struct sample tile_sample(const struct sample *sample, int64_t size)
{
    int64_t tuple = (int64_t)sample->components * vtkp_type_size(sample->type);
    struct sample tiled = new_sample(sample->name, sample->type, size / tuple, sample->components);
    for (int64_t at = 0; at < tiled.size; at += sample->size)
        memcpy(tiled.bytes + at, sample->bytes, (size_t)VTKP_MIN(sample->size, tiled.size - at));
    return tiled;
}

struct sample random_sample(int64_t values)
{
    struct sample sample = new_sample("random", VTKP_FLOAT32, values, 1);
    uint64_t state = 1;
    for (int64_t i = 0; i < values; i++)
        ((float *)(void *)sample.bytes)[i] = next_random(&state);
    return sample;
}

static double wave(int64_t point, int phase)
{
    int64_t i = point % SIDE, j = point / SIDE % SIDE, k = point / SIDE / SIDE;
    double x = (double)i / SIDE, y = (double)j / SIDE, z = (double)k / SIDE;
    return sin(7 * x + 3 * y + phase) * cos(5 * y - 2 * z) + 0.3 * sin(11 * z + 13 * x * y);
}

static void make_fields(struct sample *samples)
{
    const int64_t points = (int64_t)SIDE * SIDE * SIDE;
    samples[0] = new_sample("smooth", VTKP_FLOAT32, points, 1);
    samples[1] = new_sample("masked", VTKP_FLOAT32, points, 1);
    samples[2] = new_sample("labels", VTKP_UINT8, points, 1);
    samples[3] = new_sample("vectors", VTKP_FLOAT64, points / 4, 3);
    for (int i = 0; i < 4; i++)
        memcpy(samples[i].dims, (int64_t[]){ SIDE, SIDE, i < 3 ? SIDE : SIDE / 4 },
               sizeof samples->dims);
    for (int64_t i = 0; i < points; i++) {
        ((float *)(void *)samples[0].bytes)[i] = (float)(300 + 20 * wave(i, 0));
        ((float *)(void *)samples[1].bytes)[i] = wave(i, 1) > 0 ? (float)wave(i, 2) : -9999;
        samples[2].bytes[i] = (uint8_t)(4 * (wave(i, 3) + 2));
        if (i < points / 4 * 3)
            ((double *)(void *)samples[3].bytes)[i] = wave(i / 3, (int)(i % 3));
    }
}

struct tet_mesh make_tet_mesh(int side)
{
    static const int paths[6][2] = { { 0, 1 }, { 0, 2 }, { 1, 0 }, { 1, 2 }, { 2, 0 }, { 2, 1 } };
    const int32_t steps[3] = { 1, side + 1, (side + 1) * (side + 1) };
    int32_t points = steps[2] * (side + 1), cells = 6 * side * side * side;
    struct tet_mesh mesh = {
        new_sample("mesh points", VTKP_FLOAT32, points, 3),
        new_sample("mesh connectivity", VTKP_INT32, cells, 4),
        new_sample("mesh offsets", VTKP_INT32, cells, 1),
        new_sample("mesh types", VTKP_UINT8, cells, 1),
    };
    uint64_t state = 2;
    for (int32_t i = 0; i < 3 * points; i++) {
        int32_t index = i / 3 / steps[i % 3] % (side + 1);
        ((float *)(void *)mesh.points.bytes)[i] = (float)index + next_random(&state) / 4;
    }
    int32_t *ids = (int32_t *)(void *)mesh.connectivity.bytes;
    for (int32_t cell = 0; cell < cells; cell++, ids += 4) {
        int32_t cube = cell / 6;
        ids[0] = cube % side + cube / side % side * steps[1] + cube / side / side * steps[2];
        ids[1] = ids[0] + steps[paths[cell % 6][0]];
        ids[2] = ids[1] + steps[paths[cell % 6][1]];
        ids[3] = ids[0] + steps[0] + steps[1] + steps[2];
        ((int32_t *)(void *)mesh.offsets.bytes)[cell] = 4 * (cell + 1);
        mesh.types.bytes[cell] = VTKP_TETRA;
    }
    return mesh;
}

void free_tet_mesh(struct tet_mesh *mesh)
{
    free(mesh->points.bytes);
    free(mesh->connectivity.bytes);
    free(mesh->offsets.bytes);
    free(mesh->types.bytes);
}

static int make_samples(struct sample **samples)
{
    struct tet_mesh mesh = make_tet_mesh(36);
    struct sample made[] = { random_sample(1 << 20), [5] = mesh.points, mesh.connectivity,
                             mesh.offsets, mesh.types };
    make_fields(made + 1);
    *samples = memcpy(allocate(sizeof made), made, sizeof made);
    return (int)VTKP_COUNT_OF(made);
}

static int type_of_file(const char *name)
{
    const char *extension = vtkp_extension(name);
    return VTKP_INT8 + vtkp_find_word(VTKP_SHORT_TYPE_NAMES, extension, strlen(extension));
}

static int is_array_file(const struct dirent *entry)
{
    return vtkp_is_type(type_of_file(entry->d_name));
}

/* The last of several dimensions in the name counts components, if it is small. */
static int components_of_file(const char *name)
{
    const char *last = strrchr(name, 'x');
    char *end = NULL;
    long count = last ? strtol(last + 1, &end, 10) : 0;
    return count >= 1 && count <= MOST_COMPONENTS && *end == '.' ? (int)count : 1;
}

/* The name has them with x last. A shape that does not fit the size leaves a row. */
static void take_dims(struct sample *sample, const char *name)
{
    int64_t listed[4], dims[3] = { 1, 1, 1 };
    int count = 0;
    for (const char *at = strrchr(name, '_'); at && (*at == '_' || *at == 'x') && count < 4;) {
        char *end;
        listed[count++] = strtol(at + 1, &end, 10);
        at = end;
    }
    count -= sample->components > 1;
    for (int axis = 0; axis < VTKP_MIN(count, 3); axis++)
        dims[axis] = listed[count - 1 - axis];
    if ((double)dims[0] * (double)dims[1] * (double)dims[2] == (double)sample->dims[0])
        memcpy(sample->dims, dims, sizeof dims);
}

static struct sample load_sample(const char *name)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", options.corpus, name);
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        die("%s: %s", path, strerror(errno));
    int type = type_of_file(name), components = components_of_file(name);
    if (!vtkp_is_type(type))
        die("%s: unknown type", path);
    struct sample sample =
        new_sample(name, type, status.st_size / vtkp_type_size(type) / components, components);
    if (sample.size == 0 || sample.size != status.st_size ||
        fread(sample.bytes, (size_t)sample.size, 1, file) != 1)
        die("%s: cannot read a whole number of tuples", path);
    (void)fclose(file);
    take_dims(&sample, name);
    return sample;
}

int load_samples(struct sample **samples)
{
    if (!options.corpus)
        return make_samples(samples);
    struct dirent **entries;
    int count = scandir(options.corpus, &entries, is_array_file, alphasort);
    if (count <= 0)
        die("%s: %s", options.corpus,
            count < 0 ? strerror(errno) : "no file ends in " VTKP_SHORT_TYPE_NAMES);
    *samples = allocate(sizeof **samples * (size_t)count);
    for (int i = 0; i < count; i++) {
        (*samples)[i] = load_sample(entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return count;
}

void free_samples(struct sample *samples, int count)
{
    for (int i = 0; i < count; i++)
        free(samples[i].bytes);
    free(samples);
}
